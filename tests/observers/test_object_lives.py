"""demographics and object-trace."""

import csv
import json
import xml.etree.ElementTree
from pathlib import Path

import harness

HERE = Path(__file__).parent
COLLECTORS = ["serial", "parallel", "cms", "g1", "shenandoah", "lxr", "immix", "semispace",
              "mark-sweep", "handles", "none"]
COMPILED = ["-XX:compiler.threshold=20", "-XX:compiler.background=false",
            "-XX:compiler.only=Lives*"]


def find_line(text):
    lines = (HERE / "Lives.java").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def find_deaths_of_nodes(events):
    """By brute force over the trace's own stores, from the array of roots."""
    classes = {event["object"]: event["class"] for event in events if "class" in event}
    root = next(number for number, name in classes.items() if name == "Lives$Node[]")
    slots, alive, deaths, time = {root: {}}, set(), {}, 0
    for event in events:
        if event["event"] == "store" and event["object"] in slots:
            slots[event["object"]][event["offset"]] = event["value"]
        elif event["event"] == "allocate":
            reached, unscanned = set(), [root]
            while unscanned:
                new = set(slots[unscanned.pop()].values()) - reached - {0}
                reached |= new
                unscanned += new
            deaths |= dict.fromkeys(alive - reached, time)
            alive, time = reached, event["time"]
            if event["class"] == "Lives$Node":
                slots[event["object"]] = {}
                alive.add(event["object"])
    return deaths


class LivesTest(harness.TestCase):
    def lives(self, collector, *options, status=0):
        heap = "-Xmx64m" if collector == "none" else "-Xmx6m"
        return self.java(f"-XX:heap.collector={collector}", heap, "-cp",
                         harness.compile_java(HERE / "Lives.java"), *options, status=status)

    def table(self, name):
        return list(csv.DictReader(self.read(name).splitlines()))

    def trace(self, collector, *options):
        self.lives(collector, "-XX:object-trace.file=trace.jsonl", *options)
        return json.loads(f"[{','.join(self.read('trace.jsonl').splitlines())}]")

    def count(self, collector, *options):
        self.lives(collector, "-XX:demographics.file=objects.csv", *options, "Lives", "count")
        return {(row["class"], row["site"]): row for row in self.table("objects.csv")}

    def test_demographics_count_every_object_under_every_collector(self):
        temporary = ("Lives$Temporary", f"Lives.add(Lives.java:{find_line('new Temporary')})")
        kept = ("Lives$Kept", f"Lives.count(Lives.java:{find_line('kept[i / 40]')})")
        cloned = ("long[]", f"Lives.count(Lives.java:{find_line('.clone()')})")
        for collector, engine in [*((name, COMPILED) for name in COLLECTORS), ("g1", ["-Xint"])]:
            with self.subTest(collector=collector, engine=engine[0]):
                rows = self.count(collector, "-XX:demographics.figures=false",
                                  "-XX:heap.verify=true", *engine)
                self.assertEqual([(rows[site]["objects"], rows[site]["bytes"])
                                  for site in (temporary, kept, cloned)],
                                 [("200000", "3200000"), ("5000", "40000"), ("4000", "16064000")])
                self.assertEqual(rows[kept]["survived_bytes"], "40000")
                self.assertLess(int(rows[temporary]["survived_bytes"]), 1000)

    def test_objects_are_followed_when_workers_share_the_roots(self):
        self.lives("parallel", "-XX:demographics.file=objects.csv", "-XX:heap.workers=2",
                   "-XX:demographics.figures=false", "-XX:heap.verify=true", "Lives", "crowd")
        self.assertEqual([row["objects"] for row in self.table("objects.csv")
                          if row["class"] == "Lives$Kept"], ["5000"])

    def test_demographics_tables_agree_and_are_drawn(self):
        rows = self.count("serial", "-XX:gc-log.file=gc.jsonl", *COMPILED).values()
        total = json.loads(self.read("gc.jsonl").splitlines()[-1])["allocated_bytes"]
        stores = self.table("objects-stores.csv")[-1]
        self.assertEqual({sum(int(row["bytes"]) for row in rows), int(stores["allocated_bytes"]),
                          sum(int(row["bytes"]) for row in self.table("objects-sizes.csv"))},
                         {total})
        self.assertTrue(7000 < int(stores["stores"]) - int(stores["null_stores"]) < 200_000)
        self.assertGreater(int(stores["old_to_young_stores"]), 500)
        shares = [float(row["surviving_share"]) for row in self.table("objects-survival.csv")
                  if row["class"] == "Lives$Temporary" and int(row["age_bytes"]) >= 8192]
        self.assertTrue(shares and max(shares) < 0.02, shares)
        for name in ["sites", "sizes", "survival", "stores"]:
            xml.etree.ElementTree.fromstring(self.read(f"objects-{name}.svg"))
        self.assertIn("in Lives.add:", self.read("objects-sites.svg"))

    def test_the_survival_curve_is_near_the_exact_one(self):
        events = self.trace("serial", "-Xmn512k", "-XX:demographics.file=objects.csv",
                            "-XX:demographics.figures=false", "Lives", "rings")
        deaths = {event["object"]: event["time"] for event in events if event["event"] == "die"}
        lives = [deaths[event["object"]] - event["time"] for event in events
                 if event.get("class") == "int[]" and "rings" in event["site"]]
        curve = {int(row["age_bytes"]): float(row["surviving_share"])
                 for row in self.table("objects-survival.csv") if row["class"] == "int[]"}
        for age in [16 << 10, 32 << 10, 256 << 10, 4 << 20]:
            self.assertAlmostEqual(curve[age], sum(life > age for life in lives) / len(lives),
                                   delta=0.05)

    def test_names_stay_text(self):
        source = self.write("Odd.java", """
            public class Odd { static class 名𝒳 {}
              public static void main(String[] a) { for (int i = 0; i < 99999; i++) new 名𝒳(); } }
            """)
        classes = self.folder / "classes"
        classes.mkdir()
        odd = '`x`",<b>'
        for file in harness.compile_java(source).iterdir():
            (classes / file.name).write_bytes(file.read_bytes().replace(b"Odd.java", odd.encode()))
        self.java("-XX:demographics.file=o.csv", "-XX:object-trace.file=o.jsonl", "-cp", classes,
                  "Odd")
        expected = {"class": "Odd$名𝒳", "site": f"Odd.main({odd}:3)"}
        line = next(line for line in self.read("o.jsonl").splitlines() if "名" in line)
        for row in (self.table("o.csv")[0], json.loads(line)):
            self.assertEqual({key: row[key] for key in expected}, expected)
        self.assertIn("Odd$名𝒳 in Odd.main:3", self.read("o-sites.svg"))

    def test_deaths_are_those_that_the_stores_imply(self):
        for collector in COLLECTORS:
            with self.subTest(collector):
                events = self.trace(collector, "-XX:heap.verify=true", *COMPILED, "Lives", "graph",
                                    "3000")
                births = [event for event in events if event["event"] == "allocate"]
                deaths = [event for event in events if event["event"] == "die"]
                times = {event["object"]: event["time"] for event in deaths}
                expected = find_deaths_of_nodes(events)
                self.assertGreater(len(expected), 2900)
                self.assertEqual({number: times[number] for number in expected}, expected)
                self.assertEqual(sorted(event["object"] for event in deaths),
                                 [event["object"] for event in births])
                self.assertEqual(births[-1]["time"], sum(event["bytes"] for event in births))
                self.assertFalse([event for event in events
                                  if event["time"] > times[event["object"]]])

    def test_merlin_agrees_with_brute_force_on_every_object(self):
        options = ["-XX:vm.deterministic=true", *COMPILED, "-Xmn1m", "Lives", "graph", "1000"]
        merlin = self.trace("serial", *options)
        brute = self.trace("serial", "-XX:object-trace.method=brute-force", *options)
        self.assertEqual(len(merlin), len(brute))
        self.assertEqual([pair for pair in zip(merlin, brute) if pair[0] != pair[1]][:3], [])

    def test_stacks_weak_reads_and_other_threads_keep_objects(self):
        events = self.trace("serial", "Lives", "ticks")
        deaths = {event["object"]: event["time"] for event in events if event["event"] == "die"}
        ticks = [event["time"] for event in events if event.get("class") == "Lives$Tick"]
        self.assertEqual([sum(event["time"] < tick <= deaths[event["object"]] for tick in ticks)
                          for event in events if event.get("class") == "Lives$Kept"], [3, 5, 7])

    def test_a_file_that_cannot_be_written_is_reported(self):
        for setting in ["demographics.file", "object-trace.file"]:
            result = self.lives("serial", f"-XX:{setting}=missing/x", "Lives", status=1)
            self.assertIn("No such file", result.stderr)
        result = self.lives("serial", "-XX:object-trace.file=/dev/full", "Lives", "ticks")
        self.assertIn("incomplete: No space left", result.stderr)
