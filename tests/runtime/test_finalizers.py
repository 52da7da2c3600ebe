"""An object is finalized only if Object's constructor has returned for it, or it is a clone."""

from pathlib import Path

import harness

NATIVES = harness.BUILD / "test-plugins/libfinalizable.so"
COMPILED = ["-XX:compiler.background=false", "-XX:compiler.threshold=20"]

# Finalizations for each object, as on HotSpot 17.
EXPECTED = """\
no finalizer 0.0
new 1.0
argument throws 0.0
throws before Object's constructor 0.0
throws after it 1.0
reflection 1.0
reflection throws 0.0
handle 1.0
handle throws 0.0
allocateInstance 0.0
AllocObject 0.0
AllocObject, constructed 1.0
AllocObject, constructed as Object 1.0
clone 1.0
read 1.0
"""


class FinalizerTest(harness.TestCase):
    def test_each_way_to_make_an_object(self):
        classes = harness.compile_java(Path(__file__).with_name("Finalizable.java"))
        for options in [["-Xint"], COMPILED, [*COMPILED, "-XX:compiler.disable=inlining"],
                        [*COMPILED, "-XX:compiler.stress=50"]]:
            with self.subTest(options):
                result = self.java(*options, "-cp", classes, "Finalizable", NATIVES)
                self.assertEqual(result.stdout, EXPECTED)
