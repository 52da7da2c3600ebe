"""The workloads in ever smaller heaps, where collections fail, fall back and follow each other."""

import itertools
import random

import harness
import workloads

COLLECTORS = ["serial", "parallel", "cms", "g1", "shenandoah", "lxr", "immix"]
FIRST_KILOBYTES = 20 * 1024
LEAST_KILOBYTES = 1024  # the VM refuses a smaller heap
OUT_OF_MEMORY_STATUS = 3


class TightHeapsTest(harness.TestCase):
    def fits(self, workload, collector, kilobytes):
        """Anything but the right checksum or an OutOfMemoryError fails the test."""
        result = self.java(f"-XX:heap.collector={collector}", f"-XX:heap.size={kilobytes}k",
                           "-XX:heap.verify=true", "-XX:+ExitOnOutOfMemoryError",
                           *workload.command, status=None)
        if result.returncode == OUT_OF_MEMORY_STATUS:
            return False
        self.assertIn(workload.checksum, result.stdout, f"{kilobytes}k: {result.stderr[-3000:]}")
        return True

    def test_a_heap_is_either_too_small_or_gives_the_right_result(self):
        cases = list(itertools.product(workloads.read(), COLLECTORS))
        for workload, collector in cases if harness.SOAK else random.Random(1).sample(cases, 2):
            with self.subTest(workload=workload.name, collector=collector):
                kilobytes = FIRST_KILOBYTES
                while not self.fits(workload, collector, kilobytes):
                    kilobytes *= 2
                while (kilobytes := kilobytes * 3 // 4) >= LEAST_KILOBYTES:
                    if not self.fits(workload, collector, kilobytes):
                        break
