#!/usr/bin/env python3
"""Runs clang-format, clang-tidy, flake8 and mypy on the given files, or on the whole project."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GENERATED_FOLDERS = {"build", "results", ".git"}
PYTHON_LINE = b"#!/usr/bin/env python3"
BUILD_SCRIPTS = {"SConstruct", "SConscript"}
# Unless its config is named, clang-tidy passes over a faulty one and checks other things.
TIDY = ["clang-tidy", "--config-file=.clang-tidy", "--quiet", "-p", "build/lint",
        "--extra-arg=-Wno-unknown-warning-option",
        "--extra-arg=-Wno-ignored-optimization-argument", "--extra-arg=-Wno-unknown-attributes",
        "--extra-arg=-Wno-unused-command-line-argument",
        "--extra-arg=-Wno-error", "--extra-arg=-fno-caret-diagnostics"]


def list_files(names: list[str]) -> list[Path]:
    roots = [Path(os.path.relpath(name)) for name in names] or [
        path for path in Path().iterdir() if path.name not in GENERATED_FOLDERS]
    return sorted(file for root in roots for file in (root.rglob("*") if root.is_dir() else [root])
                  if not file.is_dir())


def write_compile_commands() -> None:
    """A source that is compiled into two products is linted once."""
    subprocess.run(["scons", "-Q", "-s", "compile-commands"], check=True)
    commands = {entry["file"]: entry
                for entry in json.loads(Path("build/compile_commands.json").read_text())}
    Path("build/lint").mkdir(exist_ok=True)
    Path("build/lint/compile_commands.json").write_text(json.dumps(list(commands.values())))


def is_python(file: Path) -> bool:
    return file.suffix == ".py" or (not file.suffix and file.read_bytes().startswith(PYTHON_LINE))


def plan(files: list[Path]) -> list[list[str]]:
    c_files = [str(file) for file in files if file.suffix in (".c", ".h")]
    python = [str(file) for file in files if is_python(file)]
    scripts = [str(file) for file in files if file.name in BUILD_SCRIPTS]
    typed = [name for name in python if not Path(name).name.startswith("test_")]
    if c_files:
        write_compile_commands()
    commands = [(["clang-format", "--dry-run", "--Werror"], c_files),
                (["flake8"], python + scripts),
                (["mypy", "--no-error-summary"], typed),
                *((TIDY, [name]) for name in c_files if name.endswith(".c"))]
    return [command + names for command, names in commands if names]


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    files = list_files(sys.argv[1:])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, plan(files))).count(False)
    print(f"lint: {failures} checks failed" if failures else "lint: clean")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
