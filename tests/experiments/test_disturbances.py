"""Runs that are stopped, killed, crowded or noisy."""

import os
import signal
import subprocess
from pathlib import Path

from experiment_case import ExperimentCase


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class SignalTest(ExperimentCase):
    def start_waiting(self, mode="wait"):
        """Returns petri, and the ids of the processes that the program has listed."""
        self.define(f"[program]\narguments = {mode} '{self.folder}'")
        process = self.start()
        self.wait_until((self.folder / "started").exists)
        return process, [int(pid) for pid in self.read("pids").split()]

    def test_the_time_for_which_petri_is_stopped_is_in_no_figure(self):
        process, (program,) = self.start_waiting()
        process.send_signal(signal.SIGSTOP)
        self.write("go", "")
        # The run is timed and reaped with no help from petri.
        self.wait_until(lambda: not Path(f"/proc/{program}").exists())
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.column("status"), ["ok"])

    def test_a_run_that_was_stopped_is_repeated(self):
        process, (program,) = self.start_waiting()
        os.kill(program, signal.SIGSTOP)
        self.wait_until(lambda: ") T " in Path(f"/proc/{program}/stat").read_text())
        os.kill(program, signal.SIGCONT)
        self.write("go", "")
        self.assertEqual(process.wait(), 0)
        self.assertEqual(process.stderr.read().count("starts again"), 1)
        self.assertNotEqual(int(self.read("pids")), program)
        self.assertEqual(self.column("status"), ["ok"])

    def test_no_descendant_outlives_kill_9(self):
        process, pids = self.start_waiting("spawn")
        self.assertEqual([is_alive(pid) for pid in pids], [True] * 3)
        process.kill()
        self.wait_until(lambda: not any(map(is_alive, pids)))

    def test_a_running_experiment_is_not_packed(self):
        self.start_waiting()
        self.assertIn("is running an experiment here",
                      self.petri("pack", "study/out", status=2).stderr)

    def test_a_busy_machine_is_reported(self):
        for _ in os.sched_getaffinity(0):
            hog = subprocess.Popen(["nice", "sh", "-c", "while :; do :; done"])
            self.addCleanup(hog.wait)
            self.addCleanup(hog.kill)
        self.define("[program]\narguments = sleep 600")
        self.assertIn("The machine was busy during 1 of the runs", self.conduct().stderr)
        self.assertGreater(float(self.column("other_load")[0]), 0.1)


class PrecisionTest(ExperimentCase):
    def define_noise(self, text):
        self.define(rf"""precision = 20%
            precision-of = score
            {text}
            [vary]
            workload = steady, noisy
            [workload steady]
            arguments = echo 100
            metric.score = (\d+)
            [workload noisy]
            arguments = alternate '{self.folder}' 80 120
            metric.score = (\d+)""", runs=2)

    def test_runs_are_added_where_the_interval_is_too_wide(self):
        self.define_noise("")
        self.conduct()
        # By hand: with six runs the interval is 100 ± 23.0, and with seven 97.1 ± 19.8, which
        # is 20.4%. With eight it is 100 ± 17.9.
        self.assertEqual(self.column("workload"), ["steady"] * 5 + ["noisy"] * 8)
        before = self.rows()
        self.conduct()
        self.assertEqual(self.rows(), before)

    def test_the_budget_ends_it_and_can_be_raised(self):
        self.define_noise("budget = 1ms")
        self.assertIn("2 of the combinations are not known to within 20%, and no more runs fit",
                      self.conduct().stderr)
        self.assertEqual(len(self.rows()), 4)
        self.conduct("experiment.budget=10min")
        self.assertEqual(len(self.rows()), 13)
