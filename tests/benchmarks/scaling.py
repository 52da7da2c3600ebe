#!/usr/bin/env python3
"""Shows how time and memory grow when a program has ten times as much of something.

    tests/benchmarks/scaling.py [JAVA-OPTION...] [KIND...]
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import harness  # noqa: E402

USUAL_COUNTS = {"classes": 20_000, "loaders": 5_000, "threads": 1_000, "interned-strings": 200_000,
                "monitors": 200_000, "weak-references": 500_000, "heap": 1_000_000}


def measure(java: Path, options: list[str], kind: str, count: int) -> tuple[float, float]:
    """Returns milliseconds and megabytes."""
    result = harness.run(java, "-Xmx4g", *options, "-cp",
                         harness.compile_java(HERE / "Scaling.java"), "Scaling", kind, str(count))
    if result.returncode != 0:
        sys.exit(f"{java} failed on {count} {kind}:\n{result.stdout}{result.stderr}")
    milliseconds, kilobytes = map(float, result.stdout.split())
    return milliseconds, kilobytes / 1024


def main() -> None:
    options = [word for word in sys.argv[1:] if word.startswith("-")] or ["-XX:+UseSerialGC"]
    kinds = [word for word in sys.argv[1:] if not word.startswith("-")] or list(USUAL_COUNTS)
    print(f"{'kind':18}{'count':>10}{'ms':>8}{'growth':>8}{'MB':>8}{'growth':>8}"
          f"{'HotSpot ms':>12}{'HotSpot MB':>12}")
    for kind in kinds:
        count = 10 * USUAL_COUNTS[kind]
        usual_time, usual_memory = measure(harness.JAVA, options, kind, USUAL_COUNTS[kind])
        time, memory = measure(harness.JAVA, options, kind, count)
        peer_time, peer_memory = measure(harness.HOTSPOT, options, kind, count)
        print(f"{kind:18}{count:10}{time:8.0f}{time / usual_time:8.1f}{memory:8.0f}"
              f"{memory / usual_memory:8.1f}{peer_time:12.0f}{peer_memory:12.0f}", flush=True)


if __name__ == "__main__":
    main()
