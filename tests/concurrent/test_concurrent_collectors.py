"""CMS and G1 on Java programs: their phases, their barriers and their ways of failing.

Most runs are deterministic, so each path that a test forces is taken every time.
"""

import re
from pathlib import Path

import harness

HERE = Path(__file__).parent
EAGER_CYCLES = ["-XX:cms.initiating-occupancy=0", "-XX:g1.initiating-occupancy=0"]


class ConcurrentTest(harness.TestCase):
    def run_program(self, collector, options, program, *arguments, status=0):
        classes = harness.compile_java(HERE / f"{program}.java")
        return self.java(f"-XX:heap.collector={collector}", "-XX:vm.deterministic=true",
                         "-Xlog:gc*", *options, "-cp", classes, program, *arguments, status=status)

    def log_of(self, collector, options, program, *arguments):
        log = self.run_program(collector, options, program, *arguments).stdout
        self.assertIn("\nintact\n", log)
        return log

    def shuffle(self, collector, *options):
        return self.log_of(collector, ["-Xmx24m", "-Xmn2m", *EAGER_CYCLES, *options],
                           "Shuffle", "4000", "400")

    def assert_in_order(self, log, *phrases):
        position = 0
        for phrase in phrases:
            position = log.find(phrase, position)
            self.assertGreaterEqual(position, 0, f"no {phrase!r} in its place")

    def assert_runs_during(self, log, phase):
        stretches = re.findall(rf"{phase}\n(.*?){phase} [\d.]+ms", log, re.DOTALL)
        self.assertTrue(any("round\n" in stretch for stretch in stretches), phase)

    def assert_needs(self, collector, barrier):
        options = ["-Xmx24m", "-Xmn2m", *EAGER_CYCLES, "-XX:heap.verify=true",
                   f"-XX:vm.plugin-path={harness.BUILD / 'test-plugins'}",
                   f"-XX:without-barrier.collector={collector}",
                   f"-XX:without-barrier.barrier={barrier}"]
        result = self.run_program("without-barrier", options, "Shuffle", "4000", "400", status=1)
        self.assertIn("heap.verify failed", result.stderr)

    def test_cms_runs_its_phases_beside_the_program(self):
        log = self.shuffle("cms", "-XX:heap.verify=true")
        self.assert_in_order(log, "Pause Young", "Pause Initial Mark", "Concurrent Mark",
                             "Pause Remark", "Concurrent Sweep")
        self.assertNotIn("Pause Full", log)
        self.assert_runs_during(log, "Concurrent Mark")
        self.assert_runs_during(log, "Concurrent Sweep")

    def test_marking_races_with_the_program_on_real_threads(self):
        for collector in "cms", "g1":
            for engine in "-Xint", "-XX:compiler.threshold=20":
                with self.subTest(collector=collector, engine=engine):
                    log = self.shuffle(collector, "-XX:vm.deterministic=false", engine,
                                       "-XX:heap.verify=true", "-XX:heap.workers=4")
                    self.assertIn("Pause Remark", log)

    def test_a_cycle_clears_a_weak_reference_whose_fields_keep_changing(self):
        classes = harness.compile_java(HERE / "BusyEntry.java")
        for collector in "cms", "g1", "shenandoah", "lxr":
            result = self.java(f"-XX:heap.collector={collector}", "-XX:heap.verify=true",
                               "-XX:+ExplicitGCInvokesConcurrent", "-cp", classes, "BusyEntry")
            self.assertEqual(result.stdout, "cleared\n", collector)

    def test_cms_takes_any_allocator_for_its_old_generation(self):
        for allocator in "tlab", "bump", "free-list":
            with self.subTest(allocator):
                log = self.shuffle("cms", f"-XX:cms.old-allocator={allocator}")
                self.assertIn("Concurrent Sweep", log)

    def test_cms_compacts_after_a_concurrent_mode_failure(self):
        logs = (self.log_of("cms", ["-Xmx24m", f"-XX:vm.seed={seed}", *EAGER_CYCLES],
                            "Surge", "19", "1000") for seed in range(1, 9))
        self.assertTrue(any("concurrent mode failure" in log.lower() for log in logs))

    def test_cms_compacts_after_a_promotion_failure(self):
        log = self.log_of("cms", ["-Xmx24m", "-Xmn12m", "-XX:heap.verify=true"],
                          "Surge", "18", "1000")
        self.assert_in_order(log.lower(), "promotion failed", "pause full")

    def test_cms_needs_its_card_mark(self):
        self.assert_needs("cms", "after-store")

    def test_g1_marks_beside_the_program_and_then_mixes(self):
        log = self.shuffle("g1", "-XX:heap.verify=true")
        self.assert_in_order(log, "Pause Young (Concurrent Start)", "Concurrent Mark",
                             "Pause Remark", "Pause Cleanup", "Pause Young (Mixed)")
        self.assertNotIn("Pause Full", log)
        self.assert_runs_during(log, "Concurrent Mark")

    def test_g1_survives_an_evacuation_failure_and_compacts_last(self):
        log = self.log_of("g1", ["-Xmx24m", "-XX:heap.verify=true"], "Surge", "30", "1000")
        self.assert_in_order(log, "To-space exhausted", "Pause Full")

    def test_g1_frees_humongous_arrays_without_a_compaction(self):
        log = self.log_of("g1", ["-Xmx32m", "-XX:heap.verify=true"], "Surge", "12", "1000000")
        self.assertNotIn("Pause Full", log)

    def test_g1_finds_every_dirty_card_through_its_summary(self):
        options = ["-Xmx24m", "-XX:g1.card-summary=true", "-XX:heap.verify=true"]
        self.assertIn("Pause Young (Mixed)", self.shuffle("g1", *options))
        self.assertIn("Pause Young", self.log_of("g1", [*options, "-Xmn2m"], "OldArrays"))
        self.assertIn("To-space exhausted", self.log_of("g1", options, "Surge", "30", "1000"))

    def test_immix_logs_the_pieces_of_a_large_array(self):
        log = self.log_of("immix", ["-Xmx24m", "-Xmn2m", "-XX:heap.verify=true"], "OldArrays")
        self.assertIn("Pause Young", log)

    def test_g1_shrinks_eden_for_a_shorter_goal(self):
        def count_pauses(goal):
            return self.log_of("g1", ["-Xmx64m", f"-XX:heap.pause-goal={goal}"],
                               "Shuffle", "8000", "400").count("Pause Young")

        self.assertGreater(count_pauses("1ms"), 2 * count_pauses("200ms"))

    def test_marking_finds_what_only_a_run_of_survivors_holds(self):
        workloads = harness.BUILD / "lib/petri/workloads-8.jar"
        for collector in "cms", "g1":
            for megabytes in range(8, 12):
                with self.subTest(collector=collector, megabytes=megabytes):
                    self.java("-Xint", f"-XX:heap.collector={collector}", "-XX:heap.verify=true",
                              "-XX:vm.deterministic=true", f"-XX:heap.size={megabytes}m",
                              "-cp", workloads, "heap.Splay", "small", "2")

    def test_g1_needs_each_of_its_barriers(self):
        for barrier in "before-store", "after-store", "on-weak-read":
            with self.subTest(barrier):
                self.assert_needs("g1", barrier)
