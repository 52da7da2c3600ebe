"""What the author of a faulty collector is told."""

from pathlib import Path

import harness

FAULTY = harness.BUILD / "test-plugins/faulty.so"
IN_FAULTY = r"in visit_roots, \S*tests/collectors/faulty.c:\d+\n"


class DebuggingTest(harness.TestCase):
    def get_command(self, *options):
        return [harness.JAVA, *options, "-cp",
                harness.compile_java(Path(__file__).with_name("Inspected.java")), "Inspected"]

    def run_faulty(self, fault, *options):
        return self.command(*self.get_command(
            f"-XX:vm.plugin-path={FAULTY.parent}", "-XX:heap.collector=faulty",
            f"-XX:faulty.fault={fault}", *options), status=1).stderr

    def test_a_crash_report_starts_at_the_line_that_faulted(self):
        self.assertRegex(self.run_faulty("crash", "-XX:-CreateCoredumpOnCrash"),
                         rf"Plugin: faulty\nNative stack:\n  {IN_FAULTY}(?s:.*)"
                         r"at Inspected.collect, line 8")

    def test_a_hang_is_told_apart_and_located(self):
        for fault, cause in [("deadlock", "a deadlock"), ("endless-loop", "an endless loop")]:
            self.assertRegex(self.run_faulty(fault, "-XX:watchdog.silence=1s"),
                             rf"likely cause: {cause}(?s:.*){IN_FAULTY}")

    def test_the_check_reports_a_hang_on_the_mock_heap(self):
        result = self.petri("check", FAULTY, "faulty.fault=deadlock", "--trial=graphs", status=1)
        self.assertRegex(result.stdout, rf"not end; likely cause: a deadlock(?s:.*){IN_FAULTY}")

    def test_gdb_prints_objects_and_java_stacks(self):
        script = self.write("script", """
            tbreak petri_heap_collect
            run
            petri-stack
            tbreak petri_heap_get_identity_hash
            continue
            petri-object ref
            python gdb.execute("petri-object " + gdb.execute("petri-object ref", to_string=True) \\
                               .split("names = ")[1].split()[0])
            """)
        for collector in ["serial", "handles"]:
            result = self.command(
                "gdb", "-nx", "-batch", "-x", harness.BUILD / "share/petri/petri-gdb.py", "-x",
                script, "--args", *self.get_command(f"-XX:heap.collector={collector}"), status=None)
            if "ptrace" in result.stderr:
                self.skipTest("debugging is not permitted here")
            self.assertIn("at Inspected.collect, line 8\n  at Inspected.main, line 13",
                          result.stderr)
            for line in [r"Inspected at 0x\w+: age 0, hash 0x0, .* unlocked", r"\+\d+ count = 42",
                         r"\+\d+ ratio = 0.5", r"\[0\] = 0x\w+ \(java/lang/String\)",
                         r"\[1\] = null"]:
                self.assertRegex(result.stdout, line)
