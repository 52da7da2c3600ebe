"""What the tests of experiments share."""

import csv
import shutil
import subprocess
import time
from pathlib import Path
from typing import Callable

import harness

COUNTS = ["status", "collections", "allocated_bytes", "copied_bytes", "promoted_bytes"]
SUBJECT = """
[program]
class-path = classes
main = Subject
arguments = churn
[heap]
size = 8m
[vm]
engine = interpreter
"""


class ExperimentCase(harness.TestCase):
    def setUp(self) -> None:
        super().setUp()
        classes = harness.compile_java(Path(__file__).with_name("Subject.java"))
        shutil.copytree(classes, self.folder / "study/classes")

    def define(self, text: str, runs: int = 1) -> None:
        self.write("study/e.ini", f"{SUBJECT}\n[experiment]\nruns = {runs}\n{text}")

    def conduct(self, *arguments: str, status: int = 0) -> harness.Result:
        return self.petri("experiment", "study/e.ini", "--out", "study/out", *arguments,
                          status=status)

    def start(self, *arguments: str, env: dict[str, str] = {}) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [str(harness.PETRI), "experiment", "study/e.ini", "--out", "study/out", *arguments],
            cwd=self.folder, env={**harness.ENVIRONMENT, **env}, text=True,
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def rows(self, folder: str = "study/out") -> list[dict[str, str]]:
        return list(csv.DictReader(self.read(f"{folder}/runs.csv").splitlines()))

    def column(self, name: str) -> list[str]:
        return [row[name] for row in self.rows()]

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + harness.TIMEOUT
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.02)
