"""The bytes that collectors report, and those that they count against the heap's size."""

import json
from pathlib import Path

import harness

MB = 1 << 20


class AccountsTest(harness.TestCase):
    def account(self, collector, *arguments):
        classes = harness.compile_java(Path(__file__).with_name("Accounts.java"))
        result = self.java(f"-XX:heap.collector={collector}", "-XX:gc-log.file=gc.jsonl",
                           "-XX:gc-log.mark=^mark$", "-XX:vm.deterministic=true", "-cp", classes,
                           *arguments)
        return result.stdout, [json.loads(line) for line in self.read("gc.jsonl").splitlines()]

    def test_promoted_bytes_are_exact_in_young_mixed_and_full_pauses(self):
        for collector in ["serial", "parallel", "cms", "g1"]:
            with self.subTest(collector):
                _, log = self.account(collector, "-Xms32m", "-Xmx32m", "-Xmn2m",
                                      "-XX:MaxTenuringThreshold=0", "-XX:-UseAdaptiveSizePolicy",
                                      "Accounts", "promote")
                first, last = [record for record in log if record["event"] == "mark"]
                pauses = [record for record in log if record["event"] == "pause"]
                pauses = pauses[first["collections"]:last["collections"]]
                expected = 1_100_000 * 128
                self.assertAlmostEqual(last["allocated_bytes"] - first["allocated_bytes"],
                                       expected, delta=1024)
                self.assertAlmostEqual(sum(pause["promoted_bytes"] for pause in pauses), expected,
                                       delta=1024)
                if collector == "g1":
                    self.assertTrue(any(pause["copied_bytes"] > pause["promoted_bytes"]
                                        for pause in pauses if "Mixed" in pause["name"]))

    def test_the_handle_pool_counts_against_the_heap(self):
        for collector, size in [("mark-compact", 16), ("handles", 20)]:
            count, _ = self.account(collector, "-Xmx16m", "Accounts", "fill")
            self.assertIn(int(count) * size, range(15 * MB, 16 * MB), collector)

    def test_immix_never_grows_past_the_heap(self):
        classes = harness.compile_java(Path(__file__).with_name("Room.java"))
        _, log = self.account("immix", "-Xms16m", "-Xmx16m", "-cp", classes, "Room")
        self.assertIn('"defragment"', json.dumps(log))
        self.assertEqual(max(record.get("committed", 0) for record in log), 16 * MB)

    def test_side_tables_are_reported(self):
        # Two bitmaps with a bit for every 8 bytes, and 4 bytes of destination for every 512.
        _, log = self.account("mark-compact", "-Xmx16m", "Accounts", "fill")
        self.assertEqual(log[-1]["levels"],
                         {"side_table_bytes": 2 * 16 * MB // 64 + 16 * MB // 128})
