"""The management beans, held against HotSpot's, and the thread dump."""

import itertools
import signal
import socket
import subprocess
from pathlib import Path

import harness

HERE = Path(__file__).parent


class ManagementTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.program = ["-Xmixed", "-XX:+UseSerialGC", "-Xms128m", "-Xmx128m", "-cp",
                        harness.compile_java(HERE / "Beans.java"), "Beans"]

    def test_beans_say_what_hotspots_do(self):
        self.assertEqual(self.java(*self.program).stdout,
                         self.command(harness.HOTSPOT, *self.program).stdout)

    def test_g1s_young_pools_have_no_maximum(self):
        program = ["-XX:+UseG1GC", "-cp", harness.compile_java(HERE / "PoolLimits.java"),
                   "PoolLimits"]
        self.assertCountEqual(self.java(*program).stdout.splitlines(),
                              self.command(harness.HOTSPOT, *program).stdout.splitlines())

    def test_verbose_is_the_log_on_standard_output(self):
        program = ["-cp", harness.compile_java(HERE / "Verbose.java"), "Verbose"]
        pause = r"\[.* Pause Full .*\n"
        self.assertRegex(self.java(*program).stdout, rf"\Afalse\ntrue\n{pause}false\n\Z")
        self.assertRegex(self.java("-verbose:gc", *program).stdout,
                         rf"\ntrue\n{pause}false\ntrue\n{pause}\Z")

    def test_extreme_requests_do_not_end_the_vm(self):
        result = self.java("-Xmixed", "-Xmx256m", "-cp",
                           harness.compile_java(HERE / "Extremes.java"), "Extremes")
        self.assertEqual(result.stdout, "200000\n300000\nno file\n")

    def test_the_jmx_agent_serves_the_beans(self):
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        agent = [f"-Dcom.sun.management.jmxremote.{setting}" for setting in
                 (f"port={port}", "host=127.0.0.1", "authenticate=false", "ssl=false")]
        result = self.java(*agent, "-Djava.rmi.server.hostname=127.0.0.1", "-cp",
                           harness.compile_java(HERE / "Remote.java"), "Remote")
        self.assertEqual(result.stdout, "Petri\n")

    def test_sigquit_prints_stacks_and_the_deadlock(self):
        with subprocess.Popen(["timeout", "120", harness.JAVA, *self.program, "stay"], text=True,
                              env=harness.ENVIRONMENT, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as process:
            self.assertEqual(process.stdout.readline(), "stuck\n")
            java = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
            harness.run("kill", f"-{signal.SIGQUIT:d}", java.strip())
            dump = "".join(itertools.takewhile(lambda line: line != "Found 1 deadlock.\n",
                                               process.stdout))
            process.communicate()
        self.assertEqual(process.returncode, 0)
        self.assertRegex(dump, r'"right" #\d+ daemon prio=5 .* waiting for monitor entry\n'
                               r"   java.lang.Thread.State: BLOCKED \(on object monitor\)\n"
                               r"\tat Beans.lambda\S+\(Beans.java:\d+\)\n"
                               r"\t- waiting to lock <0x\w+> \(a java.util.BitSet\)\n")
        self.assertRegex(dump, r"\t- locked <0x\w+> \(a java.util.BitSet\)")
        self.assertIn('which is held by "left"', dump)
