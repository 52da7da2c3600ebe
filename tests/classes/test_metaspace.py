"""Class metadata is counted much as HotSpot counts it."""

from pathlib import Path

import harness

SOURCE = Path(__file__).parent / "MetaspaceUse.java"


class MetaspaceTest(harness.TestCase):
    def test_javac_runs_in_what_hotspot_uses(self):
        program = ["-cp", harness.compile_java(SOURCE), "MetaspaceUse", "-d", ".", SOURCE]
        theirs = int(self.command(harness.HOTSPOT, *program).stdout)
        ours = int(self.java(f"-XX:MaxMetaspaceSize={theirs}", *program).stdout)
        self.assertGreater(ours, theirs / 2)
