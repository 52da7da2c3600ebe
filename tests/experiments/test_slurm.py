"""petri experiment --slurm, on a one-node Slurm that the test starts on the loopback address."""

import getpass
import os
import socket
import subprocess

import harness
from experiment_case import ExperimentCase

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
MaxArraySize=2
PartitionName=main Nodes=ALL Default=YES State=UP Hidden=YES
"""


def find_free_ports():
    with socket.socket() as one, socket.socket() as other:
        for each in (one, other):
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in (one, other)]


class SlurmTest(ExperimentCase):
    def setUp(self):
        super().setUp()
        folder = self.folder / "slurm"
        config = self.write("slurm/slurm.conf", CONFIG.format(
            host=socket.gethostname().split(".")[0], ports=find_free_ports(),
            user=getpass.getuser(), folder=folder))
        self.slurm = {"SLURM_CONF": str(config)}
        self.write("slurm/munge.key", os.urandom(128).hex()).chmod(0o600)
        self.start_daemon("munged", "--foreground", "--force", f"--socket={folder}/munge.sock",
                          *(f"--{name}-file={folder}/munge.{name}"
                            for name in ["key", "pid", "seed", "log"]))
        self.wait_until((folder / "munge.sock").exists)
        self.start_daemon("slurmctld", "-D")
        self.start_daemon("slurmd", "-D")
        self.wait_until(lambda: "idle" in harness.run("sinfo", "-ah", env=self.slurm).stdout)

    def start_daemon(self, name, *arguments):
        daemon = subprocess.Popen([f"/usr/sbin/{name}", *arguments], cwd=self.folder,
                                  env={**harness.ENVIRONMENT, **self.slurm},
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)

    def test_a_cancelled_task_leaves_no_row_and_is_run_again(self):
        self.define(f"[vary]\nprogram.arguments = churn, wait '{self.folder}'")
        first = self.start("--slurm", env={**self.slurm, "SQUEUE_STATES": "suspended"})
        self.wait_until((self.folder / "started").exists)
        self.assertIsNone(first.poll())
        running = self.command("squeue", "-ah", "-t", "running", "-o", "%F_%K", env=self.slurm)
        self.command("scancel", running.stdout.strip(), env=self.slurm)
        self.assertEqual(first.wait(), 1)
        self.assertIn("1 of the runs have no result", first.stderr.read())
        self.assertIn("#SBATCH --exclusive", self.read("study/out/slurm/job.sh"))
        finished, = self.rows()

        self.write("go", "")
        self.assertEqual(self.start("--slurm", env=self.slurm).wait(), 0)
        self.assertEqual(self.column("status"), ["ok", "ok"])
        self.assertIn(finished, self.rows())

    def test_a_job_outlives_petri_and_is_neither_packed_nor_submitted_again(self):
        self.define(f"[program]\narguments = wait '{self.folder}'", runs=3)
        first = self.start("--slurm", env=self.slurm)
        self.wait_until((self.folder / "started").exists)
        first.kill()
        first.wait()
        self.assertIn("is still running",
                      self.petri("pack", "study/out", status=2, env=self.slurm).stderr)
        second = self.start("--slurm", env={**self.slurm, "SQUEUE_PARTITION": "other"})
        self.write("go", "")
        self.assertEqual(second.wait(), 0)
        self.assertNotIn("Submitted", second.stderr.read())
        self.assertEqual(self.column("status"), ["ok"] * 3)
        self.assertIn("--array=0-1\n", self.read("study/out/slurm/job.sh"))
        self.assertNotIn("[hardware]", self.read("study/out/lock.ini"))
        self.assertIn(f"processor = {self.column('host_cpu')[0]}",
                      self.read("study/out/runs/1-1/machine.ini"))
