"""JVMTI's answers about classes, threads, monitors and the heap."""

import re
from pathlib import Path

import harness

HERE = Path(__file__).parent
AGENTS = harness.BUILD / "test-plugins"


def load(name):
    return [f"-agentpath:{AGENTS}/lib{name.lower()}.so", "-cp",
            harness.compile_java(HERE / f"{name}.java"), name]


class MemoryAgentTest(harness.TestCase):
    @harness.only_on_17
    def test_classes_threads_and_monitors_are_described_as_on_hotspot(self):
        command = ["-Dcolour=red", *load("Facts")]
        answers = self.java(*command).stdout
        self.assertIn("[GetMethodName: JVMTI_ERROR_INVALID_METHODID]", answers)
        self.assertEqual(answers, self.command(harness.HOTSPOT, *command).stdout)

    def test_walks_report_what_they_do_on_hotspot(self):
        command = [*load("Memory"), "graph"]
        expected = sorted(self.command(harness.HOTSPOT, *command).stdout.splitlines())
        self.assertIn("1 of 102 -> 4 of 0, kind 2 index 5 length 3", expected)
        self.assertEqual(sorted(self.java(*command).stdout.splitlines()), expected)

    def test_a_memory_tool_works_under_every_collector_and_allocator(self):
        plugins = re.findall(r"^(collector|allocator) +(\S+)", self.petri("plugins").stdout,
                             re.MULTILINE)
        self.assertIn(("collector", "shenandoah"), plugins)
        for kind, name in plugins:
            if name != "none":
                with self.subTest(name):
                    result = self.java(f"-XX:heap.{kind}={name}", "-Xmx16m", "-XX:heap.verify=true",
                                       *load("Memory"), "tool")
                    self.assertEqual(result.stdout, "exhausted 3\n")

    def test_walks_find_what_optimised_and_parked_frames_hold(self):
        classes = harness.compile_java(*(HERE / f"{name}.java"
                                         for name in ["Hiding", "Memory", "Parking"]))
        for jdk in harness.BUILD.glob("jdk-[0-9][0-9]"):
            for collector in ["serial", "shenandoah"]:
                result = self.command(jdk / "bin/java", f"-agentpath:{AGENTS}/libmemory.so",
                                      f"-XX:heap.collector={collector}", "-Xbatch",
                                      "-XX:compiler.threshold=100", "-cp", classes, "Hiding")
                self.assertEqual(result.stdout, "statics -8 0\nboxed true\nparked true\n", jdk)
