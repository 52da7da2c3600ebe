"""Locks under contention, past the lock stack's depth, and across collections."""

from pathlib import Path

import harness

HERE = Path(__file__).parent


class MonitorsTest(harness.TestCase):
    def check(self, *options):
        classes = harness.compile_java(HERE / "Monitors.java")
        result = self.java("-Xmx8m", *options, "-cp", classes, "Monitors")
        self.assertEqual(result.stdout, "missing 0, same hash true\n")

    def test_real_threads_exclude_each_other(self):
        for collector in "serial", "handles", "g1", "shenandoah", "lxr":
            with self.subTest(collector):
                self.check(f"-XX:heap.collector={collector}", "-XX:heap.verify=true")

    def test_seeded_schedules_exclude_each_other(self):
        for seed in range(1, 4):
            with self.subTest(seed):
                self.check("-XX:vm.deterministic=true", f"-XX:vm.seed={seed}")
