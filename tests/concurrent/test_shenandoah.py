"""Shenandoah on the mock heap and on Java programs: its phases, its barriers and its fall-backs."""

import json
import re
from pathlib import Path

import harness

HERE = Path(__file__).parent
MOVE_ALL = "-XX:shenandoah.garbage-threshold=0"
REAL_THREADS = "-XX:vm.deterministic=false"
UNPACED = "-XX:shenandoah.longest-stall=0ms"
PATIENT = "-XX:shenandoah.longest-stall=10s"


class ShenandoahTest(harness.TestCase):
    def log_of(self, options, program, *arguments):
        log = self.java("-XX:+UseShenandoahGC", "-XX:vm.deterministic=true", "-Xlog:gc",
                        "-XX:heap.verify=true", *options, "-cp",
                        harness.compile_java(HERE / f"{program}.java"), program, *arguments).stdout
        self.assertIn("\nintact\n", log)
        return log

    def test_it_passes_the_trials_with_each_allocator(self):
        for arguments in ([], ["--trial=pressure", "heap.allocator=bump"],
                          ["--trial=graphs", "heap.allocator=free-list"],
                          ["--trial=graphs", "heap.concurrent-workers=3"]):
            self.command(harness.BUILD / "lib/petri/check-heap",
                         harness.BUILD / "lib/petri/plugins/shenandoah.so",
                         f"--seeds={20 if harness.SOAK else 1}", "shenandoah.garbage-threshold=0",
                         *arguments)

    def test_the_program_runs_during_each_long_phase(self):
        log = self.log_of(["-Xmx24m", MOVE_ALL], "Shuffle", "4000", "400")
        self.assertRegex(log, "(?s)Init Mark.*Final Mark.*Init Evacuation.*Final Update Refs")
        self.assertNotRegex(log, "Pause (Full|Degenerated)")
        for phase in "Concurrent Mark", "Concurrent Evacuation", "Concurrent Update References":
            stretches = re.findall(rf"{phase}\n(.*?){phase} [\d.]+ms", log, re.DOTALL)
            self.assertTrue(any("round\n" in stretch for stretch in stretches), phase)

    def test_what_a_soft_reference_holds_is_marked_beside_the_program(self):
        log = self.log_of(["-Xmx24m", "-XX:heap.verify=false"], "SoftCache", "100000")
        self.assertLess(max(map(float, re.findall(r"Pause Final Mark .* ([\d.]+)ms", log))), 0.5)

    def test_racing_threads_lose_no_update(self):
        for engine in "-Xint", "-XX:compiler.threshold=20":
            with self.subTest(engine):
                log = self.log_of(["-Xmx12m", MOVE_ALL, REAL_THREADS, PATIENT, engine],
                                  "Contend", "50000")
                self.assertIn("Pause Final Update Refs", log)

    def test_several_workers_share_the_concurrent_phases(self):
        for options in [], [REAL_THREADS]:
            log = self.log_of(["-Xmx24m", MOVE_ALL, PATIENT, "-XX:ParallelGCThreads=4",
                               "-XX:ConcGCThreads=3", *options], "Shuffle", "4000", "600")
            self.assertIn("Pause Final Update Refs", log)

    def test_deep_stacks_are_scanned_behind_a_watermark(self):
        for options in (["-Xint"], ["-XX:compiler.threshold=20", "-XX:compiler.stress=2000"],
                        [REAL_THREADS, "-XX:heap.verify=false"]):
            with self.subTest(options):
                log = self.log_of(["-Xmx16m", MOVE_ALL, PATIENT, *options], "DeepStacks", "2000",
                                  "3000" if harness.SOAK else "120")
                self.assertIn("Pause Final Update Refs", log)

    def test_a_thread_that_wakes_during_a_pause_moves_nothing(self):
        self.log_of(["-Xmx16m", MOVE_ALL, REAL_THREADS], "Dozing")

    def test_a_long_copy_in_the_barrier_is_a_stall(self):
        """The copies have 8 MB each, so none ends in 0.1 ms."""
        self.log_of(["-Xmx400m", "-Xms400m", "-XX:shenandoah.region-size=32m", MOVE_ALL,
                     REAL_THREADS, "-XX:heap.verify=false", "-XX:gc-log.file=gc.jsonl"], "Bulky")
        self.assertIn('"cause":"Evacuation"', self.read("gc.jsonl"))

    def test_the_beans_count_cycles(self):
        self.log_of(["-Xmx64m"], "CycleBeans")

    def test_references_and_monitors_are_settled_beside_the_program(self):
        seeds = range(1, 30 if harness.SOAK else 3)
        for option in [REAL_THREADS, *(f"-XX:vm.seed={seed}" for seed in seeds)]:
            with self.subTest(option):
                log = self.log_of(["-Xmx32m", MOVE_ALL, PATIENT, option], "Fading", "4000", "2")
                self.assertRegex(log, r"Final Mark.*\n(.*Concurrent.*\n)+.*Final Mark")
                self.assertNotIn("Pause Full", log)

    def test_pauses_do_no_work_for_what_the_program_holds(self):
        """The virtual clock counts each root, reference and object that a pause looks at."""
        classes = harness.compile_java(HERE.parent / "benchmarks/Holding.java")
        for kind in "frames", "weak-references", "interned-strings", "monitors":
            log = self.java("-XX:+UseShenandoahGC", "-XX:vm.deterministic=true", "-Xlog:gc",
                            "-Xms200m", "-cp", classes, "Holding", kind, "20000").stdout
            self.assertLess(max(map(float, re.findall(r"Pause .* ([\d.]+)ms", log))), 0.05, kind)

    def test_system_gc_compacts_only_if_told_to(self):
        log = self.log_of(["-XX:-ExplicitGCInvokesConcurrent"], "Fading", "100", "1")
        self.assertIn("Pause Full (System.gc())", log)

    def test_the_checker_notices_a_missing_load_barrier(self):
        result = self.java(f"-XX:vm.plugin-path={harness.BUILD / 'test-plugins'}", "-Xmx24m",
                           "-XX:heap.collector=without-barrier", "-XX:vm.deterministic=true",
                           "-XX:without-barrier.collector=shenandoah", "-XX:heap.verify=true",
                           "-XX:without-barrier.barrier=after-load", MOVE_ALL, "-cp",
                           harness.compile_java(HERE / "Shuffle.java"), "Shuffle", "4000", "400",
                           status=1)
        self.assertRegex(result.stderr, "heap.verify failed|AssertionError")

    def test_pacing_keeps_a_fast_program_from_winning_the_race(self):
        def run(*options):
            log = self.log_of(["-Xmx16m", "-XX:gc-log.file=gc.jsonl", *options],
                              "Shuffle", "7000", "400")
            records = map(json.loads, self.read("gc.jsonl").splitlines())
            return log.count("Degenerated"), sum("Pacing" in record.values() for record in records)

        degenerated, stalls = run()
        self.assertEqual(degenerated, 0)
        self.assertGreater(stalls, 0)
        degenerated, stalls = run(UNPACED)
        self.assertGreater(degenerated, 0)
        self.assertEqual(stalls, 0)

    def test_it_compacts_last_and_recovers_from_a_full_heap(self):
        log = self.log_of(["-Xmx24m", "-XX:heap.verify=false"], "Surge", "30", "1000")
        self.assertRegex(log, "(?s)Pause Degenerated GC.*Pause Full")

    def test_a_cycle_frees_humongous_arrays(self):
        self.assertNotIn("Pause Full", self.log_of(["-Xmx48m"], "Surge", "12", "1000000"))
