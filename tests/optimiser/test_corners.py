"""Cases in which an optimisation must hold back."""

import re
from pathlib import Path

import harness

COMPILER = ["-XX:vm.engine=compiler", "-XX:compiler.background=false", "-XX:compiler.check=true",
            "-XX:compiler.threshold=100"]


class CornersTest(harness.TestCase):
    def program(self, case: str) -> list[harness.Argument]:
        return ["-cp", harness.compile_java(Path(__file__).parent / "Corners.java"), "Corners",
                case]

    def run_case(self, case: str, methods: str, *options: str) -> str:
        return self.java(*COMPILER, f"-XX:compiler.only=Corners::{methods}", *options,
                         *self.program(case)).stdout

    def test_a_primitive_type_is_no_object(self) -> None:
        self.assertEqual(self.run_case("primitives", "*"),
                         self.command(harness.HOTSPOT, *self.program("primitives")).stdout)

    def test_small_arrays_of_arrays_are_as_the_runtime_makes_them(self) -> None:
        self.assertEqual(self.run_case("rows", "rows", "-Xmn256k", "-Xmx8m"),
                         self.command(harness.HOTSPOT, *self.program("rows")).stdout)

    def test_a_load_stays_behind_a_test_of_what_the_length_is_made_from(self) -> None:
        self.run_case("hoisting", "farElement", "-XX:compiler.graph=Corners::farElement")
        graph = min(self.folder.glob("*farElement.dot")).read_text()
        self.assertIn("load.I", graph)
        self.assertNotIn("load.I", re.findall(r'label="B0:.*', graph)[0])

    def test_a_load_stays_behind_a_test_of_the_array_that_held_its_object(self) -> None:
        self.run_case("hoisting", "throughArray", "-XX:compiler.graph=Corners::throughArray")
        graph = max(self.folder.glob("*throughArray.dot")).read_text()
        self.assertIn(".last", graph)
        self.assertNotIn(".last", re.findall(r'label="B0:.*', graph)[0])

    def run_program(self, name: str, *options: str) -> str:
        asm = harness.JARS / "asm.jar"
        classes = harness.compile_java(Path(__file__).parent / f"{name}.java",
                                       options=["-cp", asm, *options])
        return self.java(*COMPILER, *options, "-cp", harness.class_path(classes, asm), name).stdout

    def test_a_final_static_that_is_set_again_is_no_constant(self) -> None:
        self.assertEqual(self.run_program("ReassignedFinal"), "5000\n")

    @harness.only_on_17  # tests/jdks/Foreign.java does the same on later ones
    def test_a_loop_notices_that_its_segment_was_closed(self) -> None:
        self.assertEqual(self.run_program("ClosedSegment", "--add-modules=jdk.incubator.foreign"),
                         "closed\n" * 3)

    def test_kept_locks_exclude_and_reach_other_threads(self) -> None:
        classes = harness.compile_java(Path(__file__).parent / "KeptLocks.java")
        for collector in ("serial", "g1", "handles"):
            result = self.java(*COMPILER, f"-XX:heap.collector={collector}", "-cp", classes,
                               "KeptLocks")
            self.assertEqual(result.stdout, f"{2 * 40 * 40_000}\n")

    def test_a_load_stays_behind_a_test_of_constants(self) -> None:
        self.run_case("hoisting", "largeBoxes", "-XX:compiler.disable=conditions")

    def test_an_unrolled_loop_that_never_ends_polls(self) -> None:
        self.run_case("endless", "add", "-XX:compiler.disable=range-checks")
