"""lock.ini, petri pack and petri reproduce."""

import io
import re
import shutil
import tarfile

from experiment_case import ExperimentCase

DETERMINISTIC = "[vary]\nheap.young = 1m, 2m\n[vm]\ndeterministic = true"


class PublishingTest(ExperimentCase):
    def verdict(self, *arguments, status=0):
        return self.petri("reproduce", *arguments, status=status).stdout.splitlines()[-1]

    def edit(self, name, pattern, replacement):
        self.write(name, re.sub(pattern, replacement, self.read(name), flags=re.MULTILINE))

    def test_a_moved_folder_reproduces_unless_its_inputs_or_counts_differ(self):
        self.define(DETERMINISTIC)
        self.conduct()
        self.assertNotIn(str(self.folder), self.read("study/out/lock.ini"))
        (self.folder / "study").rename(self.folder / "moved here")
        self.assertRegex(self.verdict("moved here/out"), "^identical")

        (self.folder / "moved here/classes").rename(self.folder / "apart")
        self.assertIn("--map", self.petri("reproduce", "moved here/out", status=2).stderr)
        mapped = ["moved here/out", "--map", "../classes=apart"]
        allocated = self.rows("moved here/out")[0]["allocated_bytes"]
        self.edit("moved here/out/runs.csv", allocated, str(int(allocated) + 8))
        self.assertRegex(self.verdict(*mapped, status=1), "^different")

        self.edit("moved here/out/lock.ini", r"^sources-sha256 = .*", "sources-sha256 = 0")
        output = self.petri("reproduce", *mapped).stdout
        self.assertRegex(output, r"sources-sha256 was 0(?s:.*)allocated_bytes.*moved")
        self.assertRegex(output.splitlines()[-1], "^consistent")

        self.write("apart/Subject.class", "changed")
        self.assertIn("apart has changed", self.petri("reproduce", *mapped, status=2).stderr)

    def test_an_archive_needs_nothing_else(self):
        self.petri("new", "collector", "own")
        self.command("scons", "-C", "own")
        self.define("[vary]\nheap.collector = own\nprogram.class-path = classes\n"
                    "program.arguments = churn, keep 64\n"
                    "[vm]\ndeterministic = true\nplugin-path = ../own")
        self.conduct()
        self.petri("pack", "study/out", "--out", "paper.tar.gz")
        self.petri("pack", "study/out", "--out", "paper.tar.gz", status=2)
        with tarfile.open(self.folder / "paper.tar.gz") as archive:
            self.assertIn("out/inputs/own/own.c", archive.getnames())
        shutil.rmtree(self.folder / "study")
        shutil.rmtree(self.folder / "own")
        self.assertRegex(self.verdict("paper.tar.gz", "--out", "again"), "^identical")
        self.assertEqual([row["status"] for row in self.rows("again")], ["ok", "oom"])

    def test_real_programs_reproduce_from_the_jars_in_their_archive(self):
        self.write("study/e.ini", "[experiment]\nruns = 1\n[vary]\nworkload = h2, xalan, javac\n"
                   "program.arguments = small\n[heap]\nsize = 24m\n[vm]\ndeterministic = true")
        self.conduct()
        self.petri("pack", "study/out")
        self.assertRegex(self.verdict("study/out.tar.gz", "--out", "again"), "^identical")
        self.assertIn("published/inputs/", self.read("again/runs/1-1/command.txt"))

    def test_timed_runs_are_judged_by_their_ratios(self):
        self.define("[vary]\nheap.young = 1m, 2m", runs=2)
        self.conduct()
        self.petri("reproduce", "study/out", "--out", "again", status=None)
        for folder, scale, slower in [("study/out", 1, 2), ("again", 7, 2)]:
            self.set_times(folder, scale, slower)
        self.assertRegex(self.verdict("study/out", "--out", "again"), "^consistent")
        self.set_times("again", 1, 4)
        self.assertRegex(self.verdict("study/out", "--out", "again", status=1), "^different")

    def set_times(self, folder, scale, slower):
        def replace(row):
            time = scale * (100 + int(row[2])) * (slower if row[1] == "2m" else 1)
            return f"{row[1]},{row[2]},ok,{time}"
        for file in (self.folder / folder).rglob("*.csv"):
            self.edit(str(file), r"^(\dm),(\d),ok,[\d.]+", replace)

    def test_an_archive_cannot_write_outside_the_output_folder(self):
        for name, kind in [("out/../../escaped", tarfile.REGTYPE), ("out/link", tarfile.SYMTYPE)]:
            with tarfile.open(self.folder / "odd.tar.gz", "w:gz") as archive:
                entry = tarfile.TarInfo(name)
                entry.type, entry.linkname = kind, ".." if kind == tarfile.SYMTYPE else ""
                archive.addfile(entry, io.BytesIO())
            self.assertIn("refused",
                          self.petri("reproduce", "odd.tar.gz", "--out", "o", status=2).stderr)
            self.assertEqual(sorted(path.name for path in self.folder.iterdir()),
                             ["odd.tar.gz", "study"])
