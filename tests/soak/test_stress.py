"""Long runs that look for races: every collector and engine, many schedules, and extremes."""

import itertools
import json
from pathlib import Path

import harness
import scenarios

ENGINES = ["interpreter", "compiler"]
SEEDS = 200
MINUTES = 10
SERVERS = {"h2": "24m", "tomcat": "28m"}


@harness.soak_only
class StressTest(harness.TestCase):
    def combinations(self):
        plugins = json.loads(self.petri("plugins", "--json").stdout)
        return [[f"-XX:heap.collector={plugin['name']}", f"-XX:vm.engine={engine}",
                 "-XX:heap.verify=true"]
                for plugin in plugins for engine in ENGINES
                if plugin["kind"] == "collector" and plugin["name"] != "none"]

    def check(self, scenario, *options):
        with self.subTest(scenario=scenario.name, options=" ".join(options)):
            self.assertEqual(scenario.check(*options), "")

    def test_every_collector_and_engine_runs_the_scenarios(self):
        for options, scenario in itertools.product(self.combinations(), scenarios.find()):
            if not scenario.chooses_collector:
                self.check(scenario, *options)

    def test_many_schedules_under_frequent_collection(self):
        cases = zip(range(1, SEEDS + 1), itertools.cycle(self.combinations()),
                    itertools.cycle(scenarios.find("threads", "objects")))
        for seed, options, scenario in cases:
            if not scenario.chooses_collector:
                self.check(scenario, *options, "-XX:vm.deterministic=true", f"-XX:vm.seed={seed}",
                           "-XX:heap.stress=4m")

    def test_few_and_many_collector_threads_and_a_huge_heap(self):
        self.write("e.ini", "[experiment]\nruns = 1\n[vary]\nworkload = splay, pipeline\n"
                   "heap.collector = parnew, parallel, cms, g1\nheap.workers = 1, 2, 16\n"
                   "heap.size = 128m, 16g")
        self.petri("experiment", "e.ini")
        self.assertEqual(self.read("results/e/runs.csv").count(",ok,"), 48)

    def test_two_thousand_threads(self):
        classes = harness.compile_java(Path(__file__).with_name("Crowd.java"))
        for options in self.combinations():
            with self.subTest(options):
                self.assertEqual(self.java(*options, "-Xmx128m", "-cp", classes, "Crowd").stdout,
                                 "2000 threads agree\n")

    def test_servers_near_their_minimum_heap_do_not_grow(self):
        for (workload, size), collector in itertools.product(SERVERS.items(), ["cms", "g1"]):
            with self.subTest(workload=workload, collector=collector):
                _, milliseconds = self.serve(workload, collector, size, 20)
                iterations = int(20 * MINUTES * 60_000 / milliseconds)
                early, _ = self.serve(workload, collector, size, iterations // 5)
                late, _ = self.serve(workload, collector, size, iterations)
                self.assertLess(late, early * 1.15)

    def serve(self, workload, collector, size, iterations):
        """Returns the peak resident size and the time of a run that has the right checksums."""
        self.write("e.ini", f"[experiment]\nruns = 1\ntimeout = 1h\n[vary]\nworkload = {workload}\n"
                   f"[heap]\ncollector = {collector}\nsize = {size}\n"
                   f"[workload {workload}]\narguments = default {iterations}")
        folder = f"{workload}-{collector}-{iterations}"
        group, = json.loads(self.petri("experiment", "e.ini", "--json", "--out", folder).stdout)
        self.assertEqual(group["runs"], {"ok": 1})
        return group["resident_bytes"]["mean"], group["wall_ms"]["mean"]
