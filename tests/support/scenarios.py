"""The Java scenarios: GROUP/Name.java must print GROUP/Name.expected.

A scenario's opening comment may hold these lines:

    // options: -Xmx32m     for the VM, after any that the caller adds
    // jars: h2.jar         from /usr/share/java
    // exit: 3              the exit status, if not 0
"""

import difflib
import re
import tempfile
from pathlib import Path
from typing import Sequence

import harness

FOLDER = harness.ROOT / "tests/scenarios"


class Scenario:
    def __init__(self, name: str) -> None:
        self.name = name
        self.source = FOLDER / f"{name}.java"
        header = dict(re.findall(r"^// (options|jars|exit):(.*)$",
                                 self.source.read_text("utf-8"), re.MULTILINE))
        self.options = header.get("options", "").split()
        self.jars = [harness.JARS / jar for jar in header.get("jars", "").split()]
        self.status = int(header.get("exit", "0"))
        self.chooses_collector = any(re.match(r"-XX:(\+Use\w+GC|heap\.collector)", option)
                                     for option in self.options)

    def check(self, *options: str, java: Path = harness.JAVA) -> str:
        """Runs it on Petri. Returns what went wrong, or nothing."""
        path = harness.class_path(*compile_all([self]), *self.jars)
        with tempfile.TemporaryDirectory(prefix="petri-scenario-") as folder:
            result = harness.run(java, *options, *self.options, "-cp", path,
                                 self.source.stem, cwd=Path(folder))
        expected = self.source.with_suffix(".expected").read_text("utf-8")
        if (result.returncode, result.stdout) == (self.status, expected):
            return ""
        difference = difflib.unified_diff(expected.split("\n"), result.stdout.split("\n"),
                                          "expected", "actual", n=1, lineterm="")
        return "\n".join([f"exit status {result.returncode}, expected {self.status}",
                          *list(difference)[:20], *result.stderr.splitlines()[:20]])


def find(*groups: str) -> list[Scenario]:
    """The scenarios of these groups, or all of them."""
    return [Scenario(f"{source.parent.name}/{source.stem}")
            for source in sorted(FOLDER.glob("*/*.java"))
            if not groups or source.parent.name in groups]


def compile_all(scenarios: Sequence[Scenario]) -> list[Path]:
    return harness.compile_each([
        ([each.source], ["-cp", harness.class_path(*each.jars)] if each.jars else [])
        for each in scenarios])
