"""vm.deterministic and native code: the calls that it replaces, and those that it cannot."""

import os
import re
import signal
import subprocess
from pathlib import Path

import harness

HERE = Path(__file__).parent
JAVA = [harness.JAVA, "-XX:vm.deterministic=true"]
WAITS = harness.BUILD / "test-plugins/libnativewaits.so"
WAYS = ["epoll_pwait", "epoll_pwait2", "syscall", "ppoll", "select", "recvmmsg", "dlsym", "flock",
        "mutex", "condition", "timed condition", "semaphore", "sleep"]

# The launcher's own, those of agents and debuggers, and those that need a display.
NEVER_REDIRECTED = {"jli", "jsig", "jdwp", "dt_socket", "instrument", "saproc", "splashscreen",
                    "awt_xawt", "atk-wrapper"}


def programs():
    return ["-cp", harness.compile_java(HERE / "NativeWaits.java", HERE / "NamedPipe.java")]


class NativeCodeTest(harness.TestCase):
    def test_every_import_of_the_jdk_is_replaced_or_known_to_be_harmless(self):
        libraries = [file for file in harness.BUILD.glob("jdk-*/lib/lib*.so")
                     if file.stem.removeprefix("lib") not in NEVER_REDIRECTED]
        listing = self.command("nm", "--dynamic", "--undefined-only", *libraries).stdout
        imports = set(re.findall(r"(\w+)@GLIBC", listing))
        sources = "".join(file.read_text() for file in
                          harness.ROOT.glob("plugins/library/common/deterministic/*.c"))
        replaced = set(re.findall(r'(?:\{ "|apply \()(\w+)"?,', sources))
        harmless = set(re.sub("#.*", "", (HERE / "imports.txt").read_text()).split())
        self.assertIn("epoll_wait", imports)
        self.assertEqual(imports - replaced - harmless, set())
        self.assertEqual(replaced & harmless, set())

    def test_threads_meet_at_a_named_pipe(self):
        os.mkfifo(self.folder / "pipe")
        result = self.command(*JAVA, *programs(), "NamedPipe", timeout=60)
        self.assertEqual(result.stdout, "100000 true\n" * 2)

    def test_a_library_that_waits_stops_no_other_thread(self):
        command = [*JAVA, *programs(), "NativeWaits", WAITS, ",".join(WAYS)]
        first, second = (self.command(*command, timeout=60).stdout for _ in range(2))
        self.assertEqual(first.splitlines()[:-1], WAYS)
        self.assertEqual(first, second)

    def test_a_library_loads_under_limits_on_memory(self):
        for limit in [f"--as={100 << 30}", "--stack=unlimited"]:
            self.command("prlimit", limit, *JAVA, *programs(), "NativeWaits", WAITS, "sleep")

    def test_a_signal_ends_a_run_that_is_stuck(self):
        with subprocess.Popen([*JAVA, *programs(), "NativeWaits", WAITS, "stdio"], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=self.folder,
                              env=harness.ENVIRONMENT) as process:
            try:
                self.assertEqual(process.stdout.readline(), "stdio\n")
                process.terminate()
                self.assertEqual(process.wait(60), 128 + signal.SIGTERM)
                self.assertIn("stuck in native code", process.stderr.read())
            finally:
                process.kill()
