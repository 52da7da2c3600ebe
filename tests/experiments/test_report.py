"""The summaries, tables and figures of petri report, on results whose right values are known."""

import json
import re
from xml.etree import ElementTree

import harness

SETUPS = """[setup petri]
vm.java = petri
[setup hotspot]
vm.java = /opt/jdk/bin/java
"""


class ReportCase(harness.TestCase):
    def record(self, axes, columns, groups, lock=None):
        """Each group is its labels, and for each run its figures or the status of its failure."""
        lines = [f"{axes},run,status,{columns},id"]
        for number, (labels, runs) in enumerate(groups.items(), 1):
            for run, figures in enumerate(runs, 1):
                failed = isinstance(figures, str)
                values = [""] * len(columns.split(",")) if failed else figures
                lines.append(f"{labels},{run},{figures if failed else 'ok'},"
                             f"{','.join(map(str, values))},{number:03}-{run}")
        self.write("made/runs.csv", "\n".join(lines) + "\n")
        if lock is not None:
            self.write("made/lock.ini", lock)

    def table(self, name="means"):
        return json.loads(self.petri("report", "made", "--json", "--table", name).stdout)

    def means(self, name, table="means"):
        return [round(row[name]["mean"], 2) if name in row else None for row in self.table(table)]

    def report(self):
        result = self.petri("report", "made")
        self.assertEqual(result.stderr, "The report is made/report.html\n")
        return result.stdout

    def text_of(self, figure):
        root = ElementTree.parse(self.folder / f"made/figures/{figure}.svg").getroot()
        return [text.strip() for text in root.itertext() if text.strip()]

    def write_log(self, run, pauses):
        self.write(f"made/runs/{run}/gc.jsonl", "".join(
            json.dumps({"event": "pause", "time_ns": start * 1e6, "duration_ns": length * 1e6,
                        "spaces": [{"name": "old", "before": 9 << 20, "after": 4 << 20}]}) + "\n"
            for start, length in pauses))


class BoundTest(ReportCase):
    def test_a_slower_vm_is_not_charged_to_its_collector(self):
        self.record("setup,heap.collector", "wall_ms,cpu_ms,pause_sum_ms", {
            "petri,serial": [(330, 340, 30)], "petri,g1": [(360, 450, 10)],
            "hotspot,serial": [(1100, 2100, 100)], "hotspot,g1": [(1250, 3000, 50)]}, SETUPS)
        self.assertEqual(self.means("overhead"), [1.1, 1.2, 1.1, 1.25])
        self.assertEqual(self.means("cpu_overhead"), [1.1, 1.45, 1.05, 1.5])

    def test_only_collectors_and_heap_settings_share_a_distilled_time(self):
        for axis, labels, lock, shared in [
                ("heap.size", "1.5x 4x", "", True),
                ("g1.region-size", "1m 2m", "[heap]\ncollector = g1", True),
                ("program.options", "-XX:+UseG1GC -Xmn8m", "", True),
                ("setup", "a b", "[setup a]\nheap.collector = cms\ncms.fixed-occupancy = true\n"
                                 "[setup b]\nheap.size = 1g", True),
                ("setup", "a b", "[setup a]\n[setup b]\nvm.engine = interpreter", False),
                ("setup", "a b", "", False),
                ("program.options", "-XX:+UseG1GC -Xint", "", False),
                ("vm.engine", "compiler interpreter", "", False),
                ("vm.java", "petri java", "", False),
                ("vm.jdk", "17 25", "", False),
                ("workload.h2.arguments", "small large", "", False),
                ("workload", "h2 lru", "", False)]:
            with self.subTest(axis=axis, lock=lock):
                self.record(axis, "wall_ms,pause_sum_ms",
                            dict(zip(labels.split(), [[(110, 10)], [(500, 100)]])), lock)
                self.assertEqual(self.means("overhead"), [1.1, 5 if shared else 1.25])

    def test_processor_time_in_pauses_is_measured_or_else_taken_low(self):
        self.record("workload", "wall_ms,cpu_ms,pause_sum_ms,pause_cpu_ms", {
            "measured": [(100, 150, 30, 50)], "crowded": [(400, 100, 80, "")],
            "unknown": [(100, 100, "", "")]})
        self.assertEqual(self.means("cpu_overhead"), [1.5, 1.25, None])


class SummaryTest(ReportCase):
    def record_two_workloads(self, lock=None):
        def around(wall):
            return [(wall * share, 2 * wall * share, wall * share / 10) for share in (0.9, 1, 1.1)]
        self.record("workload,heap.collector", "wall_ms,cpu_ms,pause_sum_ms", {
            "x,a": around(10), "x,b": around(20), "x,c": around(5),
            "y,a": around(1000), "y,b": around(8000), "y,c": ["oom"] * 3}, lock)

    def test_a_geometric_mean_and_its_interval(self):
        self.record_two_workloads()
        base, other, starved = self.table("geometric-means")
        self.assertEqual(base["ratios"]["wall_ms"], {"mean": 1, "low": 1, "high": 1})
        # Four means, each with a squared relative error of 1/300 and the power 1/2, give 8 degrees
        # of freedom, and a margin of exp (2.3060 * sqrt (1 / 300)) = 1.14241.
        self.assertEqual([round(value, 3) for value in other["ratios"]["cpu_ms"].values()],
                         [4, 3.501, 4.570])
        self.assertEqual(starved, {"heap.collector": "c", "ratios": {}})
        self.assertRegex(self.report(), r"\nb +4.00 \(3.50 to 4.57\)")

    def test_every_figure_has_a_ratio_and_times_are_normalised_to_the_best(self):
        self.record_two_workloads()
        self.assertEqual({name: round(ratio["mean"], 6)
                          for name, ratio in self.table()[4]["ratios"].items()},
                         {"wall_ms": 8, "cpu_ms": 8, "pause_sum_ms": 8})
        self.assertEqual(self.means("wall_over_best"), [2, 4, 1, 1, 8, None])
        self.assertEqual(self.means("wall_over_best", "geometric-means"), [1.41, 5.66, None])

    def test_a_baseline_may_fix_several_axes(self):
        lock = f"[experiment]\nbaseline = hotspot, heap.collector=g1\n{SETUPS}"
        self.record("setup,heap.collector", "wall_ms", {
            "petri,g1": [(5,)], "petri,immix": [(8,)], "hotspot,g1": [(10,)],
            "hotspot,immix": ["unsupported"]}, lock)
        self.assertEqual(self.means("wall_ratio"), [0.5, 0.8, None, None])

        self.write("e.ini", "[vary]\nworkload = hello\nheap.collector = serial, g1\n"
                            "heap.size = 8m, 16m")
        for baseline, status in [("g1, 8m", 0), ("g1, serial", 2), ("g1, 9m", 2)]:
            self.petri("experiment", "e.ini", "--dry-run", f"experiment.baseline={baseline}",
                       status=status)

    def test_pauses_are_pooled_over_the_runs_without_their_warm_up(self):
        self.record("heap.collector", "collections,pause_sum_ms", {
            "a": [(1000, 1), (1, 1), "oom"], "lost": [(1, 1), (1, 1)]})
        self.write_log("001-1", [(0, 5000), *((i, i) for i in range(1, 1001))])
        for run, length in [("001-2", 1001), ("001-3", 9000), ("002-1", 1)]:
            self.write_log(run, [(0, length)])
        pooled, lost = self.table()
        self.assertEqual([round(value, 6) for value in pooled["pooled_pauses"].values()],
                         [1001, 501, 901, 991, 1000, 1001])
        self.assertNotIn("pooled_pauses", lost)

    def test_each_collector_has_one_minimum_heap(self):
        self.record("heap.collector,heap.size", "wall_ms,min_heap_bytes", {
            f"{name},{size}": [(1, megabytes << 20)]
            for name, megabytes in [("a", 10), ("b", 21)] for size in ["2x", "3x"]})
        self.report()
        self.assertIn("a & 10 \\\\\nb & 21 \\\\\n\\bottomrule",
                      self.read("made/figures/min-heaps.tex"))
        self.assertIn("Minimum heap (MB)", self.text_of("min-heap"))

    def test_findings_do_not_pass_noise_off_as_a_tie(self):
        self.record("heap.collector", "wall_ms", {"a": [(50,), (100,), (150,)],
                                                  "b": [(100,), (200,), (300,)]})
        self.assertIn("- Wall time: none is clearly over 5% above the least. Noise may explain why "
                      "one has 2.0 times as much; more runs would tell.", self.report())

    def test_findings_claim_only_what_the_runs_show(self):
        def around(wall, pause):
            return [(wall + step, pause + step / 100) for step in (-2, -1, 0, 1, 2)]
        self.record("heap.collector,heap.size", "wall_ms,pause_max_ms", {
            "a,2x": around(300, 1), "a,4x": around(250, 1), "b,2x": around(303, 1),
            "b,4x": around(101, 1), "c,2x": around(450, 1), "c,4x": around(450, 1),
            "d,2x": ["oom"] * 5, "d,4x": around(150, 1)})
        self.assertEqual(self.report().split("Found:\n")[1].splitlines(), [
            "- Wall time at 2x: a had the least, and c 50% more; noise may explain the gap to b.",
            "- Longest pause at 2x: none is clearly over 5% above the least.",
            "- Memory buys time: in a heap of 2x, b took 3.0 times as much wall time as in one of "
            "4x.",
            "- Out of memory, in some runs or all: d at 2x."])
        for least in [[(1,)], [(0,), (0,)]]:
            self.record("heap.collector", "pause_sum_ms",
                        {"a": least, "b": [(5,), (5,)], "c": [(9,), (9,)]})
            self.assertNotIn("Found", self.report())

    def test_the_report_remembers_a_busy_machine(self):
        self.record("heap.collector", "wall_ms,deterministic,other_load", {
            "a": [(1, 0, 0.01), (3, 0, 0.6), (3, 1, 0.6)]})
        self.report()
        self.assertIn("busy during 1 of the runs", self.read("made/report.html"))

    def test_a_column_of_the_users_own_gets_a_figure_under_a_safe_name(self):
        self.record("heap.collector", "wall_ms,time", {"a": [(1, 7)]},
                    "[experiment]\nfigures = time\n[workload w]\nmetric.time = (.*)")
        self.report()
        self.assertIn("0 7 nan nan", self.read("made/figures/time_.dat"))
        self.assertIn("0 1 nan nan", self.read("made/figures/time.dat"))

    def test_a_table_that_is_not_there_is_an_error(self):
        self.record("heap.collector", "wall_ms", {"a": [(1,)]})
        self.assertIn("geometric-means",
                      self.petri("report", "made", "--table", "gm", status=2).stderr)
        self.assertIn("nothing for",
                      self.petri("report", "made", "--table", "pauses", status=1).stderr)


class FigureTest(ReportCase):
    def render(self, pictures):
        for picture in pictures:
            with self.subTest(picture.name):
                self.command("rsvg-convert", "--zoom=0.2", "--output=seen.png", picture)

    def test_the_manuals_figures_render(self):
        self.render(harness.ROOT.glob("docs/experiments/*.svg"))

    def test_every_kind_of_figure_renders_at_a_papers_widths(self):
        columns = ("wall_ms,cpu_ms,collections,pause_sum_ms,mmu_10ms,latency_p50_ms,"
                   "latency_p999_ms,metered_p50_ms,min_heap_bytes")
        groups = {f"{workload},{collector},{size}": [(9 + run, 9, 2, 3, 0.5, 0.01, 2 + run, 1, 1e7)
                                                     for run in range(3)]
                  for workload in "xy" for collector in "ab" for size in ["2x", "3x", "4x"]}
        groups["y,b,3x"] = ["oom"] * 3
        self.record("workload,heap.collector,heap.size", columns, groups)
        for run in "123":
            self.write_log(f"001-{run}", [(10, 1), (20, 2)])
        self.write("made/runs/001-1/requests.csv", "due_ms,latency_ms\n5,0.01\n20,2.1\n30,0.01\n")
        self.report()

        pictures = {path.stem: path for path in self.folder.glob("made/figures/*.svg")}
        self.assertLessEqual(
            {"time", "time-normalised", "overhead", "cpu-overhead-summary", "pauses", "latency",
             "metered-latency", "requests", "utilisation", "occupancy", "min-heap"}, set(pictures))
        self.render(pictures.values())
        self.assertEqual([ElementTree.parse(pictures[name]).getroot().get("width")
                          for name in ["overhead-summary", "overhead"]], ["360", "756"])
        self.assertLessEqual({"geometric mean", "Heap size (times the minimum heap)",
                              "Left out: y, b, 3x (3 oom)."}, set(self.text_of("overhead-summary")))
        self.assertLessEqual({"0.01", "1", "50", "99.9"}, set(self.text_of("latency")))
        self.assertIn("0.005 1 nan nan\n0.015 2 nan nan", self.read("made/figures/requests.dat"))

    def test_values_of_any_size_can_be_drawn(self):
        for values in [(0, 0), (5, 5), (-3, -1), (1e-9, 1e18), (1, 1 + 1e-13)]:
            for axis in ["heap.size", "setup"]:
                with self.subTest(values=values, axis=axis):
                    self.record(axis, "wall_ms,pause_sum_ms,latency_p50_ms", {
                        size: [(value, 0, value)] * 2 for size, value in zip(["8m", "1g"], values)})
                    self.report()

    def test_users_text_stays_text_in_latex(self):
        self.record("setup", "wall_ms", {r"[a_b]\input{x}&#$%^~<>|--": [(1,), (3,)]})
        self.report()
        row = re.search(r"\\midrule\n(.*)\n", self.read("made/figures/means.tex"))[1]
        self.assertEqual(row, r"{}[{}a\_b]\textbackslash{}input\{x\}\&\#\$\%\textasciicircum{}"
                              r"\textasciitilde{}\textless{}\textgreater{}\textbar{}{}-{}- & "
                              r"2 ok & 2.0 $\pm$12.7 \\")
