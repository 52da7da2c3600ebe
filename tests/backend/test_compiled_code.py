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


def repeat(template: str, count: int, separator: str = " ") -> str:
    return separator.join(template.replace("#", str(i)) for i in range(count))


# More interface methods than a dispatch table holds, the most arguments, and a large frame.
WIDE = f"""
public class Wide {{
    interface Many {{ {repeat("default int m#(int x) { return x * hashCode() + #; }", 70)} }}
    {repeat("static class C# implements Many { public int hashCode() { return 3 + #; } }", 4)}
    static int all(Many many, int x) {{ {repeat("x = many.m#(x);", 70)} return x; }}
    static long pass({repeat("long a#, double b#", 63, ", ")}, int depth) {{
        return depth == 0 ? (long) ({repeat("a# * # - b#", 63, " + ")})
            : pass({repeat("(long) b# + #, a#", 63, ", ")}, depth - 1) + a1;
    }}
    static long keep(long depth) {{
        {repeat("long v# = depth * depth ^ #;", 300)}
        long rest = depth == 0 ? 1 : keep(depth - 1);
        return {repeat("(v# ^ rest)", 300, " + ")};
    }}
    public static void main(String[] args) {{
        Many[] all = {{ {repeat("new C#()", 4, ", ")} }};
        long sum = 0;
        for (int i = 0; i < 1000; i++) {{
            sum += all(all[i % 4], i) + pass({repeat("i, #", 63, ", ")}, i % 5) + keep(i % 3);
        }}
        try {{
            keep(-1);
        }} catch (StackOverflowError e) {{
            System.out.println(sum);
        }}
    }}
}}
"""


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
                [*STRESSED, "-XX:+PreserveFramePointer"],
                [*STRESSED, "-XX:vm.deterministic=true"]]:
            with self.subTest(options=options):
                self.assertEqual(self.run_program("Corners", *options), expected)

    def test_compiling_stops_while_the_code_cache_is_full(self) -> None:
        result = self.java(*AT_ONCE, "-XX:compiler.code-cache-size=256k", "-XX:compiler.print=true",
                           "-m", "jdk.compiler/com.sun.tools.javac.Main", "-version")
        self.assertIn("the code cache is full", result.stderr)
        self.assertLess(result.stdout.count("cache is full"), 300)

    def test_wide_interfaces_calls_and_frames(self) -> None:
        program = ["-Xss256k", "-cp", harness.compile_java(self.write("Wide.java", WIDE)), "Wide"]
        self.assertEqual(self.java(*SOON, *program).stdout, self.java("-Xint", *program).stdout)

    def test_recursion_between_the_engines_goes_as_deep_as_interpreted(self) -> None:
        source = self.write("Deep.java", """
            public class Deep {
                static int ping(int depth) { return depth == 0 ? 0 : pong(depth - 1) + 1; }
                static int pong(int depth) { return ping(depth - 1) + 1; }
                public static void main(String[] args) { System.out.println(ping(16000)); }
            }""")
        result = self.java(*SOON, "-XX:compiler.exclude=Deep::pong", "-Xss1m",
                           "-XX:compiler.disable=inlining", "-cp", harness.compile_java(source),
                           "Deep")
        self.assertEqual(result.stdout, "16000\n")

    def test_a_loop_that_keeps_deoptimising_uses_no_more_stack(self) -> None:
        source = self.write("Restless.java", """
            public class Restless {
                static int down(int depth) { return depth == 0 ? 0 : down(depth - 1) + 1; }
                public static void main(String[] args) {
                    int[] counts = new int[7];
                    for (int i = 0; i < 1000000; i++) {
                        counts[i % 7] += i % 50000 == 0 ? down(2000) : 1;
                    }
                    System.out.println(java.util.Arrays.stream(counts).sum());
                }
            }""")
        result = self.java(*FOREGROUND, "-XX:compiler.threshold=10", "-XX:compiler.stress=100",
                           "-Xss256k", "-cp", harness.compile_java(source), "Restless")
        self.assertEqual(result.stdout, "1039980\n")

    def test_scenarios_under_random_deoptimisation(self) -> None:
        chosen = scenarios.find() if harness.SOAK else scenarios.find("language", "compiler")
        scenarios.compile_all(chosen)
        for scenario in chosen:
            with self.subTest(scenario=scenario.name):
                self.assertFalse(scenario.check(*AT_ONCE, "-XX:compiler.stress=200"))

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
