"""The three formats of the collection log."""

import json
import re
from pathlib import Path

import harness

HERE = Path(__file__).parent

# The pieces of HotSpot 8's lines.
STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d{4}: \d+\.\d{3}: "
CHANGE = r"\d+K->\d+K\(\d+K\)"
SECONDS = r", \d+\.\d{7} secs\]"
TIMES = r" \[Times: user=\d+\.\d\d sys=\d+\.\d\d, real=\d+\.\d\d secs\] \n"
AGES = (r"\nDesired survivor size \d+ bytes, new threshold \d+ \(max 15\)\n"
        r"(- age +\d+: +\d+ bytes, +\d+ total\n)*")


def shapes(log):
    """The lines, without what varies: numbers, and the padding that depends on them."""
    return {re.sub(r" +", " ", re.sub(r"\d+", "0", line)).replace(" ]", "]")
            for line in log.splitlines() if "GC(" in line}


class LogTest(harness.TestCase):
    def churn(self, *options, rounds=200, java=harness.JAVA, status=0):
        classes = harness.compile_java(HERE / "Churn.java")
        return self.command(java, "-XX:+UseSerialGC", "-Xms20m", "-Xmx20m", *options, "-cp",
                            classes,
                            "Churn", str(rounds), status=status)

    @harness.only_on_17
    def test_unified_lines_have_hotspots_shapes(self):
        option = ("-Xlog:gc,gc+start,gc+heap,gc+metaspace,gc+cpu,gc+age=trace"
                  "::time,uptime,pid,tid,level,tags")
        self.assertEqual(shapes(self.churn(option).stdout),
                         shapes(self.churn(option, java=harness.HOTSPOT).stdout))

    def test_selections_outputs_and_decorators(self):
        result = self.churn("-Xlog:gc*,gc+heap*=off:stderr:none", '-Xlog:gc:file="a: b.log":um,tg',
                            "-Xlog:class+load")
        self.assertIn("GC(0) User=", result.stderr)
        self.assertNotIn("Tenured", result.stderr)
        self.assertRegex(self.read("a: b.log"), r"^\[\d+ms\]\[gc\] Using Serial\n")
        self.assertRegex(result.stdout, r"\[class,load\] Churn source: file:/")
        self.assertEqual(self.churn("-Xlog:gc", "-Xlog:disable").stdout, "")

    def test_mistakes_are_reported_at_start_up(self):
        for option, message in [
                ("-Xlog:gc=loud", 'no level "loud"'), ("-Xlog:gc::colour", 'no decorator "colour"'),
                ("-Xlog:gc:gc.log::filesize=big", "filesize"),
                ("-Xlog:gc:missing/gc.log", "No such file"),
                ("-Xloggc:missing/gc.log", "No such file"),
                ("-XX:gc-log.file=missing/gc.jsonl", "No such file")]:
            self.assertIn(message, self.churn(option, status=1).stderr)
        self.assertIn("selects nothing", self.churn("-Xlog:jit").stderr)

    def test_a_full_disk_is_reported_once(self):
        self.assertEqual(self.churn("-Xlog:gc:file=/dev/full").stderr.count("No space left"), 1)

    def test_unified_files_are_kept_and_rotated(self):
        self.write("gc.log", "earlier run")
        self.churn("-Xlog:gc:gc.log")
        self.assertEqual(self.read("gc.log.0"), "earlier run")
        self.churn("-Xlog:gc*:turn.log::filecount=2,filesize=1k", rounds=1000)
        self.assertEqual(sorted(file.name for file in self.folder.glob("turn*")),
                         ["turn.log", "turn.log.0", "turn.log.1"])

    def test_classic_details(self):
        self.churn("-Xloggc:gc.log", "-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps",
                   "-XX:+PrintTenuringDistribution")
        young = (rf"{STAMP}\[GC \(Allocation Failure\) {STAMP}\[DefNew{AGES}: {CHANGE}{SECONDS} "
                 rf"{CHANGE}{SECONDS}{TIMES}")
        full = (rf"{STAMP}\[Full GC \(System.gc\(\)\) {STAMP}\[Tenured: {CHANGE}{SECONDS} "
                rf"{CHANGE}, \[Metaspace: {CHANGE}\]{SECONDS}{TIMES}")
        self.assertRegex(self.read("gc.log"), rf"^({young})+{full}Heap\n def new generation ")

    def test_classic_lines_of_the_other_collectors(self):
        expected = {
            "parallel": [rf"\[GC \(Allocation Failure\) \[PSYoungGen: {CHANGE}\] {CHANGE}{SECONDS}",
                         rf"\[PSYoungGen: {CHANGE}\] \[ParOldGen: {CHANGE}\] {CHANGE}, \[Meta"],
            "cms": [r"\[GC \(CMS Initial Mark\) \[1 CMS-initial-mark: \d+K\(\d+K\)\] \d+K",
                    rf"\[CMS-concurrent-mark: \d\.\d+/\d\.\d+ secs\]{TIMES}"],
            "g1": [rf"\[GC pause \(G1 Evacuation Pause\) \(young\) \(initial-mark\){SECONDS}\n",
                   r"\[GC concurrent-root-region-scan-start\]\n", r"   \[Eden: \S+ Survivors: "],
        }
        for collector, patterns in expected.items():
            log = self.churn("-XX:-UseSerialGC", f"-XX:heap.collector={collector}",
                             "-XX:vm.deterministic=true", "-XX:cms.initiating-occupancy=10",
                             "-XX:g1.initiating-occupancy=10", "-XX:+PrintGCDetails",
                             rounds=2000).stdout
            for pattern in patterns:
                self.assertRegex(log, pattern)

    def test_classic_without_details(self):
        self.assertRegex(self.churn("-XX:+PrintGC").stdout,
                         rf"^(\[GC \(Allocation Failure\)  {CHANGE}{SECONDS}\n)+"
                         rf"\[Full GC \(System.gc\(\)\)  {CHANGE}{SECONDS}\n$")

    def test_classic_lines_around_a_pause(self):
        log = self.churn("-XX:gc-log.heap-at-gc=true", "-XX:gc-log.running-time=true",
                         "-XX:+PrintGCApplicationStoppedTime").stdout
        self.assertRegex(log, r"^Application time: \S+ seconds\n"
                              r"\{Heap before GC invocations=0 \(full 0\):\n( .*\n)+\[GC .*\n"
                              r"Heap after GC invocations=1 \(full 0\):\n( .*\n)+\}\n"
                              r"Total time for which application threads were stopped")

    def test_classic_rotation(self):
        self.churn("-Xloggc:gc.log", "-XX:+PrintGCDetails", "-XX:+UseGCLogFileRotation",
                   "-XX:NumberOfGCLogFiles=3", "-XX:GCLogFileSize=1k", rounds=3000)
        names = sorted(file.name for file in self.folder.iterdir())
        self.assertEqual([name.removesuffix(".current") for name in names],
                         ["gc.log.0", "gc.log.1", "gc.log.2"])
        self.assertEqual(sum(name.endswith(".current") for name in names), 1)

    def test_json_lines_add_up(self):
        self.churn("-XX:gc-log.file=gc.jsonl")
        first, *middle, last = map(json.loads, self.read("gc.jsonl").splitlines())
        pauses = [record for record in middle if record["event"] == "pause"]
        self.assertEqual((first["collector"], last["event"]), ("serial", "exit"))
        self.assertEqual((pauses[0]["kind"], pauses[-1]["cause"]), ("young", "System.gc()"))
        self.assertEqual(last["collections"], len(pauses))
        self.assertEqual(last["promoted_bytes"], sum(pause["promoted_bytes"] for pause in pauses))
        self.assertTrue(20_000_000 < last["allocated_bytes"] < 30_000_000)
        for pause in pauses:
            self.assertEqual(pause["after"], sum(space["after"] for space in pause["spaces"]))
            in_phases = sum(phase["duration_ns"] for phase in pause["phases"])
            self.assertTrue(0 < in_phases <= pause["duration_ns"])
