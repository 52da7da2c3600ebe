"""The settings, the options and the petri command under fuzzing and the sanitisers."""

import fuzzing
import harness

ROOT = harness.ROOT
DRIVER = ROOT / "experiments/driver"
EXPERIMENT = f"""
[experiment]
runs = 2
warm-up = 1
[vary]
workload = trees
vm.java = {harness.JAVA}, {harness.HOTSPOT}
heap.size = 4x, 8x
[workload trees]
arguments = small
min-heap = 8m
"""


@harness.soak_only
class FuzzTest(harness.TestCase):
    def test_configs_and_options(self):
        options = self.write("options", "-Xmx1g\n-XX:+UseG1GC\n-Xlog:gc\n-XX:heap.young=1.5m\n-Da")
        sources = [ROOT / "tests/fuzz/config.c", *ROOT.glob("plugins/config/*.c"),
                   *ROOT.glob("plugins/launcher/option*.c")]
        seeds = [options, *ROOT.glob("configs/*/*.ini")]
        self.assertEqual(fuzzing.fuzz("config", sources, seeds), "")

    def test_logs_and_tables(self):
        self.petri("experiment", self.write("e.ini", EXPERIMENT), "heap.size=64m")
        seeds = [*self.folder.rglob("gc.*"), *self.folder.rglob("runs.csv"),
                 self.write("old", "0.400: [Full GC (Ergonomics)  9K->2K(20K), 0.0025 secs]\n")]
        sources = [ROOT / "tests/fuzz/tables.c", DRIVER / "files.c", DRIVER / "running/gc-log.c",
                   DRIVER / "running/results.c"]
        packages = ["json-glib-1.0", "libarchive", "nettle"]
        self.assertEqual(fuzzing.fuzz("tables", sources, seeds, packages, ["-I", DRIVER]), "")


@harness.soak_only
class SanitiserTest(harness.TestCase):
    BUILD = harness.BUILD / "sanitize-address-undefined"
    OPTIONS = {"G_SLICE": "always-malloc"}

    def setUp(self):
        super().setUp()
        self.command("scons", "-C", ROOT, "SANITIZE=address,undefined", "products")

    def test_the_petri_command_is_clean(self):
        """The usual build does the runs, as java cannot load a VM with the address sanitiser."""
        self.write("e.ini", EXPERIMENT)
        good = ["experiment e.ini --dry-run", "experiment e.ini", "experiment e.ini --json",
                "report results/e", "pack results/e", "plugins", "plugins g1", "reference settings",
                "new loader own"]
        statuses = {**dict.fromkeys(good, [0]), "run absent.ini": [2],
                    "experiment e.ini heap.sise=1": [2],
                    "reproduce results/e.tar.gz": [0, 1, 3]}  # Times may give any verdict.
        for arguments, allowed in statuses.items():
            result = self.command(self.BUILD / "bin/petri", *arguments.split(), status=None,
                                  env=self.OPTIONS)
            self.assertIn(result.returncode, allowed, f"{arguments}: {result.stderr}")
            self.assertNotRegex(result.stderr, "Sanitizer|runtime error", arguments)
        self.assertIn(",ok,", self.read("results/e-reproduced/runs.csv"))
