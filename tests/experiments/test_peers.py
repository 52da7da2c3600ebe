"""HotSpot's pauses as petri reports them, against the same run's own record of its safepoints."""

import re
from pathlib import Path

import harness
import peers
from experiment_case import ExperimentCase

COLLECTORS = ["serial", "parallel", "cms", "g1", "zgc", "shenandoah"]
COLLECTING = r"Collect|GC|CMS_|CGC_|G1(Pause|Concurrent|Try)|Z(Mark|Relocate|Operation)|Shenandoah"

# Each would spoil the log, if the program's options had the last word.
CLASSIC = ("-XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:+PrintTenuringDistribution "
           "-Xloggc:own.log -XX:+PrintGCApplicationStoppedTime -XX:+PrintSafepointStatistics "
           "-XX:PrintSafepointStatisticsCount=1")
UNIFIED = "-Xlog:disable -Xlog:gc*:file=gc.log:time -Xlog:safepoint:file=safepoints.log"


class PeerTest(ExperimentCase):
    def read_safepoints(self, version, run):
        """The milliseconds of each safepoint in which the collector worked."""
        folder = f"study/out/runs/{run}"
        if version == 8:
            names = re.findall(r"^\d+\.\d+: (\w+)", self.read(f"{folder}/stdout.txt"), re.MULTILINE)
            log = self.read(f"{folder}/gc.log")
        else:
            log = self.read(f"{folder}/safepoints.log")
            names = re.findall(r'(?:Entering safepoint region: |Safepoint ")(\w+)', log)
        times = ([int(time) / 1e6 for time in re.findall(r"Total: (\d+) ns", log)]
                 or [float(time) * 1e3 for time in re.findall(r"were stopped: ([\d.]+)", log)])
        return [time for name, time in zip(names, times) if re.search(COLLECTING, name)]

    def check(self, version, lacking):
        java = peers.find_java(version)
        classes = harness.compile_java(Path(__file__).with_name("Mixed.java"),
                                       options=["--release", "8"])
        self.write("study/e.ini", f"""[experiment]
            runs = 1
            [program]
            class-path = {classes}
            main = Mixed
            options = {CLASSIC if version == 8 else UNIFIED}
            [heap]
            size = 64m
            [vm]
            java = {java}
            [vary]
            setup = {", ".join(COLLECTORS)}
            [setup zgc]
            heap.size = 128m
            """ + "".join(f"[setup {name}]\nheap.collector = {name}\n" for name in COLLECTORS))
        self.conduct()
        for row in self.rows():
            collector = row["setup"]
            with self.subTest(collector):
                # Some vendors build Shenandoah and some do not.
                if collector in lacking or (collector, row["status"]) == ("shenandoah",
                                                                          "unsupported"):
                    self.assertEqual(row["status"], "unsupported")
                else:
                    self.check_row(row, self.read_safepoints(version, row["id"]))

    def check_row(self, row, safepoints):
        self.assertEqual(row["status"], "ok")
        self.assertGreater(len(safepoints), 2)
        # A full collection may follow a young one, or another full one, in one safepoint.
        self.assertIn(int(row["collections"]) - len(safepoints),
                      range(int(row["full_collections"]) + 1))
        self.assertLessEqual(float(row["pause_sum_ms"]), sum(safepoints))
        self.assertLessEqual(float(row["pause_max_ms"]), max(safepoints))
        self.assertLess(float(row["mmu_1ms"]), 1)
        self.assertEqual(row["stall_ms"] != "", row["setup"] == "zgc")

    def test_hotspot_8(self):
        self.check(8, ["zgc"])

    def test_hotspot_11(self):
        self.check(11, [])

    def test_hotspot_17(self):
        self.check(17, ["cms"])

    def test_hotspot_25(self):
        self.check(25, ["cms"])

    def test_what_a_vm_refuses_is_unsupported(self):
        self.define(f"""[vary]
            setup = zgc, range, clash, tiny
            [setup zgc]
            heap.collector = ZGC
            [setup range]
            vm.java = {harness.HOTSPOT}
            program.options = -XX:MaxTenuringThreshold=99
            [setup clash]
            vm.java = {harness.HOTSPOT}
            program.options = -XX:+UseG1GC -XX:+UseSerialGC
            [setup tiny]
            vm.java = {harness.HOTSPOT}
            heap.size = 1m""")
        self.conduct()
        self.assertEqual(self.column("status"), ["unsupported"] * 3 + ["oom"])
