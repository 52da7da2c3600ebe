"""Starting Petri: through java, with options and configs, and through petri run."""

import re
import shutil
from pathlib import Path

import harness


class LauncherTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.classes = harness.compile_java(Path(__file__).with_name("Show.java"))
        shutil.copytree(self.classes, self.folder / "app/clässes")
        self.write("app/base.ini", "[vm]\nprocessors = 3\n[program]\nclass-path = clässes\n")
        self.write("app/app.ini", "include = base.ini\n[program]\nmain = Show\n"
                   "arguments = one 'two words'\noptions = -Dcolour=red -Dstatus=7\n")

    def shown(self, result, subject):
        return re.findall(rf"^{subject} (.*)", result.stdout, re.MULTILINE)

    def test_the_vm_under_test_is_petri(self):
        result = self.java("-cp", self.classes, "Show")
        self.assertEqual(self.shown(result, "vm"), ["Petri"])
        self.assertEqual([path for path in self.shown(result, "mapped") if "libjvm" in path],
                         [str(harness.BUILD / "jdk/lib/server/libjvm.so")])

    def test_start_up_opens_only_what_the_run_uses(self):
        mapped = " ".join(self.shown(self.java("-Xmx32m", "-cp", self.classes, "Show"), "mapped"))
        self.assertNotRegex(mapped, "libgio|libjson|libgvc|libcgraph|g1.so|gc-log.so")

    def test_only_options_set_the_module_properties(self):
        result = self.java("-Djdk.module.addmods.0=absent", "-cp", self.classes, "Show")
        self.assertIn("Ignoring -Djdk.module.addmods.0=absent", result.stderr)

    def test_java_8s_extension_folders_are_refused(self):
        self.java("-Djava.ext.dirs=", "-version")
        result = self.java("-Djava.ext.dirs=lib", "-version", status=1)
        self.assertIn("-Djava.ext.dirs=lib is not supported", result.stderr)

    def test_plugins_never_come_from_the_working_folder(self):
        self.write("serial.so", "not a plugin")
        self.java("-XX:vm.plugin-path=:app:", "-XX:+UseSerialGC", "-cp", self.classes, "Show")

    def test_petri_run_keeps_arguments_and_status(self):
        result = self.petri("run", "app/app.ini", "--", "--three", "a=b", status=7)
        self.assertEqual(self.shown(result, "arguments"), ["one|two words|--three|a=b"])
        self.assertEqual(self.shown(result, "colour"), ["red"])

    def test_java_takes_the_class_path_and_options_of_a_config(self):
        result = self.java("-XX:Config=app/app.ini", "Show", status=7)
        self.assertEqual(self.shown(result, "(?:colour|processors)"), ["red", "3"])

    def test_precedence(self):
        def processors(run, *arguments, **options):
            return self.shown(run(*arguments, status=None, **options), "processors")
        option = "program.options=-XX:ActiveProcessorCount=4"
        self.assertEqual(processors(self.petri, "run", "app/app.ini", option), ["4"])
        self.assertEqual(processors(self.petri, "run", "app/app.ini", "vm.processors=5", option),
                         ["5"])
        ambient = {"JAVA_TOOL_OPTIONS": "-XX:vm.processors=2"}
        self.assertEqual(processors(self.java, "-XX:vm.processors=6", "-XX:Config=app/app.ini",
                                    "Show", env=ambient), ["6"])

    def test_options_from_the_environment_are_announced(self):
        result = self.java("-cp", self.classes, "Show",
                           env={"JAVA_TOOL_OPTIONS": "-Dcolour='dark \\red'  -Xint"})
        self.assertEqual(self.shown(result, "colour"), ["dark \\red"])
        self.assertIn("Picked up JAVA_TOOL_OPTIONS", result.stderr)

    def test_mistakes_take_one_line(self):
        self.write("bad.ini", "include = app/app.ini\n[heap]\nsise = 1g\n")
        self.write("loop.ini", "include = loop.ini\n")
        for file, message in [("bad.ini", "bad.ini:3: .*did you mean heap.size"),
                              ("loop.ini", "loop.ini:1: includes nest more than 16 deep"),
                              ("absent.ini", ".*cannot read the config absent.ini")]:
            self.assertRegex(self.petri("run", file, status=2).stderr, rf"\A{message}.*\n\Z")
            self.assertRegex(self.java(f"-XX:Config={file}", "Show", status=1).stderr,
                             rf"\A{message}.*\n\Z")

    def test_sizes_past_a_limit_are_refused_under_a_cap_on_memory_and_time(self):
        for option, limit in ("-Xmx31g", "30g"), ("-Xms1t", "30g"), ("-Xss2g", "1g"):
            result = self.command("prlimit", "--data=500000000", "--cpu=10", harness.JAVA, option,
                                  "-version", status=1)
            self.assertIn(f"the most allowed is {limit}", result.stderr)

    def test_a_c_program_can_host_the_vm(self):
        include = harness.SYSTEM_JDK / "include"
        self.command("gcc", "-I", include, "-I", include / "linux", "-o", "host",
                     Path(__file__).with_name("host.c"))
        result = self.command("./host", harness.BUILD / "jdk/lib/server/libjvm.so")
        self.assertEqual(result.stdout, "bad option -6, created 0, again -5, count 1, answer 42\n")

    def test_a_contradiction_is_a_bad_config(self):
        result = self.petri("run", "app/app.ini", "heap.size=8m", "heap.young=64m", status=2)
        self.assertRegex(result.stderr, r"64m.*8m")

    def test_explicit_collections_and_exhaustion_obey_their_options(self):
        classes = harness.compile_java(harness.ROOT / "tests/experiments/Subject.java")
        subject = ["-Xmx16m", "-verbose:gc", "-cp", classes, "Subject"]
        self.assertIn("System.gc()", self.java(*subject, "iterate").stdout)
        self.assertNotIn("System.gc()",
                         self.java("-XX:+DisableExplicitGC", *subject, "iterate").stdout)
        self.assertIn("Terminating due to java.lang.OutOfMemoryError: Java heap space", self.java(
            "-XX:+ExitOnOutOfMemoryError", *subject, "keep", "64", status=3).stdout)

    def test_a_servers_option_line_runs_unchanged(self):
        self.java(*"""-server -Xms1024m -Xmx1024m -Xmn384m -XX:MetaspaceSize=256m
            -XX:MaxMetaspaceSize=512m -XX:SurvivorRatio=8 -Xss512k -XX:-UseAdaptiveSizePolicy
            -XX:+PrintPromotionFailure -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=oom.hprof
            -XX:+UseConcMarkSweepGC -XX:+CMSParallelRemarkEnabled
            -XX:CMSInitiatingOccupancyFraction=70 -XX:+UseFastAccessorMethods
            -XX:+UseCMSInitiatingOccupancyOnly -XX:+PrintGCDetails -XX:+PrintGCDateStamps
            -XX:GCLogFileSize=100M -Xloggc:gc.log""".split(), "-cp", self.classes, "Show")
        self.assertIn("par new generation", self.read("gc.log"))
