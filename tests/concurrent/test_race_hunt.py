"""petri check finds races, and a seed replays them."""

import re
import shlex

import harness
import seeded_races

PLUGINS = harness.BUILD / "lib/petri/plugins"
FAR_ADDRESS = re.compile(r"0x\w{11,}")  # outside the heap, and so different in each run
QUICK = ["healing-by-a-plain-store", "taking-a-range-twice"]


class RaceTest(harness.TestCase):
    def test_each_seeded_race_is_found_and_replayed(self):
        for name in seeded_races.RACES if harness.SOAK else QUICK:
            with self.subTest(name):
                report = self.petri("check", seeded_races.build(name, self.folder), "--trial=races",
                                    "--schedules=100", status=1).stdout
                command = shlex.split(report.partition("To replay it, run: ")[2])
                replay = self.command(*command, status=None)
                self.assertNotEqual(replay.returncode, 0)
                self.assertIn(FAR_ADDRESS.sub("", replay.stderr)[:2000],
                              FAR_ADDRESS.sub("", report))

    def test_the_store_that_lost_a_race_is_named(self):
        plugin = seeded_races.build("bumping-a-shared-top", self.folder)
        reports = (self.petri("check", plugin, "--trial=races", "--schedules=1", f"--seed={seed}",
                              status=None).stdout for seed in range(1, 30))
        self.assertTrue(any(re.search(r"a plain store overwrites .*\n  in \w+, .*\.c:\d+", report)
                            for report in reports))

    def test_the_hunt_takes_each_concurrent_collector_through_its_cycle(self):
        for name in ["cms", "g1", "lxr", "shenandoah"]:
            with self.subTest(name):
                log = self.folder / f"{name}.log"
                self.petri("check", PLUGINS / f"{name}.so", "--trial=races", "--schedules=1",
                           f"gc-log.xlog=gc*:file={log}")
                self.assertGreater(log.read_text().count("Concurrent Mark"), 4)

    @harness.soak_only
    def test_the_shipped_collectors_have_none(self):
        names = re.findall(r"^(?:collector|allocator) +(\S+)", self.petri("plugins").stdout,
                           re.MULTILINE)
        for name in names:
            with self.subTest(name):
                self.petri("check", PLUGINS / f"{name}.so", "--trial=races", "--schedules=50")

    def test_provoking_needs_a_deterministic_run(self):
        self.assertIn("races.provoke needs vm.deterministic=true",
                      self.java("-XX:races.provoke=true", "-version", status=1).stderr)
