"""A program that waits for a debugger on loopback."""

import subprocess
from pathlib import Path
from typing import Any

import harness

AGENT = "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"


def find_home(test: harness.TestCase, version: int) -> Path:
    home = harness.BUILD / f"jdk-{version}"
    if not (home / "release").exists():
        test.skipTest(f"there is no JDK {version}")
    return home


def start(test: harness.TestCase, *command: harness.Argument) -> Any:
    """A process that ends with the test."""
    process = test.enterContext(subprocess.Popen(
        command, cwd=test.folder, env=harness.ENVIRONMENT, bufsize=0, stdin=subprocess.PIPE,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
    test.addCleanup(process.kill)
    return process


class Debuggee:
    def __init__(self, test: harness.TestCase, *command: harness.Argument) -> None:
        self.test = test
        self.process = start(test, *command)
        greeting = self.process.stdout.readline().decode()
        test.assertIn("Listening for transport", greeting)
        self.port = greeting.split()[-1]

    def finish(self) -> Any:
        """Waits for its end, and returns its output."""
        output = self.process.communicate(timeout=harness.TIMEOUT)[0].decode()
        self.test.assertEqual(self.process.returncode, 0, output[-4000:])
        return output
