"""Real programs give their usual output while a debugger stops them at random."""

import itertools
from pathlib import Path

import harness
import workloads

from debuggee import AGENT, Debuggee, find_home

HERE = Path(__file__).parent
COLLECTORS = ["serial", "shenandoah", "g1", "semispace", "lxr", "cms", "handles"]
APPLICATIONS = ["h2", "rhino", "jackson", "xalan", "lucene", "tomcat", "javac", "sunflow"]
PREVIEWS = ["--enable-preview", "--add-opens=java.base/java.lang=ALL-UNNAMED"]


class ProddingTest(harness.TestCase):
    def prod(self, home, seed, *arguments):
        program = Debuggee(self, home / "bin/java", *arguments)
        classes = harness.compile_java(HERE / "Prodder.java", options=["--release", "17"])
        prodder = self.command(home / "bin/java", "-cp", classes, "Prodder", program.port,
                               str(seed), status=None)
        output = program.finish()
        self.assertEqual(prodder.returncode, 0, prodder.stderr)
        self.assertIn("StepEvent", prodder.stdout)
        return output

    def prod_applications(self, names):
        known = {each.name.split()[1]: each for each in workloads.read()}
        for seed, (name, collector) in enumerate(zip(names, itertools.cycle(COLLECTORS))):
            with self.subTest(name, collector=collector, seed=seed):
                output = self.prod(harness.BUILD / "jdk", seed, AGENT, "-Xmx128m",
                                   f"-XX:heap.collector={collector}", *known[name].command[:-1],
                                   "5" if harness.SOAK else "1")
                self.assertIn(known[name].checksum, output)

    def prod_virtual_threads(self, version, name, *arguments):
        home = find_home(self, version)
        stock = (home / "release").resolve().parent
        self.command(stock / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-g", "--enable-preview",
                     f"--release={version}", "-d", ".", HERE.parent / f"jdks/{name}.java")
        program = [*PREVIEWS, name, *arguments]
        self.assertEqual(self.prod(home, version, AGENT + ",includevirtualthreads=y", *program),
                         self.command(home / "bin/java", *program).stdout)

    def test_an_application(self):
        self.prod_applications(APPLICATIONS[:1])

    @harness.soak_only
    def test_applications_under_each_collector(self):
        self.prod_applications(APPLICATIONS * 3)

    @harness.soak_only
    def test_virtual_threads_on_21(self):
        self.prod_virtual_threads(21, "VirtualThreads", "500")

    @harness.soak_only
    def test_virtual_threads_on_25(self):
        self.prod_virtual_threads(25, "VirtualThreads", "500")
        self.prod_virtual_threads(25, "Monitors", "1000")
