"""The HotSpots that tests compare Petri with: the JDKs in PETRI_PEERS, then the system's."""

import functools
import os
import re
import unittest
from pathlib import Path

import harness


@functools.cache
def ask_version(java: Path) -> int:
    answer = harness.run(java, "-version").stderr if java.exists() else ""
    found = re.search(r'version "(?:1\.)?(\d+)', answer)
    return int(found[1]) if found and "Server VM" in answer else 0


def find_java(version: int) -> Path:
    """Skips the test if there is no such JDK."""
    named = [Path(home) for home in os.environ.get("PETRI_PEERS", "").split(":") if home]
    for home in [*named, harness.SYSTEM_JDK, *sorted(Path("/usr/lib/jvm").glob("*"))]:
        if ask_version(home / "bin/java") == version:
            return home / "bin/java"
    raise unittest.SkipTest(f"no HotSpot {version} in /usr/lib/jvm or PETRI_PEERS")
