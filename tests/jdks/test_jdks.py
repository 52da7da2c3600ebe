"""OpenJDK 21 and 25. A version is skipped unless the build has found it; see docs/installing.md."""

import configparser
import json
import shutil
from pathlib import Path

import harness
import scenarios

HERE = Path(__file__).parent
FOREIGN = harness.BUILD / "test-plugins/libforeign.so"
PREVIEWS = ["--enable-preview", "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--enable-native-access=ALL-UNNAMED"]
EAGER = ["-XX:compiler.threshold=20", "-XX:compiler.background=false"]

# The ways in which frames are saved and restored.
SWITCHING = [[], ["-XX:heap.collector=semispace", "-XX:heap.stress=1m", "-XX:heap.verify=true",
                  "-XX:compiler.frame-pointers=true", *EAGER]]
if harness.SOAK:
    SWITCHING += [["-Xint"], [*EAGER, "-XX:compiler.stress=200"]]
    SWITCHING += [[f"-XX:heap.collector={name}", "-Xmx32m", "-XX:heap.verify=true"]
                  for name in ["parallel", "cms", "g1", "shenandoah", "lxr", "handles", "immix"]]


class Newer:
    version: int

    def setUp(self):
        super().setUp()
        self.home = harness.BUILD / f"jdk-{self.version}"
        if not (self.home / "release").exists():
            self.skipTest(f"there is no JDK {self.version}")
        self.system = (self.home / "release").resolve().parent

    def compile(self, name):
        self.command(self.system / "bin/javac", "-J-XX:TieredStopAtLevel=1", "--enable-preview",
                     f"--release={self.version}", "-d", ".", HERE / f"{name}.java")

    def run_on(self, home, *arguments):
        return self.command(home / "bin/java", *PREVIEWS, *arguments).stdout

    def check_like_hotspot(self, option_sets, name, *arguments):
        self.compile(name)
        expected = self.run_on(self.system, name, *arguments)
        for options in option_sets:
            with self.subTest(options):
                self.assertEqual(self.run_on(self.home, *options, name, *arguments), expected)

    def test_every_import_of_the_jdk_is_exported(self):
        def list_symbols(option, *libraries):
            listing = self.command("nm", "--dynamic", "--format=just-symbols", option, *libraries)
            return {line.split("@")[0] for line in listing.stdout.splitlines()
                    if line.startswith(("JVM_", "jio_"))}

        plugin = harness.BUILD / f"lib/petri/plugins/openjdk{self.version}.so"
        imports = list_symbols("--undefined-only", *self.system.glob("lib/*.so"))
        self.assertIn("JVM_CurrentCarrierThread", imports)
        self.assertEqual(imports - list_symbols("--defined-only", plugin), set())

    def test_scenarios(self):
        if self.version < harness.JDK_VERSION:
            self.skipTest("the scenarios are compiled for the default JDK, which is newer")
        chosen = scenarios.find()[::1 if harness.SOAK else 3]
        scenarios.compile_all(chosen)
        for scenario in chosen:
            with self.subTest(scenario.name):
                self.assertEqual(scenario.check(java=self.home / "bin/java"), "")

    def test_reflection_refuses_wrong_arguments_however_often(self):
        self.check_like_hotspot([[], EAGER], "WrongArguments")

    def test_virtual_threads(self):
        self.check_like_hotspot(SWITCHING, "VirtualThreads", "2000")

    def test_virtual_threads_can_be_platform_threads(self):
        self.compile("Switches")
        self.assertIn("BoundVirtualThread unlisted",
                      self.run_on(self.home, "-XX:-VMContinuations", "Switches"))

    def test_finalization_can_be_disabled(self):
        self.compile("Switches")
        for word, count in [("enabled", 1), ("disabled", 0)]:
            self.assertIn(f"finalized {count}, finalizer threads {count}",
                          self.run_on(self.home, f"--finalization={word}", "Switches"))

    def test_virtual_threads_repeat_in_a_deterministic_run(self):
        self.compile("Interleaving")
        first, again, other = (
            self.run_on(self.home, "-XX:vm.deterministic=true", f"-XX:vm.seed={seed}",
                        "Interleaving") for seed in [1, 1, 2])
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_foreign_functions(self):
        self.check_like_hotspot([["-XX:heap.collector=semispace", *EAGER]], "Foreign", FOREIGN)

    def test_intrinsic_methods(self):
        self.check_like_hotspot([EAGER], "NewerMethods")
        classes = harness.compile_java(HERE.parent / "differential/LibraryMethods.java",
                                       options=["--release", "17"])
        ours, theirs = (self.run_on(home, *options, "-cp", classes, "LibraryMethods", "300")
                        for home, options in [(self.home, EAGER), (self.system, ["-Xint"])])
        self.assertEqual(ours, theirs)

    def test_an_experiment_varies_the_jdk_and_records_it(self):
        classes = harness.compile_java(HERE / "Version.java", options=["--release", "17"])
        self.write("e.ini", f"[program]\nmain = Version\nclass-path = {classes}\n"
                   f"[vm]\njdk = {self.version}\n")
        self.assertEqual(self.petri("run", "e.ini").stdout, f"Petri {self.version}\n")

        versions = {harness.JDK_VERSION, self.version}
        self.write("v.ini", f"[program]\nmain = Version\nclass-path = {classes}\n[experiment]\n"
                   f"runs = 1\n[vary]\nvm.jdk = {', '.join(map(str, versions))}\n")
        self.petri("experiment", "v.ini", "--out", "out")
        printed = {file.read_text() for file in self.folder.glob("out/runs/*/stdout.txt")}
        self.assertEqual(printed, {f"Petri {each}\n" for each in versions})
        lock = configparser.ConfigParser(strict=False, interpolation=None)
        lock.read(self.folder / "out/lock.ini")
        for each in versions:
            self.assertRegex(lock[f"jdk {each}"]["version"], rf"^{each}\b")

    def test_a_java_refuses_the_library_of_another_jdk(self):
        for option in ["-XX:vm.jdk=17", "-XX:vm.library=openjdk17"]:
            result = self.command(self.home / "bin/java", option, "-version", status=1)
            self.assertIn("jdk-17/bin/java", result.stderr)


class Jdk21Test(Newer, harness.TestCase):
    version = 21

    def test_pinned_threads_can_be_traced(self):
        self.compile("Pinned")
        for amount in ["short", "full"]:
            ours, theirs = (
                self.run_on(home, f"-Djdk.tracePinnedThreads={amount}", "Pinned").splitlines()
                for home in [self.home, self.system])
            self.assertRegex(ours[0], "reason:MONITOR")
            self.assertIn("<== monitors:2", "".join(theirs))
            self.assertEqual(ours[1:], theirs[1:])


class Jdk25Test(Newer, harness.TestCase):
    version = 25

    def test_options_can_deny_unsafe_and_native_access(self):
        self.compile("Restricted")
        for option in ["--sun-misc-unsafe-memory-access=deny", "--illegal-native-access=deny"]:
            ours, theirs = (self.command(home / "bin/java", option, "Restricted").stdout
                            for home in [self.home, self.system])
            self.assertIn("Exception", theirs)
            self.assertEqual(ours, theirs)

    def test_virtual_threads_leave_their_carrier_for_monitors(self):
        self.check_like_hotspot(SWITCHING, "Monitors", "1000")

    def test_dumps_and_pictures_have_the_virtual_threads(self):
        self.compile("Dump")
        printed = self.run_on(self.home, "-XX:graph.view=threads", "-XX:graph.file=live.dot",
                              "Dump", "50", "print", "json", "hprof")
        self.assertEqual(printed, "WAITING java.lang.VirtualThread 0 [run, runContinuation]\n")
        self.assertRegex(self.read("dump.print"),
                         r"Carrying virtual thread #(\d+)\n(\tat .*\n)+"
                         r"   Mounted virtual thread #\1\n"
                         r"\tat Dump.spin.*\n\t- locked .*StringBuilder")

        containers = json.loads(self.read("dump.json"))["threadDump"]["threadContainers"]
        threads = {each["name"]: each for group in containers for each in group["threads"]}
        self.assertEqual(threads["shopper-49"]["state"], "WAITING")
        self.assertIn("CountDownLatch", threads["shopper-49"]["parkBlocker"]["object"])
        self.assertRegex(threads["spinner"]["stack"][0], r"^Dump\.spin\(")
        self.assertIn("StringBuilder", threads["entrant"]["blockedOn"])
        self.assertIn("StringBuffer", threads["waiter"]["waitingOn"])
        self.assertIn("Class", threads["waiter"]["monitorsOwned"][-1]["locks"][-1])

        self.petri("graph", "dump.hprof", "graph.view=threads", "graph.file=dump.dot")
        for picture in ["live.dot", "dump.dot"]:
            for text in ["and 49 more virtual threads", "Dump.shop ", "Dump.spin ", "Dump.enter ",
                         "Dump.awaitNotice ", "Basket"]:
                self.assertIn(text, self.read(picture), picture)


class OtherJdkTest(harness.TestCase):
    def make_jdk(self, version):
        self.write("other/include/jni.h", "")
        return self.write("other/release", f'JAVA_VERSION="{version}"\n').parent

    def test_the_build_names_the_versions_that_work(self):
        result = self.command("scons", "-C", harness.ROOT, "--dry-run", "jdk",
                              f"JDKS={self.make_jdk('1.8.0')}", status=2)
        self.assertIn("is JDK 8; Petri runs on OpenJDK 17, 21 or 25", result.stderr)

    def test_the_vm_names_the_versions_that_work(self):
        other = self.make_jdk("23.0.1")
        for folder in ["bin", "lib"]:
            shutil.copytree(harness.BUILD / "jdk" / folder, other / folder, symlinks=True,
                            ignore=shutil.ignore_patterns("server"))
        (other / "lib/server").symlink_to(harness.BUILD / "jdk/lib/server")
        self.assertIn("this is JDK 23; Petri runs on OpenJDK 17, 21 or 25",
                      self.command(other / "bin/java", "-version", status=1).stderr)
        self.assertRegex(self.java("-XX:vm.jdk=23", "-version", status=1).stderr, "17.*21.*25")
