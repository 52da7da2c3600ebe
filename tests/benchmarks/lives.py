#!/usr/bin/env python3
"""Prints what demographics and the object trace cost: user CPU time over that of a plain run.

    tests/benchmarks/lives.py [small|default] [WORKLOAD...]
"""

import configparser
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUNS = 3
OBSERVERS = ["demographics.file=objects.csv", "object-trace.file=/dev/null"]


def measure(workload: configparser.SectionProxy, size: str, *settings: str) -> float:
    path = f"{ROOT}/build/lib/petri/{workload['class-path']}:{workload.get('libraries', '')}"
    command = [str(ROOT / "build/jdk/bin/java"), "-Xmx256m", *(f"-XX:{each}" for each in settings),
               "-cp", path, workload["main"], size]
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(RUNS):
            before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            times.append(resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before)
    return statistics.median(times)


def main(size: str = "small", *names: str) -> None:
    workloads = configparser.ConfigParser(interpolation=None)
    workloads.read(ROOT / "experiments/workloads/workloads.ini")
    print("| Workload | Plain, s | Demographics | Object trace |\n|---|---|---|---|")
    for name in names or ["javac", "h2", "xalan", "lru", "trees"]:
        workload = workloads[f"workload {name}"]
        plain = measure(workload, size)
        ratios = " | ".join(f"{measure(workload, size, each) / plain:.1f}" for each in OBSERVERS)
        print(f"| `{name}` | {plain:.2f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
