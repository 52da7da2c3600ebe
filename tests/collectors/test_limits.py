"""The collectors at their limits: under ulimit -d, with locked memory, and nearly full."""

from pathlib import Path

import harness
import workloads

HERE = Path(__file__).parent
COLLECTORS = ["serial", "parnew", "parallel", "cms", "g1", "shenandoah", "lxr", "immix",
              "semispace", "mark-sweep", "mark-compact", "handles"]
LOCK = """#include <sys/mman.h>
int Java_Limits_lockMemory (void) { return mlockall (MCL_CURRENT | MCL_ONFAULT); }
"""


class LimitsTest(harness.TestCase):
    def limits(self, collector, *arguments, kilobytes="unlimited", options=(), status=0):
        return self.command(
            "sh", "-c", f'ulimit -d {kilobytes} && exec "$@"', "sh", harness.JAVA,
            f"-XX:heap.collector={collector}", "-XX:heap.workers=2", *options,
            "-cp", harness.compile_java(HERE / "Limits.java"), "Limits", *arguments, status=status)

    def test_commits_little_more_than_the_initial_heap(self):
        for collector in [*COLLECTORS, "none"]:
            with self.subTest(collector):
                result = self.limits(collector, "measure", options=["-Xms32m", "-Xmx12g"])
                self.assertLess(int(result.stdout), 160)

    def test_a_refused_commit_is_an_out_of_memory_error(self):
        for collector in COLLECTORS:
            for length in ["1000", "3000000"]:
                with self.subTest(collector=collector, length=length):
                    result = self.limits(collector, "fill", length, kilobytes=250_000,
                                         options=["-Xmx4g"])
                    self.assertIn(int(result.stdout), range(40, 250))
                    self.assertEqual(result.stderr.count("ulimit -d"), 1)

    def test_an_initial_heap_past_the_limit_is_refused(self):
        result = self.limits("serial", "measure", kilobytes=250_000, options=["-Xms1g"], status=1)
        self.assertIn("lower heap.initial-size (-Xms), or raise ulimit -d", result.stderr)

    def test_the_heap_can_be_checked_under_a_limit(self):
        self.limits("g1", "fill", "3000000", kilobytes=250_000,
                    options=["-Xmx32m", "-XX:heap.verify=true"])

    def test_new_arrays_are_zero_in_locked_memory(self):
        self.command("cc", "-shared", "-fPIC", self.write("lock.c", LOCK), "-o", "lock.so")
        for collector in COLLECTORS:
            result = self.limits(collector, "lock", self.folder / "lock.so",
                                 options=["-Xms4m", "-Xmx128m"])
            if result.stdout == "refused\n":
                self.skipTest("this user may not lock memory")
            self.assertEqual(result.stdout, "0\n", collector)

    def test_immix_holds_no_more_memory_than_its_heap(self):
        held = self.java("-XX:heap.collector=immix", "-XX:heap.size=128m", "-Xint",
                         "-cp", harness.compile_java(HERE / "Holes.java"), "Holes").stdout
        self.assertLess(int(held), 128 + 24)

    def test_immix_holds_three_quarters_of_its_heap_in_objects_of_any_size(self):
        lengths = [100, 300, 1000, 3000, 5000, 8200, 9000, 11000, 17000, 33000, 70000, 140000]
        for generational in ["true", "false"]:
            self.java("-XX:heap.collector=immix", f"-XX:immix.generational={generational}",
                      "-Xmx32m", "-cp", harness.compile_java(HERE / "Sizes.java"), "Sizes",
                      *map(str, lengths))

    def test_immix_does_not_thrash_on_a_fragmented_heap(self):
        lru = next(each for each in workloads.read() if each.name.endswith("lru"))
        log = self.java("-XX:heap.collector=immix", "-XX:heap.size=8m", "-Xlog:gc",
                        *lru.command).stdout
        self.assertIn(lru.checksum, log)
        self.assertIn(log.count("Pause Full"), range(1, 50))
