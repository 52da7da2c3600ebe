"""Results that Petri 0.1.0 (commit 31d56cb) wrote keep opening, and keep being reproducible.

format-1/folder.tar.gz holds an experiment, its class and its results folder, less the PDFs and the
command lines. format-1/archive.tar.gz is what `petri pack` made of that folder.
"""

import hashlib
import json
import re
import statistics
from pathlib import Path

from experiment_case import ExperimentCase

KEPT = Path(__file__).with_name("format-1")


class FormatOneTest(ExperimentCase):
    def setUp(self):
        super().setUp()
        self.command("tar", "xf", KEPT / "folder.tar.gz")

    def test_every_figure_is_reported_and_no_result_changes(self):
        before = self.read("results/runs.csv")
        table = json.loads(self.petri("report", "results", "--json").stdout)
        self.assertEqual(self.read("results/runs.csv"), before)
        self.assertEqual([(group["heap.collector"], group["runs"]["ok"]) for group in table],
                         [("serial", 2), ("g1", 2)] * 2)
        rows = self.rows("results")[4:6]
        for name in ["wall_ms", "pause_sum_ms", "allocated_bytes"]:
            self.assertAlmostEqual(table[2][name]["mean"],
                                   statistics.mean(float(row[name]) for row in rows), places=2)

    def test_the_folder_and_the_archive_run_again(self):
        for source in ["results", KEPT / "archive.tar.gz"]:
            again = f"again-{Path(source).name}"
            result = self.petri("reproduce", source, "--out", again, status=None)
            self.assertRegex(result.stdout.splitlines()[-1],
                             "^(consistent|inconclusive|different): ", result.stderr)
            self.assertEqual([(row["id"], row["status"], row["stdout_sha256"])
                              for row in self.rows(again)],
                             [(row["id"], row["status"], row["stdout_sha256"])
                              for row in self.rows("results")])

    def test_the_folder_can_be_packed_without_the_private_files_that_its_hash_covers(self):
        self.write("classes/.env", "TOKEN")
        classes = self.folder / "classes"
        old_hash = hashlib.sha256(b"".join(path.name.encode() + b"\0" + path.read_bytes()
                                           for path in sorted(classes.iterdir()))).hexdigest()
        self.write("results/lock.ini", re.sub("(?m)^sha256 = .*", f"sha256 = {old_hash}",
                                              self.read("results/lock.ini")))
        self.assertRegex(self.petri("pack", "results").stderr, r"(?s)Left out.*\.env")
        self.petri("reproduce", "results.tar.gz", "--out", "again", status=None)
        self.assertEqual([row["status"] for row in self.rows("again")], ["ok"] * 8)
