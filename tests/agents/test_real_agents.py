"""Agents from Debian, and real work while classes change."""

import zipfile
from pathlib import Path

import harness

HERE = Path(__file__).parent / "real"
BYTE_BUDDY = [harness.JARS / "byte-buddy.jar", harness.JARS / "byte-buddy-agent.jar"]
ASM = harness.JARS / "asm.jar"
RHINO = harness.JARS / "js.jar"
SHELL = "org.mozilla.javascript.tools.shell.Main"
SCRIPT = """
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
for (var round = 0; round < ROUNDS; round++) {
  var numbers = [];
  for (var i = 0; i < 20000; i++) numbers.push(i * 7919 % (1009 + round));
  numbers.sort(function (a, b) { return b - a; });
  try { null.x; } catch (e) { print(e); }
  print(fib(22), JSON.stringify(numbers.slice(0, 3)), "abbc".replace(/b+/g, round));
}
"""


def compile_against(name, *jars, options=()):
    """Returns the class path to run it with."""
    path = harness.class_path(*jars)
    return harness.class_path(harness.compile_java(HERE / name, options=["-cp", path, *options]),
                              path)


@harness.only_on_17
class RealAgentTest(harness.TestCase):
    def write_script(self, rounds):
        return self.write("work.js", SCRIPT.replace("ROUNDS", str(rounds)))

    @harness.soak_only
    def test_jacoco_counts_as_on_hotspot(self):
        zipfile.ZipFile(harness.JARS / "org.jacoco.agent.jar").extract("jacocoagent.jar",
                                                                       self.folder)
        reader = compile_against("Probes.java", harness.JARS / "org.jacoco.core.jar")
        probes = []
        for java in [harness.JAVA, harness.HOTSPOT]:
            self.command(java, "-javaagent:jacocoagent.jar=append=false,includes=org.mozilla.*",
                         "-cp", RHINO, SHELL, "-opt", "-1", self.write_script(2))
            probes.append(self.java("-cp", reader, "Probes", "jacoco.exec").stdout)
        self.assertIn("Interpreter[true", probes[0])
        self.assertEqual(*probes)

    @harness.soak_only
    def test_byte_buddy_attaches_to_its_own_vm(self):
        self.assertEqual(self.java("-cp", compile_against("Advising.java", *BYTE_BUDDY),
                                   "Advising").stdout, "20000000\n40000000\n20000000\n")

    @harness.soak_only
    def test_mockito_mocks_a_final_class(self):
        self.write("mockito-extensions/org.mockito.plugins.MockMaker", "mock-maker-inline")
        path = compile_against("Mocking.java", harness.JARS / "mockito-core.jar",
                               harness.JARS / "objenesis.jar", *BYTE_BUDDY,
                               options=["--release", "8"])
        self.assertEqual(self.java("-cp", f"{path}:.", "Mocking").stdout, "15000000 3 42\n")

    def test_rhino_while_every_class_is_rewritten(self):
        with zipfile.ZipFile(self.folder / "churner.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF",
                         "Premain-Class: Churner\nCan-Retransform-Classes: true\n")
        program = ["-cp", compile_against("Churner.java", ASM, RHINO), SHELL,
                   self.write_script(30 if harness.SOAK else 4)]
        expected = self.command(harness.HOTSPOT, *program).stdout
        collectors = ["g1", "serial", "shenandoah", "lxr"] if harness.SOAK else ["g1"]
        for seed, collector in enumerate(collectors):
            result = self.java(f"-javaagent:churner.jar={seed}", "-XX:compiler.threshold=50",
                               f"-XX:heap.collector={collector}", *program)
            self.assertEqual(result.stdout, expected)
            self.assertRegex(result.stderr, r"^[1-9]\d* retransformed\n$")
