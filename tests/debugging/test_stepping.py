"""An agent steps through random programs, changes them and ends their frames. It must see on Petri,
interpreted or compiled, just what it sees on HotSpot."""

import sys
from pathlib import Path

import harness

DIFFERENTIAL = Path(__file__).parents[1] / "differential"
sys.path.insert(0, str(DIFFERENTIAL))
import generator  # noqa: E402

AGENT = f"-agentpath:{harness.BUILD}/test-plugins/libstepper.so"
WAYS_TO_RUN = [["-Xint"], ["-XX:compiler.background=false", "-XX:compiler.threshold=20"],
               ["-XX:compiler.background=false", "-XX:compiler.threshold=5",
                "-XX:heap.collector=shenandoah", "-Xmx16m"]]


class SteppingTest(harness.TestCase):
    def compare(self, seeds):
        sources = [self.write(f"P{seed}.java", generator.generate(seed)) for seed in seeds]
        classes = harness.compile_java(DIFFERENTIAL / "RunPrograms.java", *sources)
        program = [AGENT, "-cp", classes, "RunPrograms", str(seeds.start), str(seeds.stop)]
        expected = self.command(harness.HOTSPOT, "-Xint", *program).stdout.splitlines()
        self.assertLessEqual({"frame", "step", "exit", "pop", "throw", "catch", "read"},
                             {line.split()[0] for line in expected})
        for options in WAYS_TO_RUN:
            with self.subTest(options):
                seen = self.java("-Xmn1m", *options, *program).stdout.splitlines()
                for number, (line, wanted) in enumerate(zip(seen, expected)):
                    self.assertEqual(line, wanted, seen[max(number - 5, 0):number])
                self.assertEqual(len(seen), len(expected))

    def test_programs(self):
        self.compare(range(10))

    @harness.soak_only
    def test_many_programs(self):
        for start in range(10, 410, 50):
            self.compare(range(start, start + 50))
