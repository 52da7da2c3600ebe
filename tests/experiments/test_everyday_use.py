"""Configs and folders as people really have them."""

import shutil

from experiment_case import SUBJECT, ExperimentCase


class EverydayUseTest(ExperimentCase):
    def test_a_baseline_may_be_spelt_like_the_value(self):
        self.define("baseline = 12 MB\n[vary]\nheap.size = 8 MB, 12 MB")
        self.assertIn("Ratios are to heap.size = 12m", self.conduct().stdout)
        self.assertIn("already done", self.conduct().stderr)
        self.conduct("--dry-run", "experiment.baseline=Heap.Size = 12MiB")
        self.conduct("--dry-run", "experiment.baseline=13 MB", status=2)

    def test_no_further_options_is_a_value_too(self):
        self.define('[program]\noptions = -Da=b\n[vary]\nprogram.options = "", -Dc=d')
        self.conduct()

    def test_collections_to_draw_have_any_letter_case(self):
        self.define("[graph]\ncollections = Young, FULL\nwhen = never")
        self.conduct()

    def test_an_argument_may_start_with_a_hash(self):
        self.write("study/r.ini", SUBJECT)
        output = self.petri("run", "study/r.ini", r"program.arguments=#a #b '#c' \#d").stdout
        self.assertIn("#a|#b|#c|#d", output)

    def test_a_class_path_may_be_longer_than_a_command_line(self):
        (self.folder / "study/classes").rename(self.folder / 'study/é "#\\')
        for number in range(700):
            self.write(f"study/lib/{number:0200}.jar", "")
        program = "[program]\nclass-path = 'é \"#\\:lib/*'\n"
        self.write("study/r.ini", SUBJECT + program)
        self.assertIn("PASSED", self.petri("run", "study/r.ini", env={"LC_ALL": "C.UTF-8"}).stdout)
        self.define(program)
        self.petri("experiment", "study/e.ini", env={"LC_ALL": "C.UTF-8"})

    def test_links_that_lead_back_up_are_not_followed(self):
        for name in "abc":
            (self.folder / "study/classes" / name).symlink_to(".")
        self.define("")
        self.conduct()

    def test_a_table_outlives_its_runs(self):
        self.define("")
        self.conduct()
        table = self.read("study/out/runs.csv")
        shutil.rmtree(self.folder / "study/out/runs")
        self.assertIn("--out", self.conduct(status=2).stderr)
        self.assertEqual(self.read("study/out/runs.csv"), table)

    def test_a_report_leaves_other_figures_alone(self):
        self.write("paper/runs.csv", "run,status,wall_ms\n1,ok,5\n")
        self.write("paper/figures/by-hand.svg", "mine")
        (self.folder / "paper/figures/time.svg").symlink_to("by-hand.svg")
        self.petri("report", "paper")
        self.assertEqual(self.read("paper/figures/by-hand.svg"), "mine")
        self.assertIn("<svg", self.read("paper/figures/time.svg"))

    def test_an_archive_holds_working_and_empty_folders(self):
        (self.folder / "study/resources").mkdir()
        self.write("study/library.jar", "")
        self.define("[program]\nclass-path = .:classes:resources:library.jar")
        self.conduct()
        self.petri("pack", "study/out", "--out", "paper.tar.gz")
        self.petri("reproduce", "paper.tar.gz", "--out", "again", status=3)
        self.assertEqual(self.rows("again")[0]["status"], "ok")
        self.assertEqual(self.read("again/published/inputs/study/e.ini"), "")

    def test_an_experiment_may_have_thousands_of_setups(self):
        names = [f"S.{number}" for number in range(5000)]
        self.define("[vary]\nsetup = " + ", ".join(names).lower()
                    + "".join(f"\n[setup {name}]\nvm.seed = 1" for name in names))
        self.assertIn("S.4999 ", self.conduct("--dry-run").stdout)
