"""Fuzzes the HPROF reader and the views, under the address and undefined-behaviour sanitisers."""

import os
from pathlib import Path

import harness

HERE = Path(__file__).parent
GRAPH = harness.ROOT / "plugins/observers/graph"
SECONDS = os.environ.get("PETRI_FUZZ_SECONDS", "300")


class FuzzingTest(harness.TestCase):
    @harness.soak_only
    def test_no_dump_breaks_the_reader(self):
        sources = [HERE / "fuzz-dump.c", HERE / "sample-dump.c", *GRAPH.glob("sources/dump*.c")]
        sources += [file for part in ("model", "views", "drawing") for file in GRAPH.glob(part + "/*.c")]
        sources += harness.ROOT.glob("plugins/picture/*.c")
        folders = [GRAPH, harness.ROOT / "core/include", harness.ROOT / "plugins/include"]
        libraries = self.command("pkg-config", "--cflags", "--libs", "glib-2.0", "libgvc")
        self.command("clang", "-g", "-O1", "-D_GNU_SOURCE", "-fsanitize=fuzzer,address,undefined",
                     "-fno-sanitize-recover=all", *(f"-I{folder}" for folder in folders), *sources,
                     *libraries.stdout.split(), "-o", "fuzzer")
        self.command("./fuzzer", f"-max_total_time={SECONDS}", "-timeout=10", "-detect_leaks=0",
                     f"-artifact_prefix={harness.BUILD}/tests/",
                     env={"G_DEBUG": "fatal-criticals", "ASAN_OPTIONS": "detect_leaks=0"})
