"""Long runs near the smallest heap, and a very large heap. PETRI_SOAK_SECONDS shortens them."""

import contextlib
import os
import re
import statistics
import subprocess
import time
from pathlib import Path

import harness

HERE = Path(__file__).parent
SECONDS = int(os.environ.get("PETRI_SOAK_SECONDS", "600"))
WORKLOADS = harness.BUILD / "lib/petri/workloads-17.jar"
CONCURRENT = ["cms", "g1", "shenandoah", "lxr"]
PROGRAMS = {
    "tomcat": ("22m", [WORKLOADS, harness.JARS / "tomcat10-embed-core.jar",
                       harness.JARS / "jakarta-annotation-api.jar"], "apps.TomcatShop"),
    "h2": ("22m", [WORKLOADS, harness.JARS / "h2.jar"], "apps.H2Bank"),
    "unloading": ("12m", [], "UnloadingLoop"),
}


def read_resident_kilobytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


@harness.soak_only
class EnduranceTest(harness.TestCase):
    def start(self, stack, name, collector):
        heap, path, main = PROGRAMS[name]
        output = stack.enter_context(open(self.folder / f"{name}-{collector}", "w"))
        process = stack.enter_context(subprocess.Popen(
            [harness.JAVA, f"-XX:heap.collector={collector}", f"-XX:heap.size={heap}", "-cp",
             harness.class_path(harness.compile_java(HERE / "UnloadingLoop.java"), *path), main,
             "default", "1000000000"],
            cwd=self.folder, env=harness.ENVIRONMENT, stdout=output, stderr=output))
        stack.callback(process.kill)
        return process

    def test_memory_stays_flat(self):
        """All run at once. A workload fails by itself when a checksum differs from the first."""
        with contextlib.ExitStack() as stack:
            processes = {f"{name}-{collector}": self.start(stack, name, collector)
                         for name in PROGRAMS for collector in CONCURRENT}
            samples = {name: [] for name in processes}
            for _ in range(100):
                time.sleep(SECONDS / 100)
                for name, process in processes.items():
                    self.assertIsNone(process.poll(), f"{name}: {self.read(name)[-3000:]}")
                    samples[name].append(read_resident_kilobytes(process))
        for name, sizes in samples.items():
            with self.subTest(name):
                self.assertGreater(self.read(name).count("iteration"), 3)
                self.assertLess(statistics.median(sizes[80:]),
                                1.1 * statistics.median(sizes[30:50]))

    def check_in_sixteen_gigabytes(self, source, *arguments):
        for collector in "serial", "parallel", *CONCURRENT:
            with self.subTest(collector):
                result = self.java(f"-XX:heap.collector={collector}", "-Xms16g", "-Xmx16g", "-cp",
                                   harness.compile_java(source), source.stem, *arguments)
                self.assertEqual(result.stdout, "intact\n")

    def test_sixteen_gigabytes_of_small_objects(self):
        self.check_in_sixteen_gigabytes(HERE.parent / "concurrent/Surge.java", "9000", "5000")

    def test_arrays_of_over_four_gigabytes(self):
        self.check_in_sixteen_gigabytes(HERE / "Giants.java")
