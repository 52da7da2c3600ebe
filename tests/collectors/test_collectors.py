"""The stop-the-world collectors and the allocators on Java programs, and their configs and docs."""

import json
import re
import shutil

import harness
import scenarios

CONFIGS = harness.ROOT / "configs/collectors"
TUTORIAL = harness.ROOT / "docs/tutorial"
COLLECTORS = ["serial", "parnew", "parallel", "semispace", "mark-sweep", "mark-compact", "handles",
              "immix"]
QUICK = ["objects/References", "objects/Finalizers", "objects/MonitorsAcrossMoves",
         "generations/OldToYoung"]


class CollectorTest(harness.TestCase):
    def assert_pass(self, chosen, *options):
        scenarios.compile_all(chosen)
        for scenario in chosen:
            with self.subTest(scenario=scenario.name, options=options):
                self.assertEqual(scenario.check("-XX:heap.verify=true", *options), "")

    def run_config(self, name, *settings):
        return self.petri("run", CONFIGS / f"{name}.ini", *settings).stdout

    def decisions(self, name, *settings):
        self.run_config(name, "gc-log.file=gc.jsonl", "vm.deterministic=true", *settings,
                        "program.arguments=100")
        records = map(json.loads, self.read("gc.jsonl").splitlines())
        return "\n".join(f"{decision['name']}: {decision['reason']}"
                         for record in records for decision in record.get("decisions", []))

    def test_each_collector_keeps_the_heap_sound(self):
        chosen = (scenarios.find("objects", "threads") if harness.SOAK
                  else [scenarios.Scenario(name) for name in QUICK])
        for collector in COLLECTORS:
            self.assert_pass(chosen, f"-XX:heap.collector={collector}")

    def test_memory_runs_out_only_when_the_heap_is_nearly_full(self):
        classes = harness.compile_java(harness.ROOT / "tests/collectors/Room.java")
        for collector, setting in (("parallel", "heap.pause-goal=1us"),
                                   ("immix", "immix.generational=true"),
                                   ("immix", "immix.generational=false")):
            with self.subTest(setting=setting):
                result = self.java("-Xms4m", "-Xmx32m", f"-XX:heap.collector={collector}",
                                   f"-XX:{setting}", "-cp", classes, "Room")
                self.assertGreaterEqual(int(result.stdout), 22)

    def test_a_large_young_collection_keeps_related_objects_together(self):
        classes = harness.compile_java(harness.ROOT / "tests/collectors/Neighbours.java")
        for collector in "serial", "parallel", "cms", "g1":
            with self.subTest(collector):
                result = self.java("-Xms192m", "-Xmx192m", "-Xmn64m", "-XX:heap.verify=true",
                                   f"-XX:heap.collector={collector}", "-cp", classes, "Neighbours")
                self.assertGreater(int(result.stdout), 50)

    def test_each_allocator_serves_many_threads(self):
        for collector in "serial", "mark-sweep":
            for allocator in "bump", "free-list":
                self.assert_pass([scenarios.Scenario("objects/ThreadedAllocation")],
                                 f"-XX:heap.collector={collector}",
                                 f"-XX:heap.allocator={allocator}")

    def test_every_config_gives_the_same_answer(self):
        answers = set()
        for config in sorted(set(CONFIGS.glob("*.ini")) - {CONFIGS / "counting.ini"}):
            with self.subTest(config.name):
                output = self.run_config(config.stem, "program.arguments=60")
                self.assertEqual("Pause" in output, config.stem != "none")
                answers.add(re.search(r"kept \d+ KB, cached \d+ KB", output).group())
        self.assertEqual(len(answers), 1)

    def test_promotions_and_full_collections_give_their_reasons(self):
        reasons = self.decisions("serial", "heap.size=30m")
        self.assertIn("the survivor space had no room", reasons)
        self.assertIn("reached the tenuring threshold", reasons)
        self.assertIn("will probably be promoted", reasons)

    def test_the_cautious_guarantee_never_takes_the_risk(self):
        self.assertIn("risk a young collection", self.decisions("serial", "heap.size=36m"))
        reasons = self.decisions("serial", "heap.size=36m", "heap.handle-promotion-failure=false")
        self.assertNotIn("risk a young collection", reasons)
        self.assertIn("could be promoted", reasons)

    def test_parallel_sizes_itself_toward_each_goal(self):
        self.assertIn("heap.time-ratio allows", self.decisions("parallel", "heap.time-ratio=9999"))
        self.assertIn("longer than heap.pause-goal",
                      self.decisions("parallel", "heap.pause-goal=0.001ms"))
        self.assertNotIn("resize the young generation",
                         self.decisions("parallel", "parallel.adaptive-sizing=false"))

    def test_contradictory_sizes_are_refused_with_both(self):
        result = self.java("-Xmx16m", "-XX:heap.young=16256k", "-version", status=1)
        self.assertRegex(result.stdout + result.stderr, r"16256k.*16384k")

    def test_the_tutorial_quotes_its_code(self):
        sources = [*TUTORIAL.glob("*.[ch]"), harness.ROOT / "gc-plugins/none/none.c"]
        code = " ".join(" ".join(source.read_text().split()) for source in sources)
        excerpts = re.findall(r"```c\n(.*?)```", TUTORIAL.with_suffix(".md").read_text(), re.DOTALL)
        self.assertTrue(excerpts)
        for excerpt in excerpts:
            self.assertIn(" ".join(excerpt.split()), code)

    def test_the_tutorial_can_be_followed(self):
        for name in "two-spaces", "two-generations":
            self.petri("new", "collector", name)
            for file in "cheney.h", f"{name}.c":
                shutil.copy(TUTORIAL / file, self.folder / name)
            self.command("scons", "-C", name)
            self.assert_pass([scenarios.Scenario("generations/OldToYoung")],
                             f"-XX:vm.plugin-path={self.folder / name}",
                             f"-XX:heap.collector={name}")
