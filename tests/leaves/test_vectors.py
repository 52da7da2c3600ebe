"""Nothing leaves the AVX registers in the state that slows later floating-point code."""

from pathlib import Path

import harness

PROBE = harness.BUILD / "test-plugins/libvectorprobe.so"


class VectorTest(harness.TestCase):
    def test_the_upper_halves_are_clear_after_every_routine(self):
        classes = harness.compile_java(Path(__file__).with_name("Vectors.java"))
        for options in [["-Xint"], ["-XX:compiler.background=false", "-XX:compiler.threshold=20"]]:
            with self.subTest(options):
                printed = self.java(*options, "-cp", classes, "Vectors", PROBE).stdout
                if printed == "cannot tell\n":
                    self.skipTest("this processor does not report which registers are in use")
                self.assertEqual(printed, "[]\n")
