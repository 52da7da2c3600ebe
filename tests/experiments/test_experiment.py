"""petri experiment and petri report."""

import json
import os
import random
import shutil
import signal
import time
from html.parser import HTMLParser
from xml.etree import ElementTree

import harness
from experiment_case import COUNTS, ExperimentCase


class PlanTest(ExperimentCase):
    def plan(self, *arguments):
        return json.loads(self.conduct("--dry-run", "--json", *arguments).stdout)

    def test_runs_are_interleaved_in_a_seeded_order(self):
        self.define("[vary]\nvm.seed = 1..4\nHeap.Collector = 'Serial, PARNEW'", runs=2)
        plan = self.plan()
        self.assertEqual([row["run"] for row in plan], [1] * 8 + [2] * 8)
        self.assertEqual({row["heap.collector"] for row in plan}, {"serial", "parnew"})
        self.assertEqual(plan, self.plan())
        self.assertNotEqual(plan, self.plan("experiment.seed=2"))
        self.assertEqual(len(self.plan("heap.collector=serial")), 8)
        self.assertEqual(len(self.plan("vm.seed=7,8", "workload=h2,lru")), 16)
        self.assertFalse((self.folder / "study/out").exists())

    def test_mistakes_are_refused_with_their_line(self):
        for text, message in [
                ("[vary]\nheap.colector = serial", "did you mean heap.collector"),
                ("[vary]\nheap.collector = serial, g2", "did you mean g1"),
                ("[vary]\nworkload = tress", "did you mean trees"),
                ("[vary]\nheap.size = 8m, 8 MB", "twice"),
                ("[vary]\nvm.seed = 1..1000\nheap.workers = 1..200", "at most 100000 runs"),
                ("[setup unused]\nheap.yung = 1m", "did you mean heap.young"),
                ("baseline = nobody", "not a value in"),
                ("warm-up = 1", "needs workload.program.iteration"),
                ("window = iteration", "window needs workload.program.iteration"),
                ("precision = 0.02", "a percentage such as 2%"),
                ("perf-events = cycels", "did you mean cycles"),
                ("[vary]\nworkload = dacapo-xaln", "did you mean dacapo-xalan"),
                ("[workload program]\nmetric.wall_ms = (1)", "runs.csv uses that name"),
                ("[workload program]\nmetric.orders = orders", "needs a group"),
                ("[program]\noptions = -XX:+UseG9GC", "unrecognized option"),
                ("[program]\nclass-path = absent.jar", "absent.jar does not exist"),
                ("[vm]\njava = absent/java", "no java command")]:
            with self.subTest(text):
                self.define(text)
                line = len(self.read("study/e.ini").splitlines())
                self.assertRegex(self.conduct("--dry-run", status=2).stderr,
                                 rf"\Astudy/e.ini:{line}: .*{message}.*\n\Z")

    def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(self):
        for level in range(12):
            self.write(f"{level}.ini", f"include = {level + 1}.ini\n" * 10)
        self.write("12.ini", "")
        self.write("huge.ini", "; padding\n" * 500_000)
        self.write("vast.ini", "[vary]\n" + "".join(
            f"{name} = 1..256\n" for name in ["vm.seed", "heap.workers", "vm.processors"]))
        for file, message in [("0.ini", "at most 256 files"), ("huge.ini", "at most 4 MB"),
                              ("/dev/zero", "at most 4 MB"), ("vast.ini", "at most 100000 runs")]:
            result = self.command("prlimit", "--data=500000000", "--cpu=10", harness.PETRI,
                                  "experiment", file, status=2)
            self.assertIn(message, result.stderr)

    def test_a_vast_table_is_refused_under_a_cap_on_memory_and_time(self):
        self.define("")
        self.conduct()
        os.truncate(self.folder / "study/out/runs.csv", 100 << 30)
        result = self.command("prlimit", "--data=500000000", "--cpu=10", harness.PETRI, "report",
                              "study/out", status=2)
        self.assertIn("the limit of 256 MB", result.stderr)

    def test_shipped_experiments_are_valid(self):
        for file in harness.ROOT.glob("experiments/*.ini"):
            self.assertTrue(file.read_text().startswith("; "))
            self.petri("experiment", file, "--dry-run", f"setup.hotspot.vm.java={harness.HOTSPOT}",
                       f"dacapo.jar={self.write('dacapo.jar', '')}")


class RunTest(ExperimentCase):
    def test_a_folder_may_have_a_percent_sign_in_its_name(self):
        self.define("")
        self.petri("experiment", "study/e.ini", "--out", "50%promoted")
        self.assertGreater(int(self.rows("50%promoted")[0]["collections"]), 0)

    def test_a_colon_is_refused_only_where_java_cannot_take_it(self):
        self.define(f"[vary]\nvm.java = petri, {harness.HOTSPOT}")
        self.petri("experiment", "study/e.ini", "--out", "at 12:30")
        self.assertEqual([int(row["collections"]) > 0 for row in self.rows("at 12:30")], [True] * 2)
        (self.folder / "study").rename(self.folder / "a:b")
        self.assertIn("a:b/classes has a ':' in it",
                      self.petri("experiment", "a:b/e.ini", status=2).stderr)

    def test_each_collector_has_a_minimum_heap_of_its_own(self):
        self.define("min-heap = own\n[vary]\nheap.collector = mark-compact, semispace, zgc\n"
                    "heap.size = 1x, 2x\n[program]\narguments = keep 8")
        self.conduct()
        self.assertEqual(self.column("status"), ["ok"] * 4 + ["unsupported"] * 2)
        sizes = [int(size) >> 20 for size in self.column("min_heap_bytes")[:4]]
        self.assertEqual(sizes, [9, 9, 17, 17])
        self.assertEqual([int(size) >> 20 for size in self.column("heap_bytes")[:4]],
                         [9, 18, 17, 34])

    def test_times_from_unlike_processors_are_never_combined(self):
        self.write("made/runs.csv", "heap.collector,run,status,wall_ms,host_cpu\n"
                   "a,1,ok,10,fast\na,2,ok,50,slow\nb,1,ok,20,fast\nb,2,ok,150,slow\n")
        table = json.loads(self.petri("report", "made", "--json").stdout)
        self.assertEqual({(group["host_cpu"], group["wall_ms"]["mean"],
                           round(group["wall_ratio"]["mean"], 6))
                          for group in table if group["heap.collector"] == "b"},
                         {("fast", 20, 2), ("slow", 150, 3)})

    def test_each_outcome_has_its_status(self):
        self.define("""[vary]
            setup = fine, hungry, quiet, failing, stuck
            [workload program]
            expect = PASSED
            [setup fine]
            [setup hungry]
            program.arguments = keep 64
            [setup quiet]
            program.arguments = quiet
            [setup failing]
            program.arguments = exit
            [setup stuck]
            program.arguments = wait .
            experiment.timeout = 300ms""")
        table = self.conduct(status=1).stdout
        statuses = ["ok", "oom", "wrong-output", "failed", "timeout"]
        self.assertEqual(self.column("status"), statuses)
        self.assertGreater(int(self.rows()[0]["allocated_bytes"]), 20 << 20)
        for status in statuses[1:]:
            self.assertIn(f"1 {status}", table)
            self.assertIn(f"1 {status}", self.read("study/out/figures/time.svg"))
        self.assertIn("PASSED", self.petri("run", "study/out/runs/1-1/config.ini").stdout)

    def test_hotspot_is_a_baseline_with_nothing_substituted(self):
        self.define(f"""warm-up = 1
            baseline = hotspot
            [vary]
            setup = petri, hotspot
            heap.collector = serial, semispace
            [setup petri]
            vm.java = petri
            [setup hotspot]
            vm.java = {harness.HOTSPOT}
            [workload program]
            arguments = iterate
            iteration = ^round over$""")
        groups = json.loads(self.conduct("--json").stdout)
        petri, _, hotspot, lacking = self.rows()
        self.assertEqual((petri["full_collections"], hotspot["status"]), ("2", "ok"))
        self.assertEqual((hotspot["copied_bytes"], lacking["status"]), ("", "unsupported"))
        self.assertEqual(["wall_ratio" in group for group in groups], [True, False, False, False])
        self.assertIn("-Xmx8m", self.read("study/out/runs/3-1/command.txt"))

    def test_multiples_of_the_minimum_heap_are_the_same_for_all(self):
        self.define("[vary]\nheap.collector = serial, semispace\nheap.size = 0.5x, 3x\n"
                    "[program]\narguments = keep 8\noptions = -Da=b")
        self.conduct()
        sizes = [int(size) for size in self.column("heap_bytes")]
        minimum = sizes[1] // 3
        self.assertEqual(sizes, [minimum // 2, minimum * 3] * 2)
        self.assertTrue(8 << 20 < minimum < 16 << 20)
        self.assertEqual(self.column("status"), ["oom", "ok"] * 2)
        self.assertIn(f"size = {minimum >> 20}m", self.read("study/out/lock.ini"))
        self.assertNotIn("Finding", self.conduct().stderr)

    def test_killed_at_random_points_it_resumes_to_the_same_counts(self):
        self.define("[vary]\nheap.young = 1m, 2m, 3m\n[vm]\ndeterministic = true", runs=3)
        self.petri("experiment", "study/e.ini", "--out", "whole")
        dice = random.Random(1)
        for ending in [signal.SIGKILL, signal.SIGINT, signal.SIGKILL]:
            process = self.start()
            process.stderr.readline()
            time.sleep(dice.uniform(0, 0.2))
            process.send_signal(ending)
            process.wait()
        with open(self.folder / "study/out/runs.csv", "a") as table:
            table.write("1m,half a li")
        self.conduct()

        def counts(folder):
            return [[row[name] for name in ["id", *COUNTS]] for row in self.rows(folder)]
        self.assertEqual(counts("study/out"), counts("whole"))
        self.assertEqual(set(self.column("pause_sum_ms")), {""})

    def test_earlier_results_are_never_mixed_in_or_overwritten(self):
        self.define("")
        self.conduct()
        before = self.read("study/out/runs.csv")
        self.assertIn("heap.size was 8m and is now 9m",
                      self.conduct("heap.size=9m", status=2).stderr)
        self.write("study/classes/extra.txt", "")
        self.assertIn("classes has changed", self.conduct(status=2).stderr)
        self.assertEqual(self.read("study/out/runs.csv"), before)
        self.assertIn("holds other files",
                      self.petri("experiment", "study/e.ini", "--out", "study", status=2).stderr)

    def test_the_working_folder_can_be_the_class_path(self):
        self.write("study/classes/e.ini", "[program]\nclass-path = .\nmain = Subjekt\n"
                   "arguments = echo\n[experiment]\nruns = 1\n[heap]\nsize = 2x")
        command = ["experiment", "study/classes/e.ini", "--out", "study/classes/out"]
        self.assertIn("has no minimum heap", self.petri(*command, status=1).stderr)
        command += ["program.main=Subject", "heap.size=8m"]
        self.petri(*command)
        self.write("study/classes/notes.txt", "")
        self.assertIn("already done", self.petri(*command).stderr)

    def test_a_full_disk_loses_no_run(self):
        self.define("[vary]\nvm.seed = 1..24\n[program]\narguments = echo")
        limited = self.command("prlimit", "--fsize=3000", harness.PETRI, "experiment",
                               "study/e.ini", "--out", "study/out", status=1)
        self.assertIn("is the disk full?", limited.stderr)
        self.conduct()
        self.assertEqual(self.column("vm.seed"), [str(seed) for seed in range(1, 25)])

    def test_odd_names_stay_text(self):
        name = "=<script>a</script>, 'b' \"c\" $(touch made) `touch made` 100%s"
        quoted = "'" + name.replace("'", "'\\''") + "'"
        self.define(f"[vary]\nworkload = {quoted}\nheap.young = 1m, 2m\n"
                    f"[workload {quoted}]\narguments = echo {quoted}")
        self.conduct()
        self.conduct()
        self.assertEqual(self.column("workload"), ["'" + name] * 2)
        self.assertIn(f"echo|{name}", self.read("study/out/runs/1-1/stdout.txt"))
        self.assertEqual(list(self.folder.rglob("made")), [])

        tags, texts = [], []
        page = HTMLParser()
        page.handle_starttag = lambda tag, attributes: tags.append(tag)
        page.handle_data = texts.append
        page.feed(self.read("study/out/report.html"))
        self.assertNotIn("script", tags)
        self.assertIn(name, texts)
        picture = ElementTree.parse(self.folder / "study/out/figures/time.svg").getroot()
        self.assertIn("<script>a</script>", "".join(picture.itertext()))


class ReportTest(ExperimentCase):
    def write_rows(self, times):
        self.write("made/runs.csv", "heap.collector,run,status,wall_ms,pause_sum_ms\n" + "".join(
            f"{name},{run},ok,{time},1\n" for name in times for run, time in enumerate(times[name])
        ))

    def test_a_difference_within_the_noise_is_marked(self):
        self.write_rows({"a": [9, 10, 11], "b": [18, 20, 22], "c": [9, 10, 12]})
        _, _, slower, alike = self.petri("report", "made").stdout.splitlines()[:4]
        self.assertTrue(slower.endswith("2.00 (1.59 to 2.51)"), slower)
        self.assertTrue(alike.endswith("within noise"), alike)
        self.assertIn("2.22222222", self.read("made/figures/overhead.dat"))
        self.assertTrue((self.folder / "made/figures/time.pdf").read_bytes().startswith(b"%PDF"))

    def test_it_neither_runs_nor_follows_what_is_in_the_folder(self):
        self.write_rows({"a": [1, 2]})
        self.write("elsewhere/time.gp", "system 'touch made-by-script'")
        self.write("elsewhere/page", "mine")
        (self.folder / "made/figures").symlink_to("../elsewhere")
        (self.folder / "made/report.html").symlink_to("../elsewhere/page")
        shutil.copy(harness.BUILD / "lib/petri/plugins/serial.so", self.folder / "made/own.so")
        self.write("made/lock.ini", "[vm]\nplugin-path = .\n[heap]\ncollector = own\n")
        loaded = self.petri("report", "made", env={"LD_DEBUG": "files"}).stderr
        self.assertNotIn("own.so", loaded)
        self.assertEqual(list(self.folder.rglob("made-by-script")), [])
        self.assertEqual(sorted(path.name for path in (self.folder / "elsewhere").iterdir()),
                         ["page", "time.gp"])
        self.assertEqual(self.read("elsewhere/page"), "mine")

    def test_a_damaged_table_is_refused_with_its_line(self):
        self.write_rows({"a": [1, "soon"]})
        self.assertIn("runs.csv:3: expected a number",
                      self.petri("report", "made", status=2).stderr)
