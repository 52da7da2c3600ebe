"""Real programs, compiled early. Each threshold gives other profiles, and so other graphs."""

import itertools
import random

import harness
import workloads

THRESHOLDS = [2, 7, 20, 60]


class LowThresholdsTest(harness.TestCase):
    def test_the_workloads_give_their_checksums(self):
        cases = list(itertools.product(workloads.read(), THRESHOLDS))
        for workload, threshold in cases if harness.SOAK else random.Random(1).sample(cases, 4):
            with self.subTest(workload=workload.name, threshold=threshold):
                result = self.java(f"-XX:compiler.threshold={threshold}", "-Xbatch",
                                   "-XX:compiler.check=true", *workload.command)
                self.assertIn(workload.checksum, result.stdout)
