"""The options of real launch scripts: each is honoured, accepted or refused with a reason."""

import re
import signal
from pathlib import Path

import harness

HERE = Path(__file__).parent
FLAG = re.compile(r"^ *(\S+) (\S+) += (\S*) +\{[^}]+\} \{([^}]+)\}$", re.MULTILINE)
NO_CORE = ["prlimit", "--core=0"]


class OptionTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.effects = ["-cp", harness.compile_java(HERE / "Effects.java"), "Effects"]

    def see(self, options, *subjects):
        return self.java(*options.split(), *self.effects, *subjects).stdout.split()

    def test_options_change_what_the_program_sees(self):
        subjects = ["depth", "traces", "boxes", "null", "direct", "unloads"]
        self.assertEqual(self.see("-Xbatch -Dsun.nio.MaxDirectMemorySize=4k", *subjects),
                         ["1024", "false", "false", "true", "true", "true"])
        self.assertEqual(self.see("""-Xbatch -XX:MaxJavaStackTraceDepth=2500 -Xnoclassgc
                                  -XX:-OmitStackTraceInFastThrow -XX:AutoBoxCacheMax=1000
                                  -XX:-ShowCodeDetailsInExceptionMessages
                                  -XX:MaxDirectMemorySize=4k""", *subjects),
                         ["2500", "true", "true", "false", "false", "false"])
        self.assertEqual(self.see("-XX:MaxJavaStackTraceDepth=-1", "depth"), ["3003"])
        self.assertEqual(self.see("-XX:-StackTraceInThrowable", "depth"), ["0"])

    def test_every_option_of_hotspot_is_known(self):
        listing = self.command(harness.HOTSPOT, "-XX:+UnlockDiagnosticVMOptions", "-XX:+UseG1GC",
                               "-XX:+UnlockExperimentalVMOptions", "-XX:+PrintFlagsFinal",
                               "-version").stdout
        flags = FLAG.findall(listing)
        self.assertGreater(len(flags), 800)
        # MaxMetaspaceSize's default is past every size, and an empty text is no value.
        options = [f"-XX:{'+' if value == 'true' else '-'}{name}" if kind == "bool"
                   else f"-XX:{name}={value}" for kind, name, value, _ in flags
                   if value != "" and name != "MaxMetaspaceSize"]
        self.java(f"-XX:VMOptionsFile={self.write('all', ' '.join(options))}", "-version")
        known = self.petri("reference", "options").stdout
        for _, name, value, _ in flags:
            if value == "" and not re.match("JVMCI|Shenandoah", name):
                self.assertRegex(known, rf"\b{name}\b")

    def test_only_collector_tuning_is_noted(self):
        result = self.java("-XX:MaxInlineLevel=15", "-XX:G1HeapWastePercent=5", "-XX:-UseNUMA",
                           "-XX:G1ReservePercent=25", *self.effects)
        self.assertEqual(re.findall(r"(\S+) has no effect", result.stderr),
                         ["-XX:G1HeapWastePercent=5", "-XX:G1ReservePercent=25"])
        for options in [["-XX:+UseNUMA"], ["-XX:heap.collector=mark-sweep", "-Xmn8m"]]:
            self.assertEqual(self.java(*options, "-XX:-PrintWarnings", *self.effects).stderr, "")

    def test_the_vms_text_can_go_to_standard_error(self):
        result = self.java("-XX:+DisplayVMOutputToStderr", "-XX:+PrintCommandLineFlags", "-version")
        self.assertEqual(result.stdout, "")
        self.assertIn("-XX:MaxHeapSize=", result.stderr)

    def test_final_flags_are_those_in_force(self):
        output = self.java("-XX:+UseG1GC", "-Xmx64m", "-XX:ActiveProcessorCount=3", "-Xss2m",
                           "-XX:-DoEscapeAnalysis", "-XX:MaxInlineLevel=9", "-XX:+PrintFlagsFinal",
                           "-XX:+PrintCommandLineFlags", "-version").stdout
        flags = {name: (value, origin) for _, name, value, origin in FLAG.findall(output)}
        self.assertEqual(len(flags) + 2, len(output.splitlines()))
        for name, value in {"MaxHeapSize": ("67108864", "command line"),
                            "ParallelGCThreads": ("3", "ergonomic"),
                            "MaxDirectMemorySize": ("0", "default"),
                            "ThreadStackSize": ("2048", "command line"),
                            "DoEscapeAnalysis": ("false", "command line"),
                            "UseSerialGC": ("false", "default"), "MaxInlineLevel": None}.items():
            self.assertEqual(flags.get(name), value, name)
        self.assertRegex(output.splitlines()[0], r"-XX:MaxHeapSize=67108864 .*-XX:\+UseG1GC ")
        self.assertEqual(self.see("-XX:OnError=true", "OnError", "UseSerialGC", "NewRatio",
                                  "MaxRAMPercentage"), ["true", "true", "2", "25.0"])

    def test_only_g1_has_a_region_size_of_g1(self):
        for option, has_it in [("-XX:+UseG1GC", True), ("-XX:+UseShenandoahGC", False)]:
            output = self.java(option, "-XX:+PrintCommandLineFlags", "-version").stdout
            self.assertEqual("G1HeapRegionSize" in output, has_it, output)

    def test_a_file_of_options_stands_in_its_place(self):
        self.write("options", "\ufeff-Xmx32m\r\n'-XX:OnError=a b'\t-XX:NewRatio=5\r\n")
        self.assertEqual(self.see("-Xmx64m -XX:VMOptionsFile=options -XX:NewRatio=4", "MaxHeapSize",
                                  "OnError", "NewRatio"), [str(32 << 20), "a", "b", "4"])
        self.write("nested", "-XX:VMOptionsFile=nested")
        for file, message in [("absent", "No such file"), ("nested", "cannot name another"),
                              ("/dev/zero", "larger than 4 MB"), (".", "Is a directory")]:
            self.assertIn(message, self.java(f"-XX:VMOptionsFile={file}", "A", status=1).stderr)

    def test_commands_run_once_and_after_the_heap_dump(self):
        result = self.java("-Xmx16m", "-XX:OnOutOfMemoryError=ls *.hprof; echo %p >>pid",
                           "-XX:OnOutOfMemoryError=echo last", "-XX:+HeapDumpOnOutOfMemoryError",
                           *self.effects, "heap", "heap")
        self.assertRegex(result.stdout, rf"(?s)\njava_pid{int(self.read('pid'))}.hprof\n.*\nlast\n"
                         r"false\nfalse\n\Z")
        self.java("-Xmx16m", "-XX:OnOutOfMemoryError=kill -9 %p", "-XX:+ExitOnOutOfMemoryError",
                  *self.effects, "heap", status=-signal.SIGKILL)

    def test_a_crash_is_reported_to_a_file_and_runs_commands(self):
        crash = [*NO_CORE, harness.JAVA, "-Xmx16m", "-XX:+CrashOnOutOfMemoryError"]
        result = self.command(*crash, "-XX:ErrorFile=%p.log", "-XX:OnError=cp %p.log copy",
                              *self.effects, "heap", status=-signal.SIGABRT)
        self.assertIn("Aborting due to java.lang.OutOfMemoryError: Java heap space", result.stdout)
        self.assertIn("at Effects.main", self.read("copy"))
        self.command(*crash, "-XX:-CreateCoredumpOnCrash", *self.effects, "heap", status=1)

    def test_a_hosts_hooks_are_called(self):
        include = harness.SYSTEM_JDK / "include"
        self.command("gcc", "-I", include, "-I", include / "linux", "-o", "host", HERE / "hooks.c")
        host = [*NO_CORE, "./host", harness.BUILD / "jdk/lib/server/libjvm.so"]
        self.assertRegex(self.command(*host, "exit", status=5).stdout,
                         r"\Ahooked: .*Using Serial\nexit hook 5\n\Z")
        self.assertRegex(self.command(*host, "abort", status=-signal.SIGABRT).stdout,
                         r"hooked: FATAL ERROR in native method: on purpose\nabort hook\n\Z")

    def test_a_young_generation_as_large_as_the_heap_is_shrunk(self):
        for collector in "serial", "cms", "g1":
            result = self.java(f"-XX:heap.collector={collector}", "-Xmx32m", "-Xmn32m",
                               *self.effects, "unloads")
            self.assertIn("-Xmn32m leaves no old generation", result.stderr)

    def test_a_pre_touched_heap_is_resident(self):
        self.assertLess(int(self.see("-Xms200m -Xmx400m", "resident")[0]), 100)
        for collector in "serial", "parallel", "cms", "g1", "immix", "semispace", "mark-sweep":
            seen = self.see(f"-XX:heap.collector={collector} -Xms200m -Xmx400m -XX:+AlwaysPreTouch",
                            "resident", "unloads", "resident")
            for megabytes in seen[0], seen[2]:
                self.assertIn(int(megabytes), range(200, 400), collector)

    def test_the_logs_of_java_8_are_written(self):
        result = self.java("-XX:+UseParallelGC", "-XX:-UseParallelOldGC", "-XX:+TraceClassLoading",
                           "-XX:+TraceClassUnloading", "-XX:+PrintAdaptiveSizePolicy",
                           "-XX:MaxTenuringThreshold=16", *self.effects, "unloads")
        self.assertRegex(result.stdout, r"(?s)class,load.* Effects .*class,unload.*Proxy")
        self.assertEqual(result.stderr, "petri: note: heap.max-tenuring-threshold cannot be 16, "
                         "so it is 15\n")

    def test_system_gc_can_be_a_concurrent_cycle(self):
        for collector in "cms", "g1":
            for mode in "false", "true":
                self.assertEqual(self.see(f"""-XX:heap.collector={collector} -XX:heap.verify=true
                    -XX:vm.deterministic={mode} -XX:+ExplicitGCInvokesConcurrent
                    -XX:+CMSScavengeBeforeRemark -XX:MaxTenuringThreshold=0
                    -Xlog:gc:file={collector}-{mode}""",
                                          "unloads", "unloads"), ["true", "true"])
                log = self.read(f"{collector}-{mode}")
                self.assertEqual(log.count("Pause Remark"), 2, log)
                self.assertNotIn("Pause Full", log)
