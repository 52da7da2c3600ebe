"""Thread.stop, suspend and resume, which OpenJDK 17 still has."""

from pathlib import Path

import harness

EXPECTED = """\
the loop keeps its locals
loop: java.lang.ThreadDeath, holds false false
recursion: java.lang.ThreadDeath, holds false false
sleep: java.lang.ThreadDeath, holds false false
wait: java.lang.ThreadDeath, holds false false
park: java.lang.ThreadDeath, holds false false
moved while suspended: false
entered by 1
entered by 0
alive while suspended: true
"""


@harness.only_on_17
class StoppingTest(harness.TestCase):
    def check(self, *options):
        classes = harness.compile_java(Path(__file__).with_name("Stopping.java"))
        result = self.java("-Xmx16m", *options, "-cp", classes, "Stopping")
        self.assertEqual(result.stdout, EXPECTED)

    def test_interpreted(self):
        self.check("-Xint")

    def test_compiled(self):
        self.check("-XX:compiler.threshold=100", "-XX:compiler.background=false")

    def test_deterministic(self):
        self.check("-XX:vm.deterministic=true")
