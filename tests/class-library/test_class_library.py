"""The contract between the class library and the VM: JVM_ functions, JNI and the VM's natives."""

import signal
import subprocess
from pathlib import Path

import harness

HERE = Path(__file__).parent
PROBE = harness.BUILD / "test-plugins/libjniprobe.so"


def programs():
    return harness.compile_java(*sorted(HERE.glob("*.java")))


class ClassLibraryTest(harness.TestCase):
    def list_symbols(self, option, *libraries):
        listing = self.command("nm", "--dynamic", "--format=just-symbols", option, *libraries)
        names = {line.split("@")[0] for line in listing.stdout.splitlines()}
        return {name for name in names if name.startswith(("JVM_", "jio_"))}

    def test_every_import_of_the_jdk_is_exported(self):
        plugin = harness.BUILD / f"lib/petri/plugins/openjdk{harness.JDK_VERSION}.so"
        imports = self.list_symbols("--undefined-only", *harness.SYSTEM_JDK.glob("lib/*.so"))
        exports = self.list_symbols("--defined-only", plugin)
        self.assertIn("JVM_DefineModule", imports)
        self.assertEqual(imports - exports, set())

    def check_like_hotspot(self, option_sets, *arguments):
        expected = self.command(harness.HOTSPOT, "-cp", programs(), *arguments).stdout
        for options in option_sets:
            with self.subTest(options):
                result = self.java(*options, "-cp", programs(), *arguments)
                self.assertEqual(result.stdout, expected)

    def test_jni_behaves_as_on_hotspot(self):
        moving = ["-XX:heap.stress=20k", "-XX:heap.verify=true", "-Xmx16m"]
        self.check_like_hotspot([[], ["-XX:heap.collector=handles"],
                                 ["-XX:heap.collector=semispace", *moving]], "Probe", PROBE)

    def test_the_natives_behave_as_on_hotspot(self):
        self.check_like_hotspot([[]], "-ea", "-da:Services$Cell", "-ea:java.util...",
                                "-da:java.util.concurrent...", "-Ddish=皿", "-Dempty", "Services")

    def test_a_signal_runs_the_shutdown_hooks(self):
        for options in [[], ["-XX:vm.deterministic=true"]]:
            with self.subTest(options), subprocess.Popen(
                    [harness.JAVA, *options, "-cp", programs(), "Ending"], text=True,
                    stdout=subprocess.PIPE, env=harness.ENVIRONMENT) as process:
                self.assertEqual(process.stdout.readline(), "ready\n")
                process.terminate()
                self.assertEqual(process.communicate(timeout=harness.TIMEOUT)[0], "hook\n")
                self.assertEqual(process.returncode, 128 + signal.SIGTERM)

    def test_a_program_in_c_can_hold_the_vm(self):
        result = self.command(harness.BUILD / "test-plugins/embedder",
                              harness.BUILD / "jdk/lib/server/libjvm.so",
                              f"-Djava.class.path={programs()}")
        self.assertEqual(result.stdout, "Petri\nlast thread\nhook\ndestroyed\n")

    def test_a_failed_start_names_its_cause(self):
        for option, cause in [("--add-modules=no.such", "Module no.such not found"),
                              ("-Djava.system.class.loader=Absent", "Absent")]:
            with self.subTest(option):
                result = self.java(option, "-version", status=1)
                self.assertIn(cause, result.stdout + result.stderr)
