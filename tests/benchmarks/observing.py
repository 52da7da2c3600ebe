#!/usr/bin/env python3
"""Times heap dumps, graphs, traces, logs and reports, beside HotSpot where it has the same."""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Optional

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import harness  # noqa: E402

RUNS = 3
WORKLOADS = harness.BUILD / "lib/petri/workloads-8.jar"
HEAP = ["-XX:+UseSerialGC", "-Xms2g", "-Xmx2g"]

# Petri's options, and HotSpot's.
OBSERVERS: dict[str, tuple[list[str], list[str]]] = {
    "alone": ([], []),
    "with a GC log": (["-Xlog:gc*:file=gc.log"], ["-Xlog:gc*:file=gc.log"]),
    "with a loader trace": (["-XX:loader-trace.file=trace.txt"],
                            ["-Xlog:class+load:file=trace.txt"]),
}

Measure = Callable[[], float]


def run(folder: Path, *command: harness.Argument) -> str:
    result = harness.run(*command, cwd=folder)
    if result.returncode != 0:
        sys.exit(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def timing(folder: Path, *command: harness.Argument) -> Measure:
    def measure() -> float:
        start = time.monotonic()
        run(folder, *command)
        return 1000 * (time.monotonic() - start)

    return measure


def dumping(folder: Path, java: Path, count: int) -> Measure:
    def measure() -> float:
        (folder / "heap.hprof").unlink(missing_ok=True)
        return float(run(folder, java, *HEAP, "-cp", harness.compile_java(HERE / "Dumping.java"),
                         "Dumping", str(count), "heap.hprof"))

    return measure


def show(name: str, petri: Measure, hotspot: Optional[Measure] = None) -> None:
    """Petri runs last, so the files left behind are its own."""
    samples = [(hotspot() if hotspot else 0, petri()) for _ in range(RUNS)]
    theirs = statistics.median(sample[0] for sample in samples)
    ours = statistics.median(sample[1] for sample in samples)
    beside = f"{theirs:12.0f}{ours / theirs:8.2f}" if hotspot else ""
    print(f"{name:44}{ours:10.0f}{beside}", flush=True)


def time_heaps(folder: Path) -> None:
    for count in 100_000, 20_000_000:
        show(f"dump of {count:,} objects", dumping(folder, harness.JAVA, count),
             dumping(folder, harness.HOTSPOT, count))
        for view in "objects", "classes", "dominators", "path-to-root":
            show(f"  its {view} graph", timing(folder, harness.PETRI, "graph", "heap.hprof",
                                               f"graph.view={view}"))


def time_observers(folder: Path) -> None:
    for program in ["startup.Hello"], ["apps.Javac", "default", "3"]:
        arguments = ["-XX:+UseSerialGC", "-Xms56m", "-Xmx56m", "-cp", str(WORKLOADS), *program]
        for name, (ours, theirs) in OBSERVERS.items():
            show(f"{program[0]} {name}", timing(folder, harness.JAVA, *ours, *arguments),
                 timing(folder, harness.HOTSPOT, *theirs, *arguments))
        show(f"{program[0]} with a graph at exit",
             timing(folder, harness.JAVA, "-XX:graph.file=heap.svg", *arguments))


def time_reports(folder: Path) -> None:
    for seeds in 2, 200:
        (folder / "study.ini").write_text(
            f"[experiment]\nruns = 5\n[vary]\nworkload = hello\nvm.seed = 1..{seeds}\n")
        run(folder, harness.PETRI, "experiment", "study.ini", "--out", f"results-{seeds}")
        show(f"report on {5 * seeds:,} runs",
             timing(folder, harness.PETRI, "report", f"results-{seeds}"))


def main() -> None:
    print(f"{'job':44}{'Petri ms':>10}{'HotSpot ms':>12}{'ratio':>8}")
    with tempfile.TemporaryDirectory(prefix="petri-benchmark-") as folder:
        for part in time_heaps, time_observers, time_reports:
            part(Path(folder))


if __name__ == "__main__":
    main()
