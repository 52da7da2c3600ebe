"""Runs the commands in the lessons' console blocks, and looks for the output that they show.

Shown lines must appear in order. Any number matches any other, and "..." matches any text.
"""

import re

import harness

LESSONS = sorted((harness.ROOT / "docs/lessons").glob("*.md"))
NUMBER = r" *(?:0x[0-9a-f]+|(?<=@)[0-9a-f]+|\d+) *"


def list_commands(lesson):
    for block in re.findall(r"^```console\n(.*?)^```", lesson.read_text(), re.M | re.S):
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = example.replace("\\\n", " ").splitlines()
            yield command, [line for line in shown if line.strip() not in ("", "...")]


def make_pattern(line):
    return ".*".join(f"(?:{NUMBER})".join(map(re.escape, re.split(NUMBER, part)))
                     for part in line.strip().split("..."))


class LessonTest(harness.TestCase):
    def check(self, command, shown):
        result = self.command("sh", "-c", f"exec 2>&1; {command}", status=None)
        if not shown:
            self.assertEqual(result.returncode, 0, result.stdout)
        lines = iter(result.stdout.splitlines())
        for expected in shown:
            self.assertTrue(any(re.fullmatch(make_pattern(expected), line.strip())
                                for line in lines),
                            f"no line is {expected!r} in\n{result.stdout[-3000:]}")

    def test_commands_give_what_the_lessons_show(self):
        self.assertTrue(LESSONS)
        for name in ("build", "configs", "docs", "experiments"):
            (self.folder / name).symlink_to(harness.ROOT / name)
        for lesson in LESSONS:
            for command, shown in list_commands(lesson):
                with self.subTest(lesson=lesson.name, command=command):
                    self.check(command, shown)
