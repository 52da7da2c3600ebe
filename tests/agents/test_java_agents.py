"""Agents in Java, on the JDK's own libinstrument."""

import itertools
import json
import zipfile
from pathlib import Path

import harness

HERE = Path(__file__).parent
JDKS = sorted(harness.BUILD.glob("jdk-[0-9][0-9]"))
EAGER = ["-XX:compiler.threshold=20", "-XX:compiler.background=false"]
MANIFEST = """\
Main-Class: Transforming
Premain-Class: Agent
Agent-Class: Agent
Launcher-Agent-Class: Agent
Can-Redefine-Classes: true
Can-Retransform-Classes: true
"""

SHAPE = "class Shape { int a, b; void m() {} }"
OTHER_SHAPES = [
    "class Shape { int a, b; void m() { a++; } }",
    "class Shape { int a, b; native void m(); }",
    "class Shape { int a, b; void m() {} private void n() {} }",
    "class Shape { int a, b; }",
    "class Shape { int a, b; static void m() {} }",
    "class Shape { int b, a; void m() {} }",
    "class Shape { int a; final int b = 0; void m() {} }",
    "final class Shape { int a, b; void m() {} }",
    "class Shape extends Thread { int a, b; void m() {} }",
    "class Shape implements Cloneable { int a, b; void m() {} }",
    "class Shape { int a, b; void m() {} static class Inner {} }",
]


class AgentCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.first = harness.compile_java(*sorted(HERE.glob("*.java")), HERE / "first/Subject.java")
        self.jar = self.folder / "agent.jar"
        with zipfile.ZipFile(self.jar, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", MANIFEST)
            for file in self.first.iterdir():
                jar.write(file, file.name)

    def check_like_hotspot(self, *command):
        found = self.java(*command).stdout
        self.assertEqual(found, self.command(harness.HOTSPOT, *command).stdout)
        return found


class LoadingTest(AgentCase):
    def test_each_way_of_starting_an_agent(self):
        option = f"-javaagent:{self.jar}=Transforming$Words,a cat,a dog"
        for jdk in JDKS:
            self.assertEqual(self.command(jdk / "bin/java", option, "Transforming", "").stdout,
                             "true\na dog is a pet\n")
            self.assertEqual(self.command(jdk / "bin/java", "-Djdk.attach.allowAttachSelf", "-cp",
                                          self.jar, "Transforming", "attach", self.jar).stdout,
                             "a hen is a pet\n")
        self.assertIn("a dog", self.java("Transforming", "",
                                         env={"JAVA_TOOL_OPTIONS": f"'{option}'"}).stdout)
        self.assertEqual(self.java("-jar", self.jar, "").stdout, "true\na cat is a pet\n")

    def test_agents_beside_configured_loaders(self):
        for name in ["app", "own"]:
            self.java(f"-javaagent:{self.jar}", f"-XX:loader.{name}.policy=child-first",
                      f"-XX:loader.{name}.path={self.first}", f"-XX:program.loader={name}",
                      "-XX:loader-trace.file=trace.txt", "Transforming", "")
            self.assertRegex(self.read("trace.txt"),
                             f"(?s)define Agent by app.*define Transforming by {name}")

    def test_loading_by_tools_can_be_forbidden(self):
        result = self.java("-XX:-EnableDynamicAgentLoading", "-Djdk.attach.allowAttachSelf", "-cp",
                           self.jar, "Transforming", "attach", self.jar, status=1)
        self.assertIn("Dynamic agent loading is not enabled", result.stderr)

    def test_adding_to_the_boot_class_path(self):
        with zipfile.ZipFile(self.folder / "boot.jar", "w") as jar:
            jar.write(self.first / "Life.class", "Life.class")
        result = self.java(f"-javaagent:{self.jar}", "Transforming", "boot", "boot.jar")
        self.assertIn("class Life", result.stdout)

    def test_retransforming_starts_from_what_the_other_transformers_made(self):
        found = self.check_like_hotspot(f"-javaagent:{self.jar}=Transforming$Words,a cat,a dog",
                                        "Transforming", "retransform")
        self.assertIn("a dog is a pal\na dog is a pet\nOptional.blank\n", found)

    def test_the_loader_trace_names_the_agent(self):
        self.java(f"-javaagent:{self.jar}", "-XX:loader-trace.file=trace.jsonl",
                  "-XX:loader-trace.classes=Transforming*", "Transforming", "retransform")
        steps = [(step["event"], step["name"], step.get("changed_by"), step.get("reason"))
                 for step in map(json.loads, self.read("trace.jsonl").splitlines())
                 if step["event"] in ("define", "redefine")]
        self.assertEqual(steps, [("define", "Transforming", None, None),
                                 ("define", "Transforming$Words", str(self.jar), None),
                                 ("redefine", "Transforming$Words", None, str(self.jar))])


class RedefinitionTest(AgentCase):
    def test_classes_in_use(self):
        second = harness.compile_java(HERE / "second/Subject.java", options=["-cp", self.first])
        command = [f"-javaagent:{self.jar}", "Redefining", self.first, second]
        expected = (HERE / "Redefining.expected").read_text()
        for options in [["-Xint"], EAGER, [*EAGER, "-XX:compiler.stress=50", "-XX:+UseG1GC"]]:
            self.assertEqual(self.java(*options, *command).stdout, expected, options)
        for jdk, collector in zip(JDKS, itertools.cycle(["shenandoah", "lxr"])):
            found = self.command(jdk / "bin/java", f"-XX:heap.collector={collector}", *command)
            self.assertEqual(found.stdout, expected, jdk)

    def test_what_may_not_change(self):
        shape, *folders = harness.compile_each(
            [([self.write(f"{number}/Shape.java", text)], ())
             for number, text in enumerate([SHAPE, *OTHER_SHAPES])])
        original = (folders[0] / "Shape.class").read_bytes()
        for name, broken in [("short", original[:-3]), ("name", original.replace(b"pe", b"ke")),
                             ("version", original[:7] + b"\x7f" + original[8:]),
                             ("unsafe", original.replace(b"\x04\x60", b"\x01\x60"))]:
            folders.append(self.write(f"{name}/Shape.class", "").parent)
            (folders[-1] / "Shape.class").write_bytes(broken)
        found = self.check_like_hotspot(f"-javaagent:{self.jar}", "-cp", shape, "Transforming",
                                        "shapes", *folders)
        self.assertEqual(found.count("redefined\n"), 2)

    def test_a_record_keeps_the_types_of_its_components(self):
        shape, *folders = harness.compile_each(
            [([self.write(f"{number}/Shape.java", f"record Shape<T, U>({component} a) {{}}")], ())
             for number, component in enumerate(["T", "U", "Object"])])
        found = self.check_like_hotspot(f"-javaagent:{self.jar}", "-cp", shape, "Transforming",
                                        "shapes", shape, *folders)
        self.assertEqual(found.count("redefined\n"), 1)
