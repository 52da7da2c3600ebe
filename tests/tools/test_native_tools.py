"""gdb and perf, on compiled frames."""

import re
from pathlib import Path

import harness
from running import HERE, Subject

UNINLINED = ["-XX:compiler.threshold=50", "-Xbatch", "-XX:-Inline",
             "-XX:compiler.exclude=*interpreted"]

# Stops in the compiled Nested::pass, and unwinds after each of the instructions that follow.
STEPPING = """
set breakpoint pending on
handle SIGSEGV nostop noprint pass
break 'Nested::pass'
ignore 1 100
run
delete
backtrace
python
for _ in range(400):
    gdb.execute("stepi", to_string=True)
    frame, names = gdb.newest_frame(), []
    while frame is not None:
        names.append(frame.name() or "?")
        frame = frame.older()
    print("stack", *names)
end
"""


class NativeToolTest(harness.TestCase):
    def get_command(self, *options, rounds):
        return [harness.JAVA, *UNINLINED, *options, "-cp",
                harness.compile_java(HERE / "Nested.java"), "Nested", str(rounds)]

    def test_gdb_unwinds_from_every_instruction(self):
        for option in ["-XX:-PreserveFramePointer", "-XX:+PreserveFramePointer"]:
            result = self.command("gdb", "-nx", "-batch", "-x", self.write("script", STEPPING),
                                  "--args", *self.get_command(option, rounds=1000), status=None)
            if "ptrace" in result.stderr:
                self.skipTest("debugging is not permitted here")
            self.assertRegex(result.stdout, r"(?s)\n#0 .* Nested::pass \(\)\n#1 .* Nested::middle "
                                            r".*petri_loop_.* Nested::outer ")
            stacks = re.findall(r"^stack (.*)", result.stdout, re.MULTILINE)
            self.assertEqual(len(stacks), 400, result.stderr)
            self.assertLessEqual({"Nested::fail", "petri_stub_unwind", "Nested::inner"},
                                 {stack.split()[0] for stack in stacks})
            # While an exception drops frames, the stack is for a moment none that calls made.
            for stack in stacks:
                if "petri_stub_unwind" not in stack:
                    self.assertRegex(stack, "middle petri_stub_enter .* Nested::outer .*clone")

    def test_perf_follows_the_frame_pointers(self):
        if harness.run("perf", "record", "-o", self.folder / "trial", "true").returncode != 0:
            self.skipTest("profiling is not permitted here")
        self.command("perf", "record", "-g", "-e", "cpu-clock:u", "--no-buildid", "-o", "data",
                     *self.get_command("-XX:compiler.perf-map=true", rounds=10000))
        samples = self.command("perf", "script", "-i", "data", "-F", "pid,ip,sym").stdout
        Path(f"/tmp/perf-{samples.split()[0]}.map").unlink()
        stacks = [" ".join(re.findall(r"Nested::(\w+)", each)) for each in samples.split("\n\n")]
        hot = [stack for stack in stacks if stack.startswith("inner")]
        whole = [stack for stack in hot if stack.startswith("inner middle interpreted outer")]
        self.assertGreater(len(whole), max(0.8 * len(hot), 20), hot)

    def test_the_map_can_be_asked_for_later_and_replaces_a_link(self):
        subject = Subject(self, "-XX:compiler.threshold=50", "-Xbatch")
        subject.order("churn")
        perf_map = Path(f"/tmp/perf-{subject.pid}.map")
        perf_map.symlink_to(self.write("precious", "kept"))
        self.addCleanup(perf_map.unlink)
        subject.jcmd("Compiler.perfmap")
        self.assertRegex(perf_map.read_text(), r"(?m)^[0-9a-f]+ [0-9a-f]+ Subject::obey$")
        self.assertEqual(self.read("precious"), "kept")
