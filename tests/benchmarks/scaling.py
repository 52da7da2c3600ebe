#!/usr/bin/env python3
"""Shows how time and memory grow when a program has ten times as much of something.

    tests/benchmarks/scaling.py [JAVA-OPTION...] [KIND...]
"""

import os
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import harness  # noqa: E402

USUAL_COUNTS = {"classes": 20_000, "loaders": 5_000, "threads": 1_000, "interned-strings": 200_000,
                "monitors": 200_000, "weak-references": 500_000, "heap": 1_000_000}


class Cost(NamedTuple):
    seconds: float
    user_seconds: float  # Without the kernel's work, which is mostly clearing new pages.
    megabytes: float


def measure(java: Path, options: list[str], kind: str, count: int) -> Cost:
    classes = harness.compile_java(HERE / "Scaling.java")
    user_seconds = os.times().children_user
    result = harness.run(java, "-Xmx4g", *options, "-cp", classes, "Scaling", kind, str(count))
    if result.returncode != 0:
        sys.exit(f"{java} failed on {count} {kind}:\n{result.stdout}{result.stderr}")
    milliseconds, kilobytes = map(float, result.stdout.split())
    return Cost(milliseconds / 1000, os.times().children_user - user_seconds, kilobytes / 1024)


def main() -> None:
    options = [word for word in sys.argv[1:] if word.startswith("-")] or ["-XX:+UseSerialGC"]
    kinds = [word for word in sys.argv[1:] if not word.startswith("-")] or list(USUAL_COUNTS)
    print("At ten times the usual count, and in brackets the growth from the usual.")
    print(f"{'kind':18}{'count':>10}  {'VM':8}", *(f"{field:>16}" for field in Cost._fields))
    for kind in kinds:
        count = USUAL_COUNTS[kind]
        for name, java in ("Petri", harness.JAVA), ("HotSpot", harness.HOTSPOT):
            usual, large = (measure(java, options, kind, scale * count) for scale in (1, 10))
            print(f"{kind:18}{10 * count:10}  {name:8}",
                  *(f"{after:9.2f} ({after / before:4.1f})" for before, after in zip(usual, large)),
                  flush=True)


if __name__ == "__main__":
    main()
