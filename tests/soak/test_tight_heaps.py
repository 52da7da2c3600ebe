"""The workloads in ever smaller heaps, where collections fail, fall back and follow each other."""

import configparser
import itertools
import random

import harness

COLLECTORS = ["serial", "parallel", "cms", "g1", "immix"]
FIRST_KILOBYTES = 20 * 1024
OUT_OF_MEMORY_STATUS = 3


def read_workloads():
    file = configparser.ConfigParser()
    file.read(harness.ROOT / "experiments/workloads/workloads.ini")
    return [section for section in file.values() if "checksums" in section]


class TightHeapsTest(harness.TestCase):
    def fits(self, workload, collector, kilobytes):
        """Anything but the right checksum or an OutOfMemoryError fails the test."""
        path = harness.class_path(harness.BUILD / "lib/petri" / workload["class-path"],
                                  workload.get("libraries", ""))
        result = self.java(f"-XX:heap.collector={collector}", f"-XX:heap.size={kilobytes}k",
                           "-XX:heap.verify=true", "-XX:+ExitOnOutOfMemoryError", "-cp", path,
                           workload["main"], "small", "1", status=None)
        if result.returncode == OUT_OF_MEMORY_STATUS:
            return False
        checksums = dict(pair.split("=") for pair in workload["checksums"].split())
        self.assertIn(checksums["small"], result.stdout, f"{kilobytes}k: {result.stderr[-3000:]}")
        return True

    def test_a_heap_is_either_too_small_or_gives_the_right_result(self):
        cases = list(itertools.product(read_workloads(), COLLECTORS))
        for workload, collector in cases if harness.SOAK else random.Random(1).sample(cases, 2):
            with self.subTest(workload=workload.name, collector=collector):
                kilobytes = FIRST_KILOBYTES
                while not self.fits(workload, collector, kilobytes):
                    kilobytes *= 2
                while self.fits(workload, collector, kilobytes := kilobytes * 3 // 4):
                    pass
