"""Fuzzes the HPROF reader and the views."""

import fuzzing
import harness

TESTS = harness.ROOT / "tests/graphs"
GRAPH = harness.ROOT / "plugins/observers/graph"


@harness.soak_only
class DumpFuzzingTest(harness.TestCase):
    def test_no_dump_breaks_the_reader(self):
        sources = [TESTS / "fuzz-dump.c", TESTS / "sample-dump.c"]
        for helper in ("heap-map", "live-heap", "loader-names", "picture"):
            sources += harness.ROOT.glob(f"plugins/support/{helper}/*.c")
        for pattern in ("sources/dump*.c", "model/*.c", "views/*.c", "drawing/*.c"):
            sources += GRAPH.glob(pattern)
        self.assertEqual(fuzzing.fuzz("dump", sources, [], ["libgvc", "zlib"], ["-I", GRAPH]), "")
