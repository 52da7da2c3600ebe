"""What the end-to-end tests share: compiling Java, and running it on Petri or on HotSpot.

    class HelloTest(harness.TestCase):
        def test_greets(self) -> None:
            result = self.java("-Xmx16m", "-cp", harness.compile_java(HERE / "Hello.java"), "Hello")
            self.assertEqual(result.stdout, "Hello\\n")
"""

import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

Argument = Union[str, Path]
Result = subprocess.CompletedProcess[str]

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
JAVA = BUILD / "jdk/bin/java"
PETRI = BUILD / "bin/petri"
SYSTEM_JDK = (BUILD / "jdk/release").resolve().parent
JDK_VERSION = int((SYSTEM_JDK / "release").read_text().split('JAVA_VERSION="')[1][:2])
HOTSPOT = SYSTEM_JDK / "bin/java"
JARS = Path("/usr/share/java")
SOAK = "PETRI_SOAK" in os.environ
TIMEOUT = 3600 if SOAK else 300

AMBIENT_OPTIONS = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"}
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in AMBIENT_OPTIONS}
ENVIRONMENT["LC_ALL"] = "C.UTF-8"

only_on_17 = unittest.skipUnless(JDK_VERSION == 17, "it counts on the ways of OpenJDK 17")
soak_only = unittest.skipUnless(SOAK, "a long test, for ./run soak")


def run(*command: Argument, cwd: Optional[Path] = None, env: Optional[Mapping[str, str]] = None,
        stdin: str = "", timeout: float = TIMEOUT) -> Result:
    """Runs a command with env added to its environment. A timeout ends its children too."""
    with subprocess.Popen(
            command, cwd=cwd, env={**ENVIRONMENT, **(env or {})}, start_new_session=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            encoding="utf-8", errors="replace") as process:
        try:
            out, err = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            out, err = process.communicate()
            err += f"\ntimed out after {timeout:g} s"
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def class_path(*entries: Argument) -> str:
    return ":".join(map(str, entries))


def compile_each(programs: Sequence[tuple[Sequence[Path], Sequence[Argument]]]) -> list[Path]:
    """Compiles each (sources, javac options) with the system's JDK, unless that has been done."""
    cache = BUILD / "tests/classes"
    cache.mkdir(parents=True, exist_ok=True)
    folders, missing = [], {}
    for sources, options in programs:
        key = repr((JDK_VERSION, options)).encode()
        key += b"".join(source.read_bytes() for source in sources)
        folders.append(cache / hashlib.sha256(key).hexdigest()[:20])
        if not folders[-1].is_dir():
            missing[folders[-1].name] = [*options, *sources]
    if missing:
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            compile_into(Path(scratch), missing)
            for name in missing:
                try:
                    Path(scratch, name).rename(cache / name)
                except OSError:  # Another test got there first.
                    assert (cache / name).is_dir()
    return folders


def compile_into(scratch: Path, programs: Mapping[str, Sequence[Argument]]) -> None:
    for name, arguments in programs.items():
        words = ["-g", "-proc:none", "-encoding", "UTF-8", "-d", scratch / name, *arguments]
        (scratch / f"{name}.arguments").write_text("\n".join(f'"{word}"' for word in words))
    files = sorted(scratch.glob("*.arguments"))
    quickly = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    if len(files) == 1:
        result = run(SYSTEM_JDK / "bin/javac", *("-J" + flag for flag in quickly), f"@{files[0]}",
                     cwd=scratch)
    else:
        result = run(HOTSPOT, *quickly, ROOT / "tests/support/CompileEach.java", *files)
    assert result.returncode == 0, result.stderr


def compile_java(*sources: Path, options: Sequence[Argument] = ()) -> Path:
    """Returns a folder, not to be changed, with the classes of these sources."""
    return compile_each([(sources, options)])[0]


class TestCase(unittest.TestCase):
    """A test with a folder of its own, in which its commands run."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="petri-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def command(self, *command: Argument, status: Optional[int] = 0,
                env: Optional[Mapping[str, str]] = None, timeout: float = TIMEOUT) -> Result:
        """Fails the test unless the command exits with status; None allows any."""
        result = run(*command, cwd=self.folder, env=env, timeout=timeout)
        if status is not None:
            self.assertEqual(result.returncode, status, (result.stdout + result.stderr)[-4000:])
        return result

    def java(self, *arguments: Argument, status: Optional[int] = 0,
             env: Optional[Mapping[str, str]] = None) -> Result:
        return self.command(JAVA, *arguments, status=status, env=env)

    def petri(self, *arguments: Argument, status: Optional[int] = 0,
              env: Optional[Mapping[str, str]] = None) -> Result:
        return self.command(PETRI, *arguments, status=status, env=env)
