"""Finds OpenJDK 17, and lays out the copy of it whose VM is Petri."""

import os
import shutil
from pathlib import Path
from typing import Optional

MISSING = "no JDK 17 found: install openjdk-17-jdk-headless, or set JAVA_HOME to a JDK 17"


def is_jdk_17(home: Path) -> bool:
    release = home / "release"
    return (
        (home / "include/jni.h").is_file()
        and not release.is_symlink()  # It is one in Petri's own overlay.
        and release.is_file()
        and 'JAVA_VERSION="17' in release.read_text()
    )


def find() -> Optional[Path]:
    """JAVA_HOME if that is a JDK 17, or else the system's."""
    candidates = sorted(Path("/usr/lib/jvm").glob("*"))
    if "JAVA_HOME" in os.environ:
        candidates.insert(0, Path(os.environ["JAVA_HOME"]))
    return next((home.resolve() for home in candidates if is_jdk_17(home)), None)


def link_entries(source: Path, target: Path, left_out: set[str]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        if entry.name not in left_out:
            (target / entry.name).unlink(missing_ok=True)
            (target / entry.name).symlink_to(entry)


def write_overlay(home: Path, overlay: Path) -> None:
    link_entries(home, overlay, {"bin", "lib"})
    link_entries(home / "lib", overlay / "lib", {"server", "client", "zero", "jvm.cfg"})
    (overlay / "lib/jvm.cfg").write_text("-server KNOWN\n-client IGNORE\n")
    shutil.rmtree(overlay / "bin", ignore_errors=True)
    # A launcher finds its VM from its own real path, so a link to one would run HotSpot.
    shutil.copytree(home / "bin", overlay / "bin", copy_function=shutil.copy)
