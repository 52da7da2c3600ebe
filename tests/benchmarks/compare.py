#!/usr/bin/env python3
"""Times single operations beside the HotSpot of the same JDK.

    tests/benchmarks/compare.py [--jdk VERSION] [--set NAME] [JAVA-OPTION...] [PATTERN...]

The sets are `operations` (reflection, method handles, exceptions, JNI, locks and the like),
`intrinsics` (the methods that HotSpot replaces), `newer` (foreign calls and other methods of 25),
`compiled` (small programs, for the optimiser), `switching` (virtual threads) and `parked` (what a
million of those cost). Figures are in nanoseconds unless their names say otherwise.
A PATTERN is a regular expression for names. -Dbatch.ms=2 makes a run shorter.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import harness  # noqa: E402

SETS = ["operations", "intrinsics", "newer", "compiled", "switching", "parked"]

# With a large eden, the first operation that allocates would pay for touching its pages.
HEAP = ["-XX:+UseSerialGC", "-Xmn16m"]


def run(*command: harness.Argument) -> str:
    result = harness.run(*command, timeout=3600)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def measure(home: Path, classes: str, main_class: str, arguments: list[str]) -> dict[str, float]:
    options = [argument for argument in arguments if argument.startswith("-")]
    patterns = [argument for argument in arguments if not argument.startswith("-")]
    lines = run(home / "bin/java", *HEAP, *options, "-cp", classes, main_class,
                *patterns).splitlines()
    return {name: float(time) for name, time in map(str.split, lines)}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("--jdk", type=int, default=harness.JDK_VERSION)
    parser.add_argument("--set", choices=SETS, default=SETS[0])
    chosen, arguments = parser.parse_known_args()
    ours, main_class = harness.BUILD / f"jdk-{chosen.jdk}", chosen.set.capitalize()
    theirs = (ours / "release").resolve().parent
    if not ours.exists():
        sys.exit(f"the build has found no JDK {chosen.jdk}")

    with tempfile.TemporaryDirectory() as classes:
        run(theirs / "bin/javac", "-d", classes, "-sourcepath", HERE, HERE / f"{main_class}.java")
        petri, hotspot = (measure(home, classes, main_class, arguments) for home in (ours, theirs))
    if not petri:
        sys.exit("no operation has such a name")
    ratios = {name: time / hotspot[name] for name, time in petri.items()}
    print(f"{'operation':28}{'Petri':>12}{'HotSpot':>12}{'ratio':>8}")
    for name, ratio in ratios.items():
        print(f"{name:28}{petri[name]:12.1f}{hotspot[name]:12.1f}{ratio:8.2f}")
    print(f"{'geometric mean':52}{statistics.geometric_mean(ratios.values()):8.2f}")


if __name__ == "__main__":
    main()
