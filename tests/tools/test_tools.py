"""The JDK's tools, and the commands that they send."""

import gzip
import re
from pathlib import Path

import harness
from running import HERE, Subject, wait_until

ON_PETRI = harness.JAVA.parent
ON_HOTSPOT = harness.SYSTEM_JDK / "bin"
KEPT = r"\n +\d+: +1234 +19744  Subject\$Kept\n"


def read_columns(output):
    heading, row = output.splitlines()
    return dict(zip(heading.split(), row.split()))


class ToolTest(harness.TestCase):
    def test_a_log_starts_and_ends_in_a_running_program(self):
        subject = Subject(self)
        subject.jcmd("GC.run")
        self.assertIn('no level "loud"', subject.try_jcmd("VM.log what=gc,gc=loud")[1])
        self.assertIn("cannot write", subject.try_jcmd("VM.log what=gc output=no/folder")[1])
        subject.jcmd("VM.log what=gc output=a:b.log decorators=tags")
        subject.jcmd("GC.run")
        subject.jcmd("VM.log disable")
        subject.jcmd("GC.run")
        self.assertEqual(subject.end(), "")
        self.assertRegex(self.read("a:b.log"), r"\A\[gc\] GC\(\d\) Pause Full .*ms\n\Z")

    def test_jstat_and_the_beans_agree_on_lxr(self):
        subject = Subject(self, "-XX:heap.collector=lxr", "-XX:+ExplicitGCInvokesConcurrent")
        subject.order("churn")
        subject.order("collect")
        wait_until(lambda: subject.read_counters()["sun.gc.collector.2.invocations"])
        figures = read_columns(self.command(ON_HOTSPOT / "jstat", "-gc", subject.pid).stdout)
        self.assertEqual((figures["FGC"], figures["CGC"]), ("0", "1"))
        self.assertEqual(int(figures["YGC"]) + 1, int(subject.order("count")))
        self.assertEqual(float(figures["EC"]) + float(figures["OC"]), 32768)

    def check_tools(self, tools):
        subject = Subject(self)
        subject.order("churn")
        subject.order("deadlock")

        def run(name, *arguments):
            return self.command(tools / name, *arguments).stdout

        self.assertIn(f"\n{subject.pid} Subject one two -Xmx32m\n", "\n" + run("jps", "-mv"))
        self.assertRegex(run("jmap", "-histo:live", subject.pid), KEPT)
        self.assertRegex(run("jstat", "-gccause", subject.pid),
                         "Heap Inspection Initiated GC +No GC")
        figures = read_columns(run("jstat", "-gc", "-t", subject.pid))
        self.assertEqual((int(figures["YGC"]) + 1, figures["FGC"]),
                         (int(subject.order("count")), "1"))
        self.assertEqual(sum(float(figures[name]) for name in ["S0C", "S1C", "EC", "OC"]), 32768)

        threads = run("jstack", "-l", subject.pid)
        self.assertIn("Found 1 deadlock.", threads)
        self.assertRegex(threads, r"synchronizers:\n\t- <0x\w+> \(a [\w.]+\.ReentrantLock")
        left = int(re.search(r'"left" .* nid=0x(\w+)', threads)[1], 16)
        self.assertEqual(Path(f"/proc/{subject.pid}/task/{left}/comm").read_text(), "left\n")
        self.assertRegex(run("jinfo", subject.pid),
                         r"(?s)java.vm.name=Petri.*-XX:MaxHeapSize=33554432.*Subject one two")
        self.assertEqual(subject.end(), "")
        self.assertFalse(subject.file.exists() or subject.socket.exists())

    def test_tools_that_run_on_petri(self):
        self.check_tools(ON_PETRI)

    def test_tools_that_run_on_hotspot(self):
        self.check_tools(ON_HOTSPOT)

    def test_a_console_finds_the_program_and_reads_its_beans(self):
        subject = Subject(self)
        classes = harness.compile_java(HERE / "Subject.java", HERE / "Console.java")
        result = self.java("-cp", classes, "Console", subject.pid)
        self.assertEqual(result.stdout.splitlines(),
                         ["[Subject one two]", "Petri", "Subject one two", subject.pid, "true",
                          "jvmtiDataDump"])
        self.assertIn("service:jmx:rmi:",
                      subject.read_counters()["sun.management.JMXConnectorServer.address"])


class CollectorTest(harness.TestCase):
    def test_every_collector_is_counted_and_inspected(self):
        for name in re.findall(r"^collector +(\S+)", self.petri("plugins").stdout, re.MULTILINE):
            with self.subTest(name):
                size = "-Xmx64m" if name == "none" else "-Xmx32m"
                subject = Subject(self, f"-XX:heap.collector={name}", size)
                subject.order("churn")
                self.assertRegex(subject.jcmd("GC.class_histogram"), KEPT)
                self.assertRegex(subject.jcmd("GC.class_histogram -all"), KEPT)

                def agree():
                    count, counters = int(subject.order("count")), subject.read_counters()
                    # Shenandoah's full pauses are in its bean of cycles, which is left out.
                    kinds = (0, 2) if name == "shenandoah" else range(3)
                    return count == sum(counters[f"sun.gc.collector.{kind}.invocations"]
                                        for kind in kinds) and counters

                counters = wait_until(agree)
                used = sum(counters[f"sun.gc.generation.{number}.used"] for number in range(2))
                self.assertGreater(used, 1234 * 16)
                self.assertEqual(used < 8 << 20, name != "none")
                subject.end()

    def test_the_survivor_spaces_take_turns(self):
        subject = Subject(self)
        for _ in range(3):
            subject.order("churn")
            subject.jcmd("VM.uptime")
            counters = subject.read_counters()
            empty = 2 - counters["sun.gc.collector.0.invocations"] % 2
            self.assertEqual(counters[f"sun.gc.generation.0.space.{empty}.used"], 0)
            self.assertGreater(counters[f"sun.gc.generation.0.space.{3 - empty}.used"], 0)


class CommandTest(harness.TestCase):
    def test_commands_answer(self):
        subject = Subject(self)
        for line, expected in [
            ("help", r"(?s)available:\n.*\nGC\.class_histogram\n"),
            ("help GC.heap_dump", r"Syntax: GC\.heap_dump <filename> \[-all\]"),
            ("GC.heap_info", r"eden space \d+K, used \d+K"),
            ("GC.finalizer_info", "No instances waiting"),
            ("GC.run\n# a comment\nGC.run_finalization\nVM.uptime", r"^\d+\.\d{3} s\n$"),
            ("VM.flags -all", r"bool UsePerfData += true"),
            ("VM.version", "^Petri version"),
            ("VM.info", r"(?s)Petri version.*java_command: Subject.*eden space.*libjvm\.so"),
            ("VM.stringtable", r"^StringTable statistics:\n.*\nNumber of entries +: +\d{3,}\n$"),
            ("VM.stringtable -verbose", r'(?m)^"java\.home"$'),
            ("VM.classloaders show-classes", r"(?s)'platform'.*\+-- 'app'.* Subject\$Kept\n"),
            ("VM.classloader_stats", r"\d+ +2 +\d+  \S+AppClassLoader\n"),
            ("VM.class_hierarchy java.lang.Number -s", r"\n\|--java.lang.Number/null\n\|  \|--"),
            ("VM.metaspace", r"\d+ classes loaded, 0 unloaded"),
            ("ManagementAgent.status", "Agent: disabled"),
        ]:
            self.assertRegex(subject.jcmd(line), expected)

    def test_mistakes_are_named(self):
        subject = Subject(self)
        for line, expected in [
            ("GC.rum", "did you mean GC.run"),
            ("GC.run now", "Unknown argument 'now'"),
            ("GC.heap_dump", "'filename' is mandatory"),
            ("GC.heap_dump 'a", "not closed"),
            ("GC.heap_dump -gz=10 a", "1 to 9"),
            ("GC.heap_dump missing/a", "No such file"),
            ("Thread.print -l=perhaps", "true or false"),
            ("VM.set_flag PrintGC true", "cannot be changed"),
            ("JFR.start", "no Flight Recorder"),
            ("ManagementAgent.start", "AgentConfigurationError"),
        ]:
            status, output = subject.try_jcmd(line)
            self.assertNotEqual(status, 0, line)
            self.assertRegex(output, expected)
        self.assertEqual(subject.send(b"2\0")[0], 101)
        self.assertIn("incomplete", subject.send(b"1\0jcmd\0")[1])
        self.assertIn("not recognized", subject.send(b"1\0getversion\0\0\0\0")[1])

    def test_a_dump_replaces_a_file_only_when_told_to(self):
        subject = Subject(self)
        dump = self.write("my heap.hprof", "precious")
        self.assertIn("File exists", subject.try_jcmd("GC.heap_dump 'my heap.hprof'")[1])
        self.assertEqual(dump.read_text(), "precious")
        subject.order("churn")
        subject.jcmd("GC.heap_dump -all -overwrite -gz=1 filename='my heap.hprof'")
        self.assertIn(b"HPROF BLOCKSIZE=1048576\0", dump.read_bytes()[:40])
        self.assertGreater(len(gzip.decompress(dump.read_bytes())), 1 << 20)
        self.assertRegex(gzip.decompress(dump.read_bytes()), rb"(?s)^JAVA PROFILE.*Subject\$Kept")
        self.assertEqual((list(self.folder.iterdir()), dump.stat().st_mode & 0o777),
                         ([dump], 0o600))

    def test_an_empty_dump_path_brings_the_default_back(self):
        subject = Subject(self, "-XX:HeapDumpPath=early.hprof")
        self.assertEqual(subject.send(b"1\0setflag\0HeapDumpPath\0\0\0")[0], 0)
        self.assertEqual(subject.send(b"1\0printflag\0HeapDumpPath\0\0\0")[1],
                         "-XX:HeapDumpPath=\n")

    def test_a_dump_at_the_first_error_can_be_asked_for_later(self):
        subject = Subject(self, "-Xmx8m")
        subject.jcmd("VM.set_flag HeapDumpPath late.hprof")
        self.command(ON_PETRI / "jinfo", "-flag", "+HeapDumpOnOutOfMemoryError", subject.pid)
        self.assertIn("-XX:+HeapDumpOnOutOfMemoryError", subject.jcmd("VM.flags"))
        subject.order("fill")
        subject.end()
        self.assertGreater((self.folder / "late.hprof").stat().st_size, 4 << 20)

    @harness.only_on_17
    def test_a_full_heap_can_be_inspected(self):
        subject = Subject(self, "-Xmx8m")
        self.assertEqual(subject.order("fill"), "full")
        self.assertIn("at Subject.fill(", subject.jcmd("Thread.print -l"))
        self.assertRegex(subject.jcmd("GC.class_histogram"),
                         r" 1: +\d+ +\d{7}  \[Ljava.lang.Object;")
        self.assertIn("Heap dump file created", subject.jcmd("GC.heap_dump full.hprof"))
        self.assertEqual(subject.order(""), "done")


class ObserverTest(harness.TestCase):
    def test_a_graph_is_drawn_with_settings_that_do_not_last(self):
        subject = Subject(self)
        subject.jcmd("Petri.graph objects kept.dot root=Subject.kept graph.max-nodes=5")
        self.assertIn("Kept", self.read("kept.dot"))
        self.assertNotIn("BufferedReader", self.read("kept.dot"))
        subject.jcmd("Petri.graph view=objects file=all.dot")
        self.assertIn("BufferedReader", self.read("all.dot"))
        self.assertIn("graph.root", subject.try_jcmd("Petri.graph objects a.dot rooot=a")[1])
        self.assertIn("objects", subject.try_jcmd("Petri.graph object a.dot")[1])

    def test_traces_start_and_stop(self):
        for options in [["-Xint"], ["-XX:compiler.threshold=20", "-Xbatch"]]:
            subject = Subject(self, *options)
            subject.order("search")
            subject.jcmd("Petri.loader_trace start first.txt")
            self.assertIn("already", subject.try_jcmd("Petri.loader_trace start other.txt")[1])
            subject.order("search")
            subject.order("deadlock")
            subject.jcmd("Petri.loader_trace stop")
            subject.jcmd("Petri.loader_trace start second.jsonl classes=java.sql.*")
            subject.order("load")
            subject.end()
            self.assertIn("CyclicBarrier", self.read("first.txt"))
            self.assertEqual(len(re.findall(r"class Missing: .*\n +1\. app is asked",
                                            self.read("first.txt"))), 300)
            self.assertNotIn("java.sql", self.read("first.txt"))
            self.assertIn("java.sql.Date", self.read("second.jsonl"))
            self.assertIn('"search"', self.read("second.jsonl"))

    def test_a_replay_has_the_pauses_between_start_and_stop(self):
        subject = Subject(self)
        subject.jcmd("GC.class_histogram")
        subject.jcmd("Petri.replay start run.html")
        subject.jcmd("GC.run")
        subject.jcmd("Petri.replay stop")
        page = self.read("run.html")
        self.assertIn("Diagnostic Command", page)
        self.assertNotIn("Heap Inspection", page)
        self.assertIn("only once", subject.try_jcmd("Petri.replay start again.html")[1])
        subject.order("churn")
        subject.end()
        self.assertEqual(self.read("run.html"), page)


class DeterministicTest(harness.TestCase):
    def test_a_tool_leaves_the_run_as_it_was(self):
        def run(name, *options):
            return Subject(self, "-XX:vm.deterministic=true", f"-Xlog:gc:file={name}", *options,
                           "-Dsubject.races=true")

        alone, watched = run("alone", "-XX:-UsePerfData"), run("watch", "-XX:+UsePerfData")
        self.assertIn("UseSerialGC", watched.jcmd("VM.flags"))
        self.assertIn("tools.may-disturb", watched.try_jcmd("GC.class_histogram")[1])
        self.assertEqual(watched.read_counters()["java.property.java.vm.name"], "Petri")
        self.assertEqual(watched.end(), alone.end())
        self.assertIn("Pause Young", self.read("alone"))
        self.assertEqual(self.read("watch"), self.read("alone"))

    def test_it_may_be_allowed_to_disturb_the_run(self):
        subject = Subject(self, "-XX:vm.deterministic=true", "-XX:tools.may-disturb=true")
        self.assertIn("at Subject.main(", subject.jcmd("Thread.print"))


class NewerJdkTest(harness.TestCase):
    def test_their_own_tools_work(self):
        homes = [home for home in harness.BUILD.glob("jdk-2*") if (home / "release").exists()]
        if not homes:
            self.skipTest("there is no newer JDK")
        for home in homes:
            subject = Subject(self, java=home / "bin/java")
            self.assertIn(f"{subject.pid} Subject\n", self.command(home / "bin/jps").stdout)
            self.assertRegex(self.command(home / "bin/jmap", "-histo", subject.pid).stdout, KEPT)
            subject.jcmd("Thread.dump_to_file -format=json -overwrite threads.json")
            self.assertIn("Subject.main", self.read("threads.json"))
