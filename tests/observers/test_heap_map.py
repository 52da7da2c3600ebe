"""graph.view = spaces."""

import json
from collections import Counter
from pathlib import Path

import harness

HERE = Path(__file__).parent
OUTSIDE = [f"-XX:vm.plugin-path={harness.BUILD / 'test-plugins'}", "-XX:heap.collector=unmapped"]
MB = 1 << 20


class MapTest(harness.TestCase):
    def fates(self, *options, kilobytes=12000, status=0):
        return self.java("-Xms20m", "-Xmx20m", "-XX:graph.view=spaces", *options, "-cp",
                         harness.compile_java(HERE / "Fates.java"), "Fates", str(kilobytes),
                         status=status)

    def boxes(self, name):
        return json.loads(self.command("dot", "-Tdot_json", name).stdout)["objects"]

    def test_spaces_keep_their_places_and_agree_with_the_log(self):
        self.fates("-Xmn5m", "-XX:graph.when=before-gc,after-gc", "-XX:graph.file=%n.dot",
                   "-XX:gc-log.file=gc.jsonl")
        pauses = [record for record in map(json.loads, self.read("gc.jsonl").splitlines())
                  if record["event"] == "pause"]
        frames = [self.boxes(f"{number}.dot") for number in range(1, 2 * len(pauses) + 1)]
        self.assertEqual(len({tuple((box["space"], box["pos"], box["width"]) for box in frame)
                              for frame in frames}), 1)
        self.assertEqual([(box["space"], int(box["capacity"])) for box in frames[0]],
                         [("eden", 4 * MB), *[("survivor", MB // 2)] * 2, ("old", 15 * MB)])
        self.assertEqual([frame[1]["note"] for frame in frames[:4]], ["from", "to", "to", "from"])
        for index, frame in enumerate(frames):
            for space in pauses[index // 2]["spaces"]:
                self.assertEqual(sum(int(box["used"]) for box in frame
                                     if box["space"] == space["name"]),
                                 space[["before", "after"][index % 2]])

    def test_every_collector_maps_what_it_says_is_used(self):
        for collector in ["parallel", "cms", "g1", "shenandoah", "lxr", "immix", "semispace",
                          "mark-sweep", "mark-compact", "handles", "none"]:
            with self.subTest(collector):
                self.fates(f"-XX:heap.collector={collector}", "-XX:graph.file=map.dot",
                           "-XX:gc-log.file=gc.jsonl", "-XX:vm.deterministic=true",
                           kilobytes=1000 if collector == "none" else 20000)
                used = json.loads(self.read("gc.jsonl").splitlines()[-1])["used_bytes"]
                self.assertEqual(sum(int(box["used"]) for box in self.boxes("map.dot")), used)

    def test_g1_shows_its_regions_by_role(self):
        self.fates("-XX:+UseG1GC", "-XX:G1HeapRegionSize=1m", "-XX:graph.file=map.dot")
        boxes = self.boxes("map.dot")
        self.assertEqual([int(box["capacity"]) for box in boxes], [MB] * 20)
        self.assertEqual([int(box["used"]) for box in boxes if box["space"] == "humongous"],
                         [MB, MB, MB, 16])
        self.assertLessEqual({"eden", "survivor", "free"}, {box["space"] for box in boxes})

    def test_a_humongous_object_is_not_drawn_as_old(self):
        self.fates("-XX:+UseG1GC", "-XX:G1HeapRegionSize=1m", "-XX:graph.view=objects",
                   "-XX:graph.root=Fates.large", "-XX:graph.file=large.dot")
        self.assertIn("space=humongous", self.read("large.dot"))

    def test_holes_and_buffers_are_drawn(self):
        self.fates("-XX:heap.collector=mark-sweep", "-XX:graph.when=after-gc",
                   "-XX:graph.file=swept.dot", kilobytes=16000)
        colours = [stripe[:7] for stripe in self.boxes("swept.dot")[0]["fillcolor"].split(":")]
        self.assertGreater(colours.count("#f0f0f0"), 1)
        self.fates("-XX:graph.file=buffers.svg")
        self.assertIn("TLAB", self.read("buffers.svg"))

    def test_an_outside_collector_gets_a_map(self):
        self.fates(*OUTSIDE, "-XX:unmapped.collector=serial", "-XX:graph.file=spaces.dot")
        self.assertEqual([box["space"] for box in self.boxes("spaces.dot")],
                         ["eden", "survivor", "old"])
        counts = []
        for options in ([*OUTSIDE, "-XX:unmapped.collector=g1"], ["-XX:+UseG1GC"]):
            self.fates(*options, "-XX:g1.region-size=1m", "-XX:vm.deterministic=true",
                       "-XX:graph.file=regions.dot")
            counts.append(Counter(box["space"].replace("humongous", "old")
                                  for box in self.boxes("regions.dot")))
        self.assertEqual(*counts)

    def test_many_regions_share_boxes(self):
        self.fates("-XX:heap.collector=immix", "-Xms256m", "-Xmx256m", "-XX:graph.file=map.svg")
        self.assertIn("Each box is 8 blocks", self.read("map.svg"))

    def test_a_dump_has_no_map(self):
        self.fates("-XX:graph.when=never", "-XX:+HeapDumpOnOutOfMemoryError", "-Xms2m", "-Xmx2m",
                   "-XX:HeapDumpPath=heap.hprof", status=1)
        result = self.petri("graph", "heap.hprof", "graph.view=spaces", status=None)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("needs a running program", result.stderr)
