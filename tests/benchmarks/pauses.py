#!/usr/bin/env python3
"""Shows whether a concurrent collector's pauses grow with what the program holds.

    tests/benchmarks/pauses.py [JAVA-OPTION...] [KIND...]
    tests/benchmarks/pauses.py -XX:+UseG1GC -Xmn32m -Dyoung=true megabytes    # young pauses
"""

import re
import statistics
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import harness  # noqa: E402

COUNTS = {"frames": (100, 1_000_000), "threads": (10, 2_000), "weak-references": (100, 1_000_000),
          "interned-strings": (100, 1_000_000), "monitors": (100, 200_000), "classes": (10, 5_000),
          "megabytes": (100, 8_000)}


def measure(options: list[str], kind: str, count: int) -> float:
    """In milliseconds: the median of the young pauses, or of each System.gc()'s longest pause."""
    heap = 1000 + (count * 5 // 4 if kind == "megabytes" else 0)
    result = harness.run(harness.JAVA, f"-Xms{heap}m", f"-Xmx{heap}m", "-Xlog:gc", *options, "-cp",
                         harness.compile_java(HERE / "Holding.java"), "Holding", kind, str(count))
    if result.returncode != 0:
        sys.exit(f"failed on {count} {kind}:\n{result.stdout}{result.stderr}")
    rounds = [[float(pause) for pause in re.findall(r"Pause .* ([\d.]+)ms", log)]
              for log in re.findall(r"(?s)collecting\n(.*?)collected\n", result.stdout)]
    is_young = "-Dyoung=true" in options
    return statistics.median(sum(rounds, []) if is_young else [max(each) for each in rounds])


def main() -> None:
    options = [word for word in sys.argv[1:] if word.startswith("-")] or ["-XX:+UseShenandoahGC"]
    print(f"{'kind':18}", f"{'count':>10}{'pause ms':>10}" * 2)
    for kind in [word for word in sys.argv[1:] if not word.startswith("-")] or list(COUNTS):
        print(f"{kind:18}",
              "".join(f"{count:10}{measure(options, kind, count):10.3f}" for count in COUNTS[kind]),
              flush=True)


if __name__ == "__main__":
    main()
