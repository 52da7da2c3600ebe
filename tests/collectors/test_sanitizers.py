"""Rebuilds Petri under the sanitizers, and runs the CUnit suites and the mock heap on it."""

import harness

THREADED_COLLECTORS = ["parnew", "parallel", "cms", "g1", "shenandoah", "lxr"]

# The sanitizers need fixed addresses, and must see GLib's small allocations.
LAUNCH = ["env", "G_SLICE=always-malloc", "setarch", "--addr-no-randomize"]


@harness.soak_only
class SanitizerTest(harness.TestCase):
    def build(self, sanitizer, *targets):
        self.command("scons", "-Q", "-C", harness.ROOT, f"SANITIZE={sanitizer}", *targets)
        return harness.BUILD / f"sanitize-{sanitizer.replace(',', '-')}"

    def assert_clean(self, *command):
        with self.subTest(command=" ".join(map(str, command))):
            result = self.command(*LAUNCH, *command, env={"PETRI_SOAK": "0"})
            self.assertNotRegex(result.stderr, "Sanitizer|runtime error")

    def test_no_memory_error_or_undefined_behaviour(self):
        build = self.build("address,undefined", "products", "tests")
        suites = [path for path in sorted(build.glob("tests/*")) if path.is_file()]
        self.assertTrue(suites)
        for suite in suites:
            self.assert_clean(suite)

    def test_no_data_race_among_collector_threads(self):
        build = self.build("thread", "check-heap", "bump", "free-list", *THREADED_COLLECTORS)
        for name in *THREADED_COLLECTORS, "bump", "free-list":
            plugin = build / f"lib/petri/plugins/{name}.so"
            self.assert_clean(build / "lib/petri/check-heap", plugin, "--seeds=2", "heap.workers=4")
