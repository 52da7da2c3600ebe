"""vm.deterministic: the same settings and seed give the same run, wherever it happens."""

import re
import shutil
from pathlib import Path

import harness
import scenarios

HERE = Path(__file__).parent
PROGRAMS = [HERE / "Race.java", HERE / "Surroundings.java", HERE / "Waiting.java"]
DETERMINISTIC = "-XX:vm.deterministic=true"
ONE_CORE = ["taskset", "--cpu-list", "0"]
ELSEWHERE = {"TZ": "Asia/Tokyo", "LC_ALL": "POSIX", "HOME": "/", "COLOUR": "red"}
WORKLOADS = harness.class_path(harness.BUILD / "lib/petri/workloads-8.jar",
                               harness.BUILD / "lib/petri/workloads-17.jar",
                               harness.JARS / "h2.jar")
JRUBY = "/usr/bin/jruby"
REPEATS = 10 if harness.SOAK else 2


class DeterministicTest(harness.TestCase):
    def observe(self, *arguments, prefix=(), env=None):
        """All that a run prints, and its log of collections."""
        result = self.command(*prefix, harness.JAVA, DETERMINISTIC, "-XX:gc-log.file=gc.jsonl",
                              *arguments, env=env)
        return result.stdout, result.stderr, self.read("gc.jsonl")

    def check_repeats(self, *arguments):
        first = self.observe(*arguments)
        self.assertGreater(len(first[2].splitlines()), 2, "the run should collect")
        for run in range(1, REPEATS):
            again = self.observe(*arguments, prefix=ONE_CORE if run % 2 else (), env=ELSEWHERE)
            self.assertEqual(first, again)
        return first

    def test_a_race_repeats_under_each_collector(self):
        for collector in ["serial", "parnew", "parallel", "cms", "g1", "shenandoah", "lxr"]:
            with self.subTest(collector):
                self.check_repeats(f"-XX:heap.collector={collector}", "-Xmx16m", "-cp",
                                   harness.compile_java(*PROGRAMS), "Race")

    def test_another_seed_gives_another_schedule(self):
        race = ["-cp", harness.compile_java(*PROGRAMS), "Race"]
        trails = {self.observe(f"-XX:vm.seed={seed}", *race)[0].split()[1] for seed in [1, 2, 3]}
        self.assertEqual(len(trails), 3)

    def test_real_programs_repeat(self):
        for main in ["apps.Javac", "apps.H2Bank"]:
            for collector in ["serial", "parallel", "cms", "g1"] if harness.SOAK else ["parallel"]:
                with self.subTest(main=main, collector=collector):
                    self.check_repeats(f"-XX:heap.collector={collector}", "-Xmx64m", "-Xmn8m",
                                       "-cp", WORKLOADS, main, "small")

    @harness.soak_only
    def test_a_program_with_foreign_functions_repeats(self):
        logs = set()
        for _ in range(REPEATS):
            self.command(JRUBY, f"-J{DETERMINISTIC}", "-J-XX:gc-log.file=gc.jsonl", "-e",
                         "puts Time.now, File.stat('.').mtime",
                         env={"JAVA_HOME": str(harness.BUILD / "jdk")})
            logs.add(self.read("gc.jsonl"))
        self.assertEqual(len(logs), 1)

    def test_the_longest_timeouts_never_end(self):
        self.assertEqual(scenarios.Scenario("threads/LongTimeouts").check(DETERMINISTIC), "")

    def survey(self, place, names, start, env=None):
        for name in names:
            self.write(f"{place}/work/data/{name}", name)
        self.write(f"{place}/beside", "agar")
        shutil.copytree(self.folder / "program", self.folder / place / "program")
        arguments = [word.format(self.folder / place / "program") for word in start]
        result = harness.run(harness.JAVA, DETERMINISTIC, *arguments,
                             cwd=self.folder / place / "work", env=env)
        self.assertEqual(result.returncode, 0, result.stderr)
        shutil.rmtree(self.folder / place)
        return result.stdout

    def test_the_folder_and_the_environment_do_not_show(self):
        shutil.copytree(harness.compile_java(*PROGRAMS), self.folder / "program")
        self.command(harness.SYSTEM_JDK / "bin/jar", "cfe", "program/app.jar", "Surroundings",
                     "-C", "program", "Surroundings.class")
        for start in [["-cp", "{}", "Surroundings"], ["-jar", "{}/app.jar"]]:
            with self.subTest(start[0]):
                here = self.survey("here", "abcdef", start)
                self.assertEqual(here, self.survey("far/far away", "fdbeca", start, ELSEWHERE))
                self.assertIn("[a, b, c, d, e, f]", here)
                self.assertIn("holds agar", here)
                self.assertIn("the link is as written: true", here)

    def test_blocked_threads_stop_no_others(self):
        result = self.java(DETERMINISTIC, "-cp", harness.compile_java(*PROGRAMS), "Waiting")
        self.assertEqual(result.stdout, "hours 24\npiped 1048576\nsent 7\n")

    def test_simulated_pauses_shorten_with_more_workers(self):
        def find_pauses(workers):
            log = self.java(DETERMINISTIC, "-XX:turns.parallel-pauses=true", "-XX:+UseParallelGC",
                            f"-XX:heap.workers={workers}", "-Xms90m", "-Xmn30m",
                            "-Xlog:gc,gc+phases", "-XX:heap.verify=true", "-cp",
                            harness.compile_java(HERE / "Wide.java"), "Wide").stdout
            return [float(re.search(rf"{name}.* ([\d.]+)ms", log)[1])
                    for name in ("Pause Young", "Marking Phase")]

        for alone, shared in zip(find_pauses(1), find_pauses(16)):
            self.assertTrue(alone / 16 < shared < alone / 4, (alone, shared))
