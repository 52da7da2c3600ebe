"""lock.ini, petri pack and petri reproduce."""

import io
import random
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
        output = self.petri("reproduce", *mapped, status=1).stdout
        self.assertRegex(output, r"sources-sha256 was 0(?s:.*)allocated_bytes.*differs")
        self.edit("moved here/out/runs.csv", str(int(allocated) + 8), allocated)
        self.assertRegex(self.verdict(*mapped), "^identical")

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
        self.set_times("again", 1, 2.3)
        self.assertRegex(self.verdict("study/out", "--out", "again", "--margin", "25%"),
                         "^consistent")
        self.set_times("again", 1, 0.75, noise=300)
        self.assertRegex(self.verdict("study/out", "--out", "again", status=3), "^inconclusive")

    def test_a_changed_vm_that_collects_twice_as_often_is_different(self):
        self.define("", runs=2)
        self.conduct()
        self.assertRegex(self.verdict("study/out", "--out", "again", status=3), "^inconclusive")
        self.edit("study/out/lock.ini", r"^sources-sha256 = .*", "sources-sha256 = 0")
        self.edit("study/out/runs.csv", r"^(\d,ok,[\d.]+,[\d.]+),\d+", r"\1,4")
        self.assertRegex(self.verdict("study/out", "--out", "again", status=1), "^different")

    def test_private_files_stay_behind_and_no_mode_widens(self):
        self.define(DETERMINISTIC)
        self.write("study/classes/data.txt", "").chmod(0o600)
        secrets = ["classes/.env", "classes/.git/config", "classes/java_pid1.hprof"]
        for name in secrets:
            self.write(f"study/{name}", "TOKEN")
        self.write("study/classes/core", "\x7fELF" + 12 * "\n" + "\x04\x00TOKEN")
        self.conduct()
        for name in ["runs/1-1/heap.bin", "runs/1-1/heap.dot", "figures/.draft.svg", "notes.txt"]:
            self.write(f"study/out/{name}", "JAVA PROFILE 1.0.2 TOKEN")
        result = self.petri("pack", "study/out", "--include", "runs/*.dot")
        packed, left_out = result.stderr.split("Left out")
        self.assertIn("inputs/classes/data.txt", packed)
        for name in ["classes/.env", "classes/.git/*", "runs/*/heap.bin", "notes.txt"]:
            self.assertIn(name, left_out)

        with tarfile.open(result.stdout.strip()) as archive:
            self.assertEqual([entry.name for entry in archive
                              if entry.isfile() and b"TOKEN" in archive.extractfile(entry).read()],
                             ["out/runs/1-1/heap.dot"])
        self.assertRegex(self.verdict("study/out.tar.gz", "--out", "again"), "^identical")
        for name in ["study/out.tar.gz", "again/published/inputs/classes/data.txt"]:
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)

    def test_a_damaged_archive_is_called_damaged(self):
        self.define("")
        self.conduct()
        self.petri("pack", "study/out")
        whole = (self.folder / "study/out.tar.gz").read_bytes()
        dice = random.Random(1)
        for place in [len(whole) - 1, *dice.sample(range(10, len(whole)), 10)]:
            changed = whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1:]
            for damaged in [whole[:place], changed]:
                (self.folder / "bad.tar.gz").write_bytes(damaged)
                self.assertIn("is damaged", self.petri("reproduce", "bad.tar.gz", status=2).stderr)

    def set_times(self, folder, scale, slower, noise=1):
        def replace(row):
            time = scale * (100 + noise * int(row[2])) * (slower if row[1] == "2m" else 1)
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
