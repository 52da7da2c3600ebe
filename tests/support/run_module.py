"""Runs one unittest module, printing "ok NAME", "skip NAME" or "FAIL NAME" for each test."""

import importlib
import sys
import unittest
from pathlib import Path


class LineResult(unittest.TestResult):
    def addSuccess(self, test: unittest.TestCase) -> None:
        print("ok", test.id(), flush=True)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        print(f"skip {test.id()}: {reason}", flush=True)


def main() -> int:
    module = Path(sys.argv[1])
    sys.path.insert(0, str(module.parent))
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{text}*" for text in sys.argv[2:]] or None
    result = LineResult()
    loader.loadTestsFromModule(importlib.import_module(module.stem)).run(result)
    for test, trace in result.errors + result.failures:
        print("FAIL", test.id())
        print("  " + trace.replace("\n", "\n  "))
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
