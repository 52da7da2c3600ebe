"""Races in resolution, dead locals and stack overflow, alone and beneath the compiler."""

from pathlib import Path

import harness

SOURCE = Path(__file__).parent / "Corners.java"


class CornersTest(harness.TestCase):
    def check(self, *options: str) -> None:
        result = self.java(*options, "-cp", harness.compile_java(SOURCE), "Corners")
        self.assertEqual(result.stdout, "done\n")

    def test_interpreter(self) -> None:
        self.check("-Xint")

    def test_through_a_handle_table(self) -> None:
        self.check("-Xint", "-XX:heap.collector=handles")

    def test_deterministic_run(self) -> None:
        self.check("-XX:vm.deterministic=true")

    def test_beneath_the_compiler(self) -> None:
        self.check("-XX:compiler.threshold=10")

    def test_with_deoptimisation(self) -> None:
        self.check("-XX:compiler.threshold=10", "-XX:compiler.background=false",
                   "-XX:compiler.stress=100")

    def test_a_thread_may_be_stopped_at_any_poll(self) -> None:
        classes = harness.compile_java(SOURCE.with_name("StoppedAnywhere.java"))
        result = self.java("-Xint", "-Xmx16m", "-XX:vm.deterministic=true", "-XX:heap.verify=true",
                           "-cp", classes, "StoppedAnywhere")
        self.assertEqual(result.stdout, "intact\n")
