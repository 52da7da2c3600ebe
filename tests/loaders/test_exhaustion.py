"""Each config of configs/exhaustion ends in its error, which the program catches."""

from pathlib import Path

import harness

CONFIGS = harness.ROOT / "configs/exhaustion"
ERRORS = {
    "array-size": "OutOfMemoryError: Requested array size exceeds VM limit",
    "direct-buffers": "OutOfMemoryError: Cannot reserve 1048576 bytes of direct buffer memory",
    "gc-overhead": "OutOfMemoryError: GC overhead limit exceeded",
    "heap-space": "OutOfMemoryError: Java heap space",
    "metaspace": "OutOfMemoryError: Metaspace",
    "native-memory": "OutOfMemoryError: Unable to allocate 1048576 bytes",
    "permgen-classes": "OutOfMemoryError: PermGen space",
    "permgen-strings": "OutOfMemoryError: PermGen space",
    "stack-overflow": "StackOverflowError",
    "threads": "OutOfMemoryError: unable to create native thread",
}


class ExhaustionTest(harness.TestCase):
    def check(self, config, error, *settings):
        with self.subTest(config=config, settings=settings):
            result = self.petri("run", CONFIGS / f"{config}.ini", *settings)
            self.assertIn("java.lang." + error, result.stdout)

    def test_each_config(self):
        self.assertEqual({config.stem for config in CONFIGS.glob("*.ini")}, set(ERRORS))
        for config, error in ERRORS.items():
            self.check(config, error)

    def test_interned_strings_fill_the_heap_after_java_6(self):
        for model in ("jdk7", "jdk8"):
            self.check("permgen-strings", ERRORS["heap-space"], f"metadata.model={model}")

    def test_classes_fill_permgen_in_java_6(self):
        self.check("metaspace", ERRORS["permgen-classes"], "metadata.model=jdk6")

    def test_permgen_options_imply_java_6(self):
        result = self.java("-XX:PermSize=6M", "-XX:MaxPermSize=6M", "-cp",
                           CONFIGS / "jars/exhaustion.jar", "exhaustion.Strings")
        self.assertIn(ERRORS["permgen-strings"], result.stdout)

    @harness.only_on_17
    def test_the_vm_says_what_it_could_not_allocate(self):
        classes = harness.compile_java(Path(__file__).with_name("TakeAllMemory.java"))
        result = self.command("prlimit", f"--as={3 << 30}", harness.JAVA, "-Xmx128m", "-Xint",
                              "-cp", classes, "TakeAllMemory", status=1)
        self.assertRegex(result.stderr, r"^petri: .* \d+ bytes .*for .*\n$")
