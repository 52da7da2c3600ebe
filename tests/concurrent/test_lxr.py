"""LXR on the mock heap and on Java programs: its counts, its trace, its barrier and its stalls."""

import json
import re
from pathlib import Path

import harness

HERE = Path(__file__).parent
CHAINS = harness.ROOT / "configs/collectors/src/Chains.java"
MOVE_ALL = "-XX:lxr.defragment=always"
REAL_THREADS = "-XX:vm.deterministic=false"
UNCHECKED = "-XX:heap.verify=false"


class LxrTest(harness.TestCase):
    def log_of(self, options, program, *arguments):
        source = CHAINS if program == "Chains" else HERE / f"{program}.java"
        log = self.java("-XX:heap.collector=lxr", "-XX:vm.deterministic=true", "-Xlog:gc",
                        "-XX:heap.verify=true", *options, "-cp", harness.compile_java(source),
                        program, *arguments).stdout
        self.assertIn("\nintact\n", log)
        return log

    def test_it_passes_the_trials_with_each_allocator(self):
        for arguments in ([], ["--trial=pressure", "heap.allocator=bump"],
                          ["--trial=pressure", "heap.allocator=free-list"]):
            self.command(harness.BUILD / "lib/petri/check-heap",
                         harness.BUILD / "lib/petri/plugins/lxr.so",
                         f"--seeds={20 if harness.SOAK else 1}", "lxr.defragment=always",
                         *arguments)

    def test_counts_alone_free_chains(self):
        log = self.log_of(["-Xms24m", "-Xmx24m", UNCHECKED], "Chains")
        self.assertEqual(set(re.findall(r"Pause (\w+ \(.*?\))", log)) - {"Young (Full Log)"},
                         {"Young (Allocation Failure)"})

    def test_a_trace_frees_rings(self):
        log = self.log_of(["-Xmx24m"], "Chains", "rings")
        self.assertRegex(log, "(?s)Concurrent Start.*Concurrent Mark.*Final Mark.*Concurrent Sweep")
        self.assertNotIn("Pause Full", log)

    def test_the_program_runs_while_it_marks_and_between_evacuations(self):
        log = self.log_of(["-Xmx12m", MOVE_ALL], "Shuffle", "4000", "400")
        self.assertRegex(log, "(?s)Remembered Sets.*Mixed")
        self.assertNotIn("Pause Full", log)
        stretches = re.findall(r"Concurrent Mark\n(.*?)Concurrent Mark [\d.]+ms", log, re.DOTALL)
        self.assertTrue(any("round\n" in stretch for stretch in stretches))

    def test_racing_threads_log_each_slot_once(self):
        for engine, stores in ("-Xint", "100000"), ("-XX:compiler.threshold=20", "400000"):
            with self.subTest(engine):
                self.log_of(["-Xmx16m", MOVE_ALL, REAL_THREADS, UNCHECKED, engine],
                            "Rewire", stores)

    def test_a_program_that_only_stores_is_paused_too(self):
        log = self.log_of(["-Xmx64m", "-XX:heap.pause-goal=1ms", UNCHECKED],
                          "Rewire", "100000", "quietly")
        self.assertIn("(Full Log)", log)

    def test_it_needs_each_of_its_barriers(self):
        for barrier in "before-store", "on-weak-read":
            with self.subTest(barrier):
                result = self.java(
                    f"-XX:vm.plugin-path={harness.BUILD / 'test-plugins'}", "-Xmx12m",
                    "-XX:heap.collector=without-barrier", "-XX:without-barrier.collector=lxr",
                    f"-XX:without-barrier.barrier={barrier}", "-XX:vm.deterministic=true",
                    "-XX:heap.verify=true", "-cp", harness.compile_java(HERE / "Shuffle.java"),
                    "Shuffle", "4000", "400", status=1)
                self.assertRegex(result.stderr, "heap.verify failed|AssertionError")

    def test_pauses_follow_the_goal(self):
        def get_median(goal):
            log = self.log_of(["-Xms64m", f"-XX:heap.pause-goal={goal}ms", UNCHECKED], "Chains")
            times = sorted(map(float, re.findall(r"Pause Young .* ([\d.]+)ms", log)))
            return times[len(times) // 2]

        self.assertLess(get_median(1), 0.25)
        self.assertGreater(get_median(10), 0.5)

    def test_it_stalls_then_compacts_and_recovers_from_a_full_heap(self):
        log = self.log_of(["-Xmx24m", UNCHECKED, "-XX:gc-log.file=gc.jsonl"], "Surge", "30", "1000")
        self.assertRegex(log, "(?s)Final Mark.*Pause Full")
        records = map(json.loads, self.read("gc.jsonl").splitlines())
        self.assertTrue(any("Allocation Stall" in record.values() for record in records))

    def test_its_trace_settles_every_kind_of_reference(self):
        for options in [], [REAL_THREADS]:
            log = self.log_of(["-Xmx24m", MOVE_ALL, "-XX:+ExplicitGCInvokesConcurrent", *options],
                              "Fading", "2000", "2")
            self.assertIn("Final Mark", log)
            self.assertNotIn("Pause Full", log)

    def test_counts_free_large_arrays(self):
        self.assertNotIn("Pause Full", self.log_of(["-Xmx48m"], "Surge", "12", "1000000"))

    def test_arrays_of_mixed_sizes_need_no_compaction(self):
        for heap, *arguments in ("48m", "5000", "20", "false"), ("24m", "400", "100", "true"):
            log = self.log_of([f"-Xms{heap}", f"-Xmx{heap}", "-XX:heap.pause-goal=1ms", UNCHECKED],
                              "Parcels", *arguments)
            self.assertNotIn("Pause Full", log)

    def test_large_objects_are_placed_while_a_trace_sweeps(self):
        for seed in range(1, 30 if harness.SOAK else 2):
            self.log_of(["-Xms16m", "-Xmx16m", "-Xmn256k", UNCHECKED, f"-XX:vm.seed={seed}",
                         "-XX:tools.counters=false", "-XX:races.provoke=true"],
                        "Parcels", "200", "100", "true")

    def test_it_logs_the_elements_of_old_arrays(self):
        self.assertIn("Pause Young", self.log_of(["-Xmx24m", "-Xmn2m"], "OldArrays"))
