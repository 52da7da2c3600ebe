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
                race = seeded_races.RACES[name]
                if race.macro == seeded_races.BLIND_STORE:
                    self.assertRegex(report, "a plain store overwrites .*\n  in .*/"
                                     + seeded_races.find_source(race).name)
                command = shlex.split(report.partition("To replay it, run: ")[2])
                replay = self.command(*command, status=None)
                self.assertNotEqual(replay.returncode, 0)
                self.assertIn(FAR_ADDRESS.sub("", replay.stderr)[:2000],
                              FAR_ADDRESS.sub("", report))

    def test_the_shipped_collectors_have_none(self):
        names = re.findall(r"^(?:collector|allocator) +(\S+)", self.petri("plugins").stdout,
                           re.MULTILINE)
        for name in names if harness.SOAK else ["lxr", "shenandoah"]:
            with self.subTest(name):
                self.petri("check", PLUGINS / f"{name}.so", "--trial=races",
                           f"--schedules={50 if harness.SOAK else 2}")

    def test_provoking_needs_a_deterministic_run(self):
        self.assertIn("races.provoke needs vm.deterministic=true",
                      self.java("-XX:races.provoke=true", "-version", status=1).stderr)
