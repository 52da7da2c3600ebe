"""What the unified log says of each collector, beyond the shapes of its lines."""

import json
import re
from pathlib import Path

import harness

HERE = Path(__file__).parent

# The phases that HotSpot 17 prints at the level info. Tools take any other for an error.
HOTSPOTS_PHASES = {
    "Phase 1: Mark live objects", "Phase 2: Compute new object addresses", "Phase 4: Move objects",
    "Marking Phase", "Summary Phase", "Compaction Phase", "Phase 2: Prepare for compaction",
    "Phase 4: Compact heap", "Pre Evacuate Collection Set:", "Evacuate Collection Set:",
    "Post Evacuate Collection Set:"}


class ContentsTest(harness.TestCase):
    def log(self, collector, *options):
        return self.java(f"-XX:heap.collector={collector}", "-Xms24m", "-Xmx24m", "-Xmn4m",
                         "-XX:vm.deterministic=true", "-XX:g1.initiating-occupancy=40", *options,
                         "-cp", harness.compile_java(HERE / "Ageing.java"), "Ageing").stdout

    def pauses(self, collector, *options):
        self.log(collector, "-XX:gc-log.file=gc.jsonl", *options)
        return [record for record in map(json.loads, self.read("gc.jsonl").splitlines())
                if record["event"] == "pause" and record["kind"] == "young"]

    def test_the_threshold_that_is_logged_is_the_one_used(self):
        for collector in ["serial", "parallel", "cms", "g1"]:
            with self.subTest(collector):
                pauses = self.pauses(collector)
                used = [(earlier.get("tenuring_threshold"), int(found[1]))
                        for earlier, pause in zip(pauses, pauses[1:])
                        for decision in pause["decisions"]
                        if (found := re.search(r"threshold of (\d+)$", decision["reason"]))]
                self.assertTrue(used)
                self.assertEqual([pair for pair in used if pair[0] != pair[1]], [])

    def test_an_explicit_threshold_gives_plain_ageing(self):
        options = ["-XX:MaxTenuringThreshold=2", "-XX:SurvivorRatio=2", "-XX:heap.verify=true",
                   "-XX:TargetSurvivorRatio=100"]
        for collector in ["parallel", "g1"]:
            with self.subTest(collector):
                pauses = self.pauses(collector, *options)
                self.assertEqual({pause["tenuring_threshold"] for pause in pauses}, {2})
                self.assertTrue(all(pause["bytes_by_age"][2] > 0 for pause in pauses[1:]))
                self.assertEqual(collector == "g1", "Young (Mixed)" in str(pauses))
                adaptive = self.pauses(collector, *options, "-XX:heap.adaptive-tenuring=true")
                self.assertIn(0, {pause["tenuring_threshold"] for pause in adaptive})

    def test_humongous_regions_are_not_old(self):
        log = self.log("g1", "-XX:G1HeapRegionSize=1m", "-Xlog:gc+heap::none")
        self.assertRegex(log, r"Old regions: 0->0\n.* Humongous regions: 4->4\n")

    def test_the_steps_of_a_cycle_share_its_number(self):
        for collector, first in [("g1", "Concurrent Mark Cycle"), ("cms", "Pause Initial Mark")]:
            with self.subTest(collector):
                log = self.log(collector, "-Xlog:gc,gc+marking::none")
                lines = re.findall(r"^GC\((\d+)\) (.*)", log, re.MULTILINE)
                numbers, cycle = [], None
                for number, text in lines:
                    if text.startswith(first) and number != cycle:
                        cycle = number
                    elif not text.startswith(("Pause Young", "Pause Full")):
                        self.assertEqual(number, cycle, text)
                        continue
                    numbers.append(int(number))
                self.assertIn("Pause Remark", log)
                self.assertEqual(numbers, list(range(len(numbers))))

    def test_namesakes_print_only_hotspots_phases_at_info(self):
        for collector in ["serial", "parnew", "parallel", "cms", "g1"]:
            with self.subTest(collector):
                log = self.log(collector, "-Xlog:gc+phases=debug::level")
                phases = set(re.findall(r"\[info *\] GC\(\d+\) +(.*) [\d.]+ms", log))
                self.assertTrue(len(phases) >= 3 and phases <= HOTSPOTS_PHASES, phases)
                self.assertRegex(log, r"\[debug\] GC\(\d+\) Process references")

    def test_a_collector_without_a_style_gets_its_own_words(self):
        log = self.log("unmapped", f"-XX:vm.plugin-path={harness.BUILD / 'test-plugins'}",
                       "-XX:unmapped.collector=g1", "-Xlog:gc*::none", "-XX:+PrintGCDetails")
        self.assertNotRegex(log, "DefNew|Tenured|generation")
        for pattern in [r"GC\(0\) eden: \d+K", r"GC\(\d+\) Concurrent Scrub Regions\n",
                        r"\[GC \(Remark\) ", r"\n survivor +total \d+K"]:
            self.assertRegex(log, pattern)
