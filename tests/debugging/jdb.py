"""A jdb that a test types into."""

import os
import re
import select
import time
from pathlib import Path
from typing import Any, Callable

import harness

import debuggee


class Jdb:
    def __init__(self, test: harness.TestCase, home: Path, *command: harness.Argument) -> None:
        """Starts the command as the debuggee, and attaches to it."""
        self.test = test
        self.transcript = ""
        self.read_up_to = 0
        self.program = debuggee.Debuggee(test, *command)
        self.jdb = debuggee.start(test, home / "bin/jdb", "-attach",
                                  f"127.0.0.1:{self.program.port}")
        self.expect(r"main\[1\]")

    def expect(self, pattern: str) -> re.Match[str]:
        """Reads on until jdb has printed something that matches."""
        while not (found := re.compile(pattern, re.S).search(self.transcript, self.read_up_to)):
            is_ready = select.select([self.jdb.stdout], [], [], harness.TIMEOUT)[0]
            text = os.read(self.jdb.stdout.fileno(), 1 << 16).decode() if is_ready else ""
            self.test.assertTrue(text, f"no {pattern!r} after\n{self.transcript[-3000:]}")
            self.transcript += text
        self.read_up_to = found.end()
        return found

    def ask(self, command: str, answer: str = "") -> re.Match[str]:
        """Waits for the answer, and then for the prompt of a stopped thread."""
        self.tell(command)
        return self.expect(answer + r".*?\[\d+\] $")

    def tell(self, command: str) -> None:
        self.transcript += f"<<{command}>>\n"
        self.read_up_to = len(self.transcript)
        self.jdb.stdin.write(f"{command}\n".encode())

    def await_value(self, field: str, is_wanted: Callable[[str], bool],
                    let_run: Callable[[], None] = lambda: time.sleep(0.05)) -> None:
        """Reads a static field until it has a value that is wanted. jdb needs a stopped thread to
        find the name."""
        deadline = time.monotonic() + harness.TIMEOUT
        while True:
            let_run()
            if is_wanted(self.ask(f"print {field}", rf"{field} = (\S+)\n")[1]):
                return
            self.test.assertLess(time.monotonic(), deadline, self.transcript[-3000:])

    def finish(self) -> Any:
        """Lets the program run to its end, and returns its output."""
        self.tell("cont")
        return self.program.finish()
