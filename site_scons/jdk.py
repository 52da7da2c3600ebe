"""The JDKs that Petri runs on. tools/link-jdks does the work, here and in an installation."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Sequence

LINK_JDKS = Path(__file__).resolve().parent.parent / "tools/link-jdks"
VERSIONS = [17, 21, 25]


class Unusable(Exception):
    """Why Petri has no JDK, or cannot use one."""


def find(named: Sequence[Path], tree: Path) -> list[Path]:
    """One JDK of each version, the default first."""
    answer = subprocess.run([LINK_JDKS, "--list", "--tree", tree, *named], text=True,
                            capture_output=True, check=False)
    if answer.returncode != 0:
        raise Unusable(answer.stderr.strip())
    print(answer.stderr, end="", file=sys.stderr)
    return [Path(line) for line in answer.stdout.splitlines()]


def write_overlays(homes: Sequence[Path], tree: Path) -> None:
    subprocess.run([LINK_JDKS, "--tree", tree, *homes], check=True,
                   env={**os.environ, "JAVA_HOME": str(homes[0])})
