#!/usr/bin/env python3
"""usage: link-jdks [JDK...]

Finds the JDKs that Petri runs on, and lays out a copy of each whose VM is Petri. They are those
named, the one in JAVA_HOME, those laid out before, and the system's.
"""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import Optional, Sequence

VERSIONS = [17, 21, 25]
SUPPORTED = "OpenJDK 17, 21 or 25"


class Unusable(Exception):
    """Why Petri has no JDK, or cannot use one."""


def read_version(home: Path) -> Optional[int]:
    """None unless this is a whole JDK."""
    release = home / "release"
    if not (home / "include/jni.h").is_file() or not release.is_file():
        return None
    match = re.search(r'^JAVA_VERSION="(?:1\.)?(\d+)', release.read_text(), re.MULTILINE)
    return int(match[1]) if match else None


def follow_overlay(home: Path) -> Path:
    return (home / "release").resolve().parent


def explain(home: Path) -> str:
    version = read_version(home)
    return f"{home} is {f'JDK {version}' if version else 'no JDK'}; Petri runs on {SUPPORTED}"


def find(named: Sequence[Path], tree: Path) -> list[Path]:
    """One JDK of each version. The first is the default: JAVA_HOME, the last, or the oldest."""
    for home in named:
        if read_version(home) not in VERSIONS:
            raise Unusable(explain(home))
    chosen = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    homes: dict[int, Path] = {}
    for home in [*chosen, *named, *tree.glob("jdk-*"), *sorted(Path("/usr/lib/jvm").glob("*"))]:
        if (version := read_version(home)) and version in VERSIONS:
            homes.setdefault(version, follow_overlay(home))
    if not homes:
        raise Unusable(f"no JDK found: install {SUPPORTED}, or set JAVA_HOME to one")
    default = read_version(tree / "jdk")
    if chosen and read_version(chosen[0]) in VERSIONS:
        default = read_version(chosen[0])
    elif chosen:
        print(f"Passing over JAVA_HOME: {explain(chosen[0])}", file=sys.stderr)
    return [homes[each] for each in sorted(homes, key=lambda each: (each != default, each))]


def link_entries(source: Path, target: Path, left_out: set[str]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in target.iterdir():
        if entry.is_symlink():
            entry.unlink()
    for entry in source.iterdir():
        if entry.name not in left_out:
            (target / entry.name).symlink_to(entry)


def write_overlay(home: Path, overlay: Path) -> None:
    link_entries(home, overlay, {"bin", "lib"})
    link_entries(home / "lib", overlay / "lib", {"server", "client", "zero", "jvm.cfg"})
    (overlay / "lib/jvm.cfg").write_text("-server KNOWN\n-client IGNORE\n")
    shutil.rmtree(overlay / "bin", ignore_errors=True)
    # A launcher finds its VM from its own real path, so a link to one would run HotSpot.
    shutil.copytree(home / "bin", overlay / "bin", copy_function=shutil.copy)


def write_overlays(homes: Sequence[Path], tree: Path) -> None:
    """The first is jdk/, which holds the VM, and each has the name jdk-VERSION."""
    for old in tree.glob("jdk-[0-9][0-9]"):
        old.unlink() if old.is_symlink() else shutil.rmtree(old)
    write_overlay(homes[0], tree / "jdk")
    (tree / f"jdk-{read_version(homes[0])}").symlink_to("jdk")
    for home in homes[1:]:
        overlay = tree / f"jdk-{read_version(home)}"
        write_overlay(home, overlay)
        (overlay / "lib/server").symlink_to("../../jdk/lib/server")


def main(arguments: Sequence[str]) -> int:
    """An installation has this file as lib/petri/link-jdks."""
    tree = Path(__file__).resolve().parents[2]
    if any(argument.startswith("-") for argument in arguments):
        print(__doc__, end="")
        return 2
    try:
        write_overlays(find([Path(argument) for argument in arguments], tree), tree)
    except (Unusable, OSError) as problem:
        print(problem, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
