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

    def test_a_load_stays_behind_a_test_of_what_the_length_is_made_from(self) -> None:
        self.run_case("hoisting", "farElement", "-XX:compiler.graph=Corners::farElement")
        graph = min(self.folder.glob("*farElement.dot")).read_text()
        self.assertIn("load.I", graph)
        self.assertNotIn("load.I", re.findall(r'label="B0:.*', graph)[0])

    def test_a_load_stays_behind_a_test_of_constants(self) -> None:
        self.run_case("hoisting", "largeBoxes", "-XX:compiler.disable=conditions")

    def test_an_unrolled_loop_that_never_ends_polls(self) -> None:
        self.run_case("endless", "add", "-XX:compiler.disable=range-checks")
