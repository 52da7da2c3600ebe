"""Runs the commands in the lessons' console blocks, and looks for the output that they show.

Shown lines must appear in order, and "..." matches any text. Numbers must be exactly as shown,
except for times and hexadecimal ones, and those that a comment just before the block lists:

    <!-- roughly: 414 2462; any: 22511 -->

"Roughly" allows a quarter more or less, or a difference of two.
"""

import re

import harness

LESSONS = sorted((harness.ROOT / "docs/lessons").glob("*.md"))
BLOCK = r"^(?:<!-- (.*?) -->\n)?```console\n((?s:.*?))^```"
NUMBER = r" *(0x[0-9a-f]+|\d+\.\d+(?= ?m?s)|\d+) *"


def list_commands(lesson):
    for comment, block in re.findall(BLOCK, lesson.read_text(), re.M):
        leeway = {number: kind for kind, numbers in re.findall(r"(roughly|any):([\d ]+)", comment)
                  for number in numbers.split()}
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = example.replace("\\\n", " ").splitlines()
            yield command, [line for line in shown if line.strip() not in ("", "...")], leeway


def is_close(shown, found, leeway):
    if not shown.isdigit() or leeway.get(shown) == "any":
        return True
    if leeway.get(shown) == "roughly" and found.isdigit():
        return abs(int(shown) - int(found)) <= max(int(shown) / 4, 2)
    return shown == found


def matches(shown, line, leeway):
    parts = [re.split(NUMBER, part) for part in shown.strip().split("...")]
    pattern = ".*?".join(NUMBER.join(map(re.escape, part[::2])) for part in parts)
    found = re.fullmatch(pattern, line.strip())
    numbers = [number for part in parts for number in part[1::2]]
    return bool(found) and all(is_close(*pair, leeway) for pair in zip(numbers, found.groups()))


class LessonTest(harness.TestCase):
    def check(self, command, shown, leeway):
        result = self.command("sh", "-c", f"exec 2>&1; {command}", status=None)
        if not shown:
            self.assertEqual(result.returncode, 0, result.stdout)
        lines = iter(result.stdout.splitlines())
        for expected in shown:
            self.assertTrue(any(matches(expected, line, leeway) for line in lines),
                            f"no line is {expected!r} in\n{result.stdout[-3000:]}")

    def test_commands_give_what_the_lessons_show(self):
        self.assertTrue(LESSONS)
        for name in ("build", "configs", "docs", "experiments"):
            (self.folder / name).symlink_to(harness.ROOT / name)
        for lesson in LESSONS:
            for command, shown, leeway in list_commands(lesson):
                with self.subTest(lesson=lesson.name, command=command):
                    self.check(command, shown, leeway)

    def test_numbers_count(self):
        shown = "GC(4) threshold of 3 ... 400K 1.5ms"
        for line, is_same in [("GC(4) threshold of 3 and 450K 20.25ms", True),
                              ("GC(4) threshold of 0 and 400K 1.5ms", False),
                              ("GC(4) threshold of 3 and 1400K 1.5ms", False),
                              ("GC(14) threshold of 3 and 400K 1.5ms", False)]:
            self.assertEqual(matches(shown, line, {"400": "roughly"}), is_same, line)

    def test_each_lesson_says_where_hotspot_differs(self):
        for lesson in LESSONS:
            if lesson.name != "README.md":
                self.assertIn("\n## On HotSpot\n", lesson.read_text(), lesson.name)
