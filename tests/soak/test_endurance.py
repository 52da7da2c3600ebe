"""Long runs near the smallest heap, and a very large heap. PETRI_SOAK_SECONDS shortens them."""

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


def read_resident_kilobytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


@harness.soak_only
class EnduranceTest(harness.TestCase):
    def endure(self, heap, path, main):
        """A workload fails by itself when an iteration's checksum differs from the first."""
        for collector in "cms", "g1":
            command = [harness.JAVA, f"-XX:heap.collector={collector}", f"-XX:heap.size={heap}",
                       "-cp", harness.class_path(*path), main, "default", "1000000000"]
            with self.subTest(collector), open(self.folder / "output", "w") as output, \
                    subprocess.Popen(command, cwd=self.folder, env=harness.ENVIRONMENT,
                                     stdout=output, stderr=output) as process:
                try:
                    self.watch(process)
                finally:
                    process.kill()

    def watch(self, process):
        samples = []
        for _ in range(100):
            time.sleep(SECONDS / 100)
            self.assertIsNone(process.poll(), self.read("output")[-3000:])
            samples.append(read_resident_kilobytes(process))
        self.assertGreater(self.read("output").count("iteration"), 3)
        self.assertLess(statistics.median(samples[80:]), 1.1 * statistics.median(samples[30:50]))

    def test_tomcat(self):
        jars = ["tomcat10-embed-core.jar", "jakarta-annotation-api.jar"]
        self.endure("22m", [WORKLOADS, *(harness.JARS / jar for jar in jars)], "apps.TomcatShop")

    def test_h2(self):
        self.endure("22m", [WORKLOADS, harness.JARS / "h2.jar"], "apps.H2Bank")

    def test_class_unloading(self):
        self.endure("12m", [harness.compile_java(HERE / "UnloadingLoop.java")], "UnloadingLoop")

    def test_sixteen_gigabytes(self):
        classes = harness.compile_java(HERE.parent / "concurrent/Surge.java")
        for collector in "serial", "parallel", "cms", "g1":
            with self.subTest(collector):
                result = self.java(f"-XX:heap.collector={collector}", "-Xms16g", "-Xmx16g", "-cp",
                                   classes, "Surge", "9000", "5000")
                self.assertEqual(result.stdout, "intact\n")
