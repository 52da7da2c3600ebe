"""The limit on open files."""

from pathlib import Path

import harness


class OpenFileTest(harness.TestCase):
    def test_the_soft_limit_is_raised_to_the_hard_one(self):
        classes = harness.compile_java(Path(__file__).with_name("OpenFiles.java"))
        result = self.command("prlimit", "--nofile=100:600", harness.JAVA, "-cp", classes,
                              "OpenFiles")
        self.assertEqual(result.stdout, "500\n")
