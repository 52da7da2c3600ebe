"""Both engines and the runtime obey barrier statements that no bundled collector makes."""

import re
from pathlib import Path

import harness

SOURCE = Path(__file__).parent / "Accesses.java"
ENGINES = [["-Xint"],
           ["-XX:compiler.background=false", "-XX:compiler.threshold=10"]]


class BarriersTest(harness.TestCase):
    def run_audited(self, barrier: str, engine: list[str]) -> str:
        return self.java(*engine, f"-XX:vm.plugin-path={harness.BUILD / 'test-plugins'}",
                         "-XX:heap.collector=auditor", f"-XX:auditor.barrier={barrier}",
                         "--add-opens=java.base/java.lang.ref=ALL-UNNAMED",
                         "-cp", harness.compile_java(SOURCE), "Accesses",
                         harness.BUILD / "test-plugins/libaccessors.so").stdout

    def check(self, barrier: str, missed_loads: str = "all") -> None:
        for engine in ENGINES:
            with self.subTest(engine):
                output = self.run_audited(barrier, engine)
                audits = re.findall(r"after (\d+) stores: (\d+) changed", output)
                self.assertEqual(len(audits), 3, output)
                for stores, changed in audits:
                    self.assertGreaterEqual(int(changed), int(stores))
                self.assertEqual(set(re.findall(r"(\d+) missed", output)), {"0"}, output)
                self.assertIn(f"weak reads missed: []\nloads missed: {missed_loads}\n", output)

    def test_card_marking(self) -> None:
        self.check("cards")

    def test_filtered_card_marking(self) -> None:
        self.check("filtered-cards")

    def test_snapshot(self) -> None:
        self.check("snapshot")

    def test_object_logging(self) -> None:
        self.check("logging")

    def test_barriers_on_ranges(self) -> None:
        self.check("ranges")

    def test_a_load_barrier_that_forwards(self) -> None:
        self.check("forwarding", "[]")

    def test_a_load_barrier_that_heals(self) -> None:
        self.check("healing", "[]")

    def test_the_audit_notices_a_missing_barrier(self) -> None:
        self.assertRegex(self.run_audited("none", ["-Xint"]), r"stores: (\d+) changed, \1 missed")
