"""Verification, linking and unloading, mostly judged against HotSpot."""

from pathlib import Path

import fuzzing
import harness

HERE = Path(__file__).parent
ASM = harness.JARS / "asm.jar"
QUICKLY = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


class ClassesTest(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.classes = harness.compile_java(*sorted(HERE.glob("*.java")), options=["-cp", ASM])
        cls.path = ["-cp", harness.class_path(cls.classes, ASM)]

    def on_petri(self, *arguments):
        return self.java(*self.path, *arguments).stdout.splitlines()

    def on_hotspot(self, *arguments):
        return self.command(harness.HOTSPOT, *QUICKLY, *self.path, *arguments).stdout.splitlines()

    def compare_verdicts(self, *arguments):
        ours, theirs = self.on_petri(*arguments), self.on_hotspot(*arguments)
        self.assertEqual(len(ours), len(theirs))
        self.assertEqual([pair for pair in zip(ours, theirs)
                          if pair[0].split()[1] != pair[1].split()[1]], [])
        self.assertEqual({line.split()[1] for line in ours}, {"linked", "refused"})

    def test_contended_fields_have_cache_lines_of_their_own(self):
        pool = "java.util.concurrent.ForkJoinPool"
        cell, control, factory = map(int, self.on_petri(
            "Padding", "java.util.concurrent.atomic.Striped64$Cell#value", f"{pool}#ctl",
            f"{pool}#factory"))
        self.assertEqual(cell, 8 + 64)
        self.assertGreater(control - factory, 64)

    def test_a_class_that_is_abandoned_while_the_vm_starts_does_no_harm(self):
        patch = harness.compile_java(HERE / "early/OSEnvironment.java",
                                     options=["--patch-module", f"java.base={HERE / 'early'}"])
        file = patch / "jdk/internal/misc/OSEnvironment.class"
        self.assertEqual(self.on_petri(f"--patch-module=java.base={patch}", f"-Dfile={file}",
                                       "-version"), ["lost"])

    def test_accepts_all_of_java_base(self):
        [summary] = self.on_petri("-Xverify:all", "VerifyAll", "java.base")
        self.assertGreater(int(summary.split()[0]), 6000)

    def test_accepts_what_hotspot_accepts_of_old_and_new_jars(self):
        jars = [harness.JARS / name for name in ("h2.jar", "xalan2.jar", "cglib.jar")]
        self.assertEqual(self.on_petri("VerifyAll", *jars), self.on_hotspot("VerifyAll", *jars))

    def test_refuses_the_damaged_classes_that_hotspot_refuses(self):
        self.compare_verdicts("Mutations", "1", "4000")

    def test_runs_the_damaged_classes_that_pass(self):
        self.assertIn("linked", " ".join(self.on_petri("Mutations", "2", "1500", "run")))

    def test_verify_error_names_method_offset_and_types(self):
        message = "\n".join(self.on_petri("IllTyped"))
        self.assertIn("Liar.lie()Ljava/lang/Number; @2: areturn", message)
        self.assertIn("'java/lang/String' is not assignable to 'java/lang/Number'", message)

    def test_verification_can_be_turned_off(self):
        self.assertEqual(self.on_petri("-Xverify:none", "IllTyped"), ["linked"])

    def test_linkage_errors_are_in_hotspots_words(self):
        self.assertEqual(self.on_petri("Messages"), self.on_hotspot("Messages"))

    def test_loaders_errors_are_in_hotspots_words(self):
        self.assertEqual(self.on_petri("LoaderErrors"), self.on_hotspot("LoaderErrors"))

    def test_selects_methods_by_the_specification(self):
        *departures, summary = self.on_petri("Hierarchies", "1", "200")
        self.assertEqual(departures, [])
        self.assertGreater(int(summary.split()[0]), 10000)

    def test_remembered_errors_are_fresh_and_keep_no_loader(self):
        self.assertEqual(self.on_petri("RememberedErrors"), self.on_hotspot("RememberedErrors"))

    def test_dropping_loaders_leaves_resident_memory_flat(self):
        sizes = [int(line) for line in self.on_petri("-Xms24m", "-Xmx24m", "DropLoaders", "100000")]
        self.assertLess(sizes[-1] - sizes[1], 4096, sizes)

    @harness.soak_only
    def test_accepts_what_hotspot_accepts_of_every_installed_jar(self):
        arguments = ["-Xverify:all", "VerifyAll",
                     *sorted({jar.resolve() for jar in harness.JARS.glob("*.jar")})]
        self.assertEqual(self.on_petri(*arguments), self.on_hotspot(*arguments))

    @harness.soak_only
    def test_many_damaged_classes(self):
        self.compare_verdicts("Mutations", "3", "200000")
        for seed in range(20):
            self.on_petri("-Xmx64m", "Mutations", str(seed), "20000", "run")

    @harness.soak_only
    def test_no_bytes_break_the_parser_or_the_verifier(self):
        verifier, core = harness.ROOT / "plugins/verifier", harness.ROOT / "core/classes"
        parts = ["arenas", "attributes", "constant-pool", "members", "parser", "symbols"]
        sources = [HERE / "fuzz-class.c", *verifier.rglob("*.c"), *(core / f"{p}.c" for p in parts)]
        self.assertEqual(fuzzing.fuzz("class", sources, sorted(self.classes.glob("*.class"))), "")
