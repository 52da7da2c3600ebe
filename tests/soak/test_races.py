"""Every collector on both engines, under checks, stress and many schedules.

An ordinary run takes a seeded sample of each list of cases; `./run soak` takes them all.
"""

import itertools
import random
from pathlib import Path

import harness
import scenarios

HERE = Path(__file__).parent
COLLECTORS = ["serial", "parnew", "parallel", "cms", "g1", "shenandoah", "lxr", "immix",
              "semispace", "mark-sweep", "mark-compact", "handles"]
# Most scenarios end before the compiler would start by itself.
ENGINES = ["-XX:vm.engine=interpreter", "-XX:compiler.threshold=20"]
SETUPS = [[f"-XX:heap.collector={collector}", engine, "-XX:heap.verify=true"]
          for collector, engine in itertools.product(COLLECTORS, ENGINES)]


def find_scenarios(*groups):
    return [each for each in scenarios.find(*groups) if not each.chooses_collector]


def sample(cases, count):
    return cases if harness.SOAK else random.Random(1).sample(cases, count)


class RacesTest(harness.TestCase):
    def check(self, cases):
        scenarios.compile_all([scenario for scenario, _ in cases])
        for scenario, options in cases:
            with self.subTest(scenario=scenario.name, options=options):
                self.assertFalse(scenario.check(*options))

    def spread(self, variants):
        """Gives each variant a scenario of threads or objects, and the next setup."""
        chosen = find_scenarios("threads", "objects")
        dice = random.Random(2)
        return [(dice.choice(chosen), [*setup, *variant])
                for setup, variant in zip(itertools.cycle(SETUPS), variants)]

    def test_scenarios_keep_the_heap_sound(self):
        """HeapSpace wants over half of the heap, which two halves cannot give."""
        cases = [(scenario, setup)
                 for scenario, setup in itertools.product(find_scenarios(), SETUPS)
                 if scenario.name != "exhaustion/HeapSpace" or "semispace" not in setup[0]]
        self.check(sample(cases, 20))

    def test_the_compilers_setups_compile(self):
        scenario = find_scenarios("threads")[0]
        result = self.java(*SETUPS[1], "-Xbatch", "-XX:compiler.print=true", "-cp",
                           *scenarios.compile_all([scenario]), scenario.source.stem)
        self.assertRegex(result.stdout, r"java\.lang\.String::\w+")

    def test_frequent_collections(self):
        self.check(sample(self.spread([["-XX:heap.stress=1m"]] * 100), 5))

    def test_many_schedules(self):
        seeds = [["-XX:vm.deterministic=true", f"-XX:vm.seed={seed}"] for seed in range(1, 201)]
        self.check(sample(self.spread(seeds), 10))

    def test_few_and_many_collector_threads(self):
        cases = [(scenario, [f"-XX:heap.collector={collector}", f"-XX:heap.workers={count}",
                             "-XX:heap.verify=true"])
                 for scenario in find_scenarios("generations", "objects")
                 for collector in ("parnew", "parallel", "cms", "g1", "shenandoah", "lxr", "immix")
                 for count in (1, 2, 16)]
        self.check(sample(cases, 8))

    def test_two_thousand_threads(self):
        classes = harness.compile_java(HERE / "ManyThreads.java")
        for collector in sample(COLLECTORS, 2):
            with self.subTest(collector):
                result = self.java(f"-XX:heap.collector={collector}", "-Xmx32m", "-cp", classes,
                                   "ManyThreads", "2000")
                self.assertEqual(result.stdout, "2000 intact\n")

    def test_every_service_at_once(self):
        classes = harness.compile_java(HERE / "Medley.java")
        variants = [[], ["-XX:compiler.threshold=5", "-XX:compiler.stress=300"],
                    ["-XX:heap.workers=8", "-XX:heap.verify=true"]]
        cases = list(enumerate(itertools.product(COLLECTORS, variants)))
        for seed, (collector, options) in sample(cases, 3):
            with self.subTest(collector=collector, options=options):
                result = self.java(f"-XX:heap.collector={collector}", "-Xmx48m", *options, "-cp",
                                   classes, "Medley", str(seed), "3000" if harness.SOAK else "300")
                self.assertEqual(result.stdout, "intact\n")
