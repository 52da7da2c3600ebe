"""Agents in C, against what HotSpot tells the same agent."""

from pathlib import Path

import harness

HERE = Path(__file__).parent
AGENTS = harness.BUILD / "test-plugins"
LIFE = AGENTS / "liblife.so"


class NativeAgentTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.program = ["-cp", harness.compile_java(HERE / "Life.java"), "Life"]

    def test_hears_of_the_lives_of_the_vm_its_threads_and_its_classes(self):
        for option, *arguments in [[f"-agentpath:{LIFE}=a=b"], ["-agentlib:life", "exit"],
                                   ["-Xrunlife:c"]]:
            env = {"LD_LIBRARY_PATH": str(AGENTS)}
            command = [option, *self.program, *arguments]
            heard = self.java(*command, env=env).stdout
            self.assertIn("worker ends in phase 4", heard)
            self.assertEqual(heard, self.command(harness.HOTSPOT, *command, env=env).stdout)

    def test_comes_between_native_methods_and_their_functions(self):
        program = ["-cp", harness.compile_java(HERE / "Wrapped.java"), "Wrapped"]
        changer = AGENTS / "libchanger.so"
        self.assertEqual(self.java(f"-agentpath:{changer}", *program).stdout, "100 -3 3\n")
        late = self.java(*program, f"JVMTI.agent_load {changer} fail", f"JVMTI.agent_load {LIFE}",
                         f"JVMTI.agent_load {changer}", "JVMTI.data_dump")
        self.assertRegex(late.stdout, "(?s)return code: 7.*return code: 0.*dump.*100 -3 3")
        self.assertIn("Agent_OnAttach is not available", late.stderr)

    def test_wraps_jni_and_turns_logs_on(self):
        for java in [harness.JAVA, harness.HOTSPOT]:
            output = self.command(java, f"-agentpath:{AGENTS}/libmeddler.so", "-cp",
                                  harness.compile_java(HERE / "Meddled.java"), "Meddled").stdout
            self.assertRegex(output, r"(?s)WRONG_PHASE.*ILLEGAL_ARGUMENT.*Meddled\$During source"
                                     r".*Pause Full.*kinds 1 2 1\n")
            self.assertNotRegex(output, r"Meddled(\$After)? source")

    def test_an_agent_that_cannot_start_stops_the_vm(self):
        for option, message in [
                (f"-agentpath:{LIFE}=fail", "agent library failed to init"),
                ("-agentlib:absent", "Could not find agent library absent on the library path"),
                ("-agentpath:/absent.so", "/absent.so in absolute path"),
                ("-agentlib:zip", "Could not find Agent_OnLoad function")]:
            result = self.java(option, *self.program, status=1)
            self.assertIn(message, result.stdout + result.stderr)
