"""Reflection, method handles, stack walking and null messages, held against HotSpot."""

from pathlib import Path

import harness

HERE = Path(__file__).parent


class ReflectionTest(harness.TestCase):
    maxDiff = None

    def check(self, javac_options, *options):
        classes = harness.compile_java(HERE / "Corners.java", options=javac_options)
        self.assertEqual(self.java(*options, "-cp", classes, "Corners").stdout,
                         self.command(harness.HOTSPOT, "-cp", classes, "Corners").stdout)

    @harness.only_on_17
    def test_with_debugging_information_and_the_librarys_assertions(self):
        self.check(["-parameters"], "-esa")

    @harness.only_on_17
    def test_while_objects_keep_moving(self):
        self.check(["-g:source,lines"], "-XX:heap.collector=semispace", "-XX:heap.stress=64k")

    def test_constants_and_call_sites(self):
        asm = harness.JARS / "asm.jar"
        path = harness.class_path(asm, harness.compile_java(HERE / "Constants.java",
                                                            options=["-cp", asm]))
        self.assertEqual(self.java("-cp", path, "Constants").stdout,
                         self.command(harness.HOTSPOT, "-cp", path, "Constants").stdout)
