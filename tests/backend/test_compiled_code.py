"""Compiled code behaves as interpreted code does, and shows itself to those who ask."""

import re
from pathlib import Path

import harness
import scenarios

HERE = Path(__file__).parent
COMPILER = "-XX:vm.engine=compiler"
FOREGROUND = [COMPILER, "-XX:compiler.background=false"]
SOON = [*FOREGROUND, "-XX:compiler.threshold=100"]
AT_ONCE = [*FOREGROUND, "-XX:compiler.threshold=1"]
STRESSED = [*SOON, "-XX:compiler.stress=300"]


class CompiledCodeTest(harness.TestCase):
    def run_program(self, name: str, *options: str) -> str:
        return self.java(*options, "-cp", harness.compile_java(HERE / f"{name}.java"), name).stdout

    def test_corners_of_code_generation(self) -> None:
        expected = self.run_program("Corners", "-Xint")
        for options in [
                [COMPILER], SOON, AT_ONCE, STRESSED,
                [*SOON, "-XX:compiler.disable=inlining,speculation,folding"],
                [*SOON, "-XX:compiler.code-cache-size=256k", "-XX:compiler.stress=100"],
                [*SOON, "-XX:heap.collector=handles", "-XX:heap.stress=256k"],
                [*SOON, "-XX:heap.allocator=bump", "-XX:heap.stress=256k", "-XX:heap.verify=true"],
                [*STRESSED, "-XX:vm.deterministic=true"]]:
            with self.subTest(options=options):
                self.assertEqual(self.run_program("Corners", *options), expected)

    def test_scenarios_under_random_deoptimisation(self) -> None:
        groups = () if harness.SOAK else ("language",)
        for scenario in scenarios.find(*groups):
            for options in [AT_ONCE, [*AT_ONCE, "-XX:compiler.stress=50"]]:
                with self.subTest(scenario=scenario.name, options=options):
                    self.assertFalse(scenario.check(*options))

    def test_code_goes_with_its_class(self) -> None:
        output = self.run_program("Unloading", *SOON, "-XX:+PrintCompilation")
        self.assertIn("all unloaded: true", output)
        self.assertEqual(len(re.findall(r"Guest::getAsInt .*not entrant: unloaded", output)), 5)

    def test_threads_survive_invalidation_and_unloading(self) -> None:
        rounds = f"-Drounds={2000 if harness.SOAK else 12}"
        for collector in ["serial", "g1", "cms", "handles"]:
            with self.subTest(collector=collector):
                output = self.run_program("Churn", COMPILER, "-XX:compiler.threshold=20", rounds,
                                          "-Xmx16m", f"-XX:heap.collector={collector}")
                self.assertEqual(output, "done\n")

    def test_the_log_reports_compilations_and_their_rate(self) -> None:
        output = self.run_program("Corners", *SOON, "-XX:+PrintCompilation")
        self.assertRegex(output, r"Corners::pressure \(\d+ bytes\) .* \d+ bytecodes/s")
        self.assertRegex(output, r"% +Corners::report @ \d+")
        self.assertRegex(output, r"made not entrant: call site changed")
        self.assertRegex(output, r"\nCompiled \d+ methods")

    def test_patterns_choose_what_is_compiled(self) -> None:
        output = self.run_program("Corners", *SOON, "-XX:+PrintCompilation",
                                  "-XX:compiler.only=Corners::p* Corners::choose",
                                  "-XX:compiler.exclude=*::choose")
        self.assertEqual(set(re.findall(r"\S+::\S+", output)), {"Corners::pressure"})

    def test_a_disassembly_labels_barriers_and_a_graph_is_written(self) -> None:
        output = self.run_program("Corners", *SOON, "-XX:compiler.disassemble=Corners::atomics",
                                  "-XX:compiler.only=Corners::atomics",
                                  "-XX:compiler.graph=Corners::atomics",
                                  "-XX:compiler.graph-folder=graphs")
        self.assertIn("lock cmpxchg", output)
        self.assertIn("; barrier after the store", output)
        self.assertIn("digraph", next(self.folder.glob("graphs/*atomics.dot")).read_text())

    def test_the_perf_map_names_compiled_methods(self) -> None:
        output = self.run_program("Unloading", *SOON, "-XX:compiler.perf-map=true")
        perf_map = Path(f"/tmp/perf-{output.split()[1]}.map")
        self.addCleanup(perf_map.unlink)
        self.assertRegex(perf_map.read_text(), r"\n[0-9a-f]+ [0-9a-f]+ \S+Guest::getAsInt\n")
