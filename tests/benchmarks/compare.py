#!/usr/bin/env python3
"""Times reflection, method handles, exceptions, JNI, locks and the like, beside HotSpot.

    tests/benchmarks/compare.py [JAVA-OPTION...] [NAME...]
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import harness  # noqa: E402


def measure(java: Path, arguments: list[str]) -> dict[str, float]:
    options = [argument for argument in arguments if argument.startswith("-")]
    names = [argument for argument in arguments if not argument.startswith("-")]
    result = harness.run(java, "-XX:+UseSerialGC", *options, "-cp",
                         harness.compile_java(HERE / "Operations.java"), "Operations", *names)
    if result.returncode != 0:
        sys.exit(f"{java} failed:\n{result.stdout}{result.stderr}")
    return {name: float(time) for name, time in map(str.split, result.stdout.splitlines())}


def main() -> None:
    petri, hotspot = (measure(java, sys.argv[1:]) for java in (harness.JAVA, harness.HOTSPOT))
    print(f"{'operation':26}{'Petri ns':>12}{'HotSpot ns':>12}{'ratio':>8}")
    for name, time in petri.items():
        print(f"{name:26}{time:12.1f}{hotspot[name]:12.1f}{time / hotspot[name]:8.2f}")


if __name__ == "__main__":
    main()
