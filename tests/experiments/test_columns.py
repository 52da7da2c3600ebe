"""What the columns of runs.csv hold: the measured window, metrics, counters and latencies."""

import csv
import json
import shutil
from pathlib import Path

import harness
from experiment_case import ExperimentCase

MB = 1 << 20
ROUNDS = "[workload program]\narguments = rounds\niteration = ^round over\n"

# For the template's collector: each array of a megabyte is counted, and stalls for 2 ms.
COUNTING = """
static gpointer (*plain_allocate) (PetriCollector *, PetriMutator *, gsize, const char **);

static gpointer
counting_allocate (PetriCollector *self, PetriMutator *mutator, gsize size, const char **failure)
{
  const PetriHost *host = ((PetriPlan *) self)->host;
  gint64 start = host->now ();
  gpointer memory = plain_allocate (self, mutator, size, failure);

  if (size == 1 << 20)
    {
      petri_counter_add (host->declare_counter ("megabytes", PETRI_COUNTER_SUM), 1);
      host->declare_counter ("latest", PETRI_COUNTER_LEVEL)->value = size;
      g_usleep (2000);
      host->report_stall (mutator, "Pacing", start);
    }
  return memory;
}

static PetriCollector *
counting_create (const PetriHost *host, GError **error)
{
  PetriCollector *self = create (host, error);

  plain_allocate = self->allocate;
  self->allocate = counting_allocate;
  return self;
}

PETRI_DEFINE_COLLECTOR ("own", counting_create, NULL, "Counts and stalls")
"""


class WindowTest(ExperimentCase):
    def test_allocation_is_that_of_the_measured_iterations_in_any_heap(self):
        self.define("warm-up = 2\nwindow = iteration\n[vary]\nheap.size = 16m, 400m\n"
                    f"heap.collector = serial, g1\n{ROUNDS}")
        self.conduct()
        for row in self.rows():
            self.assertIn(int(row["allocated_bytes"]) - 20 * MB, range(1024))
            outside_pauses = max(float(row["wall_ms"]) - float(row["pause_sum_ms"]), 0)
            self.assertAlmostEqual(float(row["mutator_ms"]), outside_pauses, delta=0.01)
        self.assertEqual(len(set(self.column("allocated_bytes"))), 1)
        self.assertEqual(self.column("full_collections")[2:], ["0", "0"])

    def test_by_default_the_window_ends_with_the_process(self):
        self.define(f"warm-up = 2\n{ROUNDS}[heap]\nsize = 400m")
        self.conduct()
        self.assertEqual(self.column("full_collections"), ["1"])
        self.assertEqual(int(self.column("allocated_bytes")[0]) // MB, 25)


class MetricTest(ExperimentCase):
    def test_a_metric_is_the_first_group_of_the_last_line_that_matches(self):
        self.define(r"""figures = Orders
            [vary]
            workload = shop.one, other
            [workload shop.one]
            arguments = rounds
            metric.Orders = orders: (\d+)
            metric.error = error ([-+.e\d]+)$
            metric.absent = nothing (\d+)
            metric.iteration_ms = orders: (\d+) in a (?<unit>s)
            [workload other]
            arguments = echo""")
        table = json.loads(self.conduct("--json").stdout)
        self.assertEqual([[row[name] for name in ["Orders", "error", "absent", "iteration_ms"]]
                          for row in self.rows()], [["30", "1.5e-07", "", "30000"], [""] * 4])
        self.assertEqual(table[0]["Orders"]["mean"], 30)
        self.assertIn("already done", self.conduct().stderr)
        self.petri("reproduce", "study/out", "--out", "again", status=3)
        self.assertEqual(self.rows("again")[0]["Orders"], "30")

    def test_counters_stalls_and_phases_of_a_plugin(self):
        self.petri("new", "collector", "own")
        source = self.read("own/own.c")
        self.write("own/own.c", source[:source.index("PETRI_DEFINE_COLLECTOR")] + COUNTING)
        self.command("scons", "-C", "own")
        self.define("warm-up = 2\nwindow = iteration\nfigures = counter_megabytes\n[vary]\n"
                    f"heap.collector = own, mark-compact\n{ROUNDS}[vm]\nplugin-path = ../own")
        self.conduct()
        own, plain = self.rows()
        self.assertEqual((own["counter_megabytes"], own["counter_latest"]), ("20", str(MB)))
        self.assertEqual((plain["counter_megabytes"], plain["stall_ms"]), ("", "0"))
        self.assertGreaterEqual(float(own["stall_ms"]), 40)
        self.assertGreater(int(plain["side_table_bytes"]), 0)

        log = [json.loads(line) for line in self.read("study/out/runs/2-1/gc.jsonl").splitlines()]
        pauses = [record for record in log if record["event"] == "pause"]
        measured = pauses[int(plain["warm_up_collections"]):][:int(plain["collections"])]
        self.assertAlmostEqual(sum(float(plain[name]) for name in plain if "phase_" in name),
                               sum(phase["duration_ns"] / 1e6
                                   for pause in measured for phase in pause["phases"]))

    def test_perf_events_are_split_between_pauses_and_the_program(self):
        self.define(f"""perf-events = page-faults cycles
            [vary]
            vm.java = petri, {harness.HOTSPOT}
            [program]
            arguments = keep 4""")
        self.conduct()
        petri, hotspot = self.rows()
        if petri["perf_page_faults"] == "":
            self.skipTest("perf_event_open is forbidden here")
        whole, paused, mutator = (int(petri[f"perf_page_faults{part}"])
                                  for part in ["", "_paused", "_mutator"])
        self.assertTrue(0 < paused < whole == paused + mutator)
        self.assertGreater(int(hotspot["perf_page_faults"]), 0)
        self.assertEqual(hotspot["perf_page_faults_paused"], "")
        self.assertNotEqual(petri["perf_cycles"], "0")

    def test_requests_wait_for_the_pauses_that_they_meet(self):
        self.write("study/e.ini", f"""[experiment]
            runs = 1
            [vary]
            workload = sessions, followers, catalogue
            vm.java = petri, {harness.HOTSPOT}
            program.arguments = small
            [heap]
            size = 24m
            young = 2m""")
        self.conduct()
        for row in self.rows():
            levels = [float(row[f"latency_{level}_ms"])
                      for level in ["p50", "p90", "p99", "p999", "p9999", "max"]]
            self.assertEqual(levels, sorted(levels))
            self.assertGreater(float(row["iteration_ms"]), 0)
            folder = f"study/out/runs/{row['id']}"
            requests = list(csv.DictReader(self.read(f"{folder}/requests.csv").splitlines()))
            self.assertAlmostEqual(max(float(request["latency_ms"]) for request in requests),
                                   levels[-1], delta=0.001)
            self.assertTrue(0 < float(requests[0]["due_ms"]) < float(row["process_ms"]))


class DaCapoTest(ExperimentCase):
    def setUp(self):
        super().setUp()
        classes = harness.compile_java(Path(__file__).with_name("DaCapoStandIn.java"))
        self.command(harness.SYSTEM_JDK / "bin/jar", "cfe", "study/dacapo.jar", "DaCapoStandIn",
                     "-C", classes, ".")
        self.write("study/dacapo/dat/h2/rows", "")
        self.write("study/e.ini", "[experiment]\nruns = 1\nwarm-up = 2\n[vary]\n"
                   "workload = dacapo-h2, dacapo-xalan, dacapo-fop\n"
                   "[dacapo]\njar = dacapo.jar\nsize = small\nthreads = 2\n[heap]\nsize = 64m")

    def test_only_the_last_iteration_counts_and_it_must_pass(self):
        self.conduct(status=1)
        h2, xalan, fop = self.rows()
        self.assertEqual(self.column("status"), ["ok", "ok", "wrong-output"])
        self.assertIn("h2 -n 3 -s small -t 2\n", self.read("study/out/runs/1-1/stdout.txt"))
        self.assertEqual([h2[name] for name in ["iteration_ms", "collections", "latency_p50_ms",
                                                "latency_p99_ms", "latency_p999_ms",
                                                "metered_p50_ms", "metered_p999_ms"]],
                         ["300", "0", "0.300", "0.900", "1.200", "3", "12"])
        self.assertEqual(int(h2["allocated_bytes"]) // 100_000, 10)
        self.assertEqual((xalan["iteration_ms"], xalan["latency_p50_ms"]), ("300", ""))

    def test_an_archive_leaves_dacapo_to_its_reader(self):
        self.conduct("workload=dacapo-h2", "vm.deterministic=true")
        self.assertRegex(self.petri("pack", "study/out", "--out", "paper.tar.gz").stderr,
                         "(?s)Left out.*dacapo.jar")
        shutil.move(self.folder / "study", self.folder / "theirs")
        self.petri("reproduce", "paper.tar.gz", "--out", "again",
                   "--map", "../dacapo.jar=theirs/dacapo.jar")

    def test_the_jar_must_be_given(self):
        self.assertIn("give its jar in [dacapo]", self.conduct("dacapo.jar=", status=2).stderr)
