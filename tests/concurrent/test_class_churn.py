"""The concurrent collectors unload classes in their cycles."""

from pathlib import Path

import harness

HERE = Path(__file__).parent


class ClassChurnTest(harness.TestCase):
    def test_classes_are_unloaded_without_a_full_collection(self):
        for collector in ["g1", "cms", "shenandoah", "lxr"]:
            with self.subTest(collector):
                result = self.java(
                    f"-XX:heap.collector={collector}", "-XX:vm.deterministic=true", "-Xms256m",
                    "-XX:MetaspaceSize=6m", "-XX:heap.verify=true", "-Xlog:gc:file=gc.log",
                    "-cp", harness.compile_java(HERE / "ClassChurn.java"), "ClassChurn")
                self.assertLess(int(result.stdout), 16_000)
                self.assertIn("Metadata GC Threshold", self.read("gc.log"))
                self.assertNotIn("Pause Full", self.read("gc.log"))
