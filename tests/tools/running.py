"""A program that stays alive while a test looks at it, and a client of the attach protocol."""

import os
import pwd
import signal
import socket
import struct
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Optional

import harness

HERE = Path(__file__).parent


def wait_until(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def get_counters_folder(user: int) -> Path:
    names = [entry.pw_name for entry in pwd.getpwall() if entry.pw_uid == user]
    return Path(f"/tmp/hsperfdata_{names[0] if names else user}")


class Subject:
    """Subject.java on Petri, for as long as a test lasts."""

    def __init__(self, test: harness.TestCase, *options: str, user: Optional[int] = None,
                 classes: Optional[Path] = None, java: Path = harness.JAVA) -> None:
        self.folder = test.folder
        classes = classes or harness.compile_java(HERE / "Subject.java", HERE / "Console.java",
                                                  options=["--release", "17"])
        self.process: Any = subprocess.Popen(
            [java, "-Xmx32m", *options, "-cp", classes, "Subject", "one", "two"],
            cwd=self.folder, env=harness.ENVIRONMENT, text=True, user=user, group=user,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        test.addCleanup(self.end)
        self.pid = str(self.process.pid)
        self.socket = Path(f"/tmp/.java_pid{self.pid}")
        self.file = get_counters_folder(os.geteuid() if user is None else user) / self.pid
        test.assertEqual(self.read(), "ready")

    def read(self) -> Any:
        return self.process.stdout.readline().strip()

    def order(self, line: str) -> Any:
        print(line, file=self.process.stdin, flush=True)
        return self.read()

    def end(self) -> Any:
        """Returns the output that nobody has read."""
        return "" if self.process.stdout.closed else self.process.communicate(timeout=60)[0]

    def read_counters(self) -> dict[str, Any]:
        data = self.file.read_bytes()
        at, count = struct.unpack_from("<ii", data, 24)
        counters = {}
        for _ in range(count):
            size, name, length, start = struct.unpack_from("<iii4xi", data, at)
            value = data[at + start:at + size]
            counters[data[at + name:at + start].split(b"\0")[0].decode()] = (
                value.split(b"\0")[0].decode() if length else struct.unpack("<q", value)[0])
            at += size
        return counters

    def open_socket(self) -> None:
        if not self.socket.exists():
            request = self.folder / f".attach_pid{self.pid}"
            request.touch()
            self.process.send_signal(signal.SIGQUIT)
            wait_until(self.socket.exists)
            request.unlink()

    def send(self, request: bytes) -> tuple[int, str]:
        """Returns the status and the output."""
        self.open_socket()
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(self.socket))
            client.sendall(request)
            client.shutdown(socket.SHUT_WR)
            with client.makefile(encoding="utf-8") as reply:
                return int(reply.readline()), reply.read()

    def try_jcmd(self, line: str) -> tuple[int, str]:
        return self.send(b"1\0jcmd\0" + line.encode() + b"\0\0\0")

    def jcmd(self, line: str) -> str:
        status, output = self.try_jcmd(line)
        assert status == 0, output
        return output
