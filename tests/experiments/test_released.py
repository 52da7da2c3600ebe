"""Plugins written for the released version build against today's headers."""

import shutil
import subprocess

import harness

RELEASE = "31d56cb"
COLLECTORS = ["docs/tutorial/two-spaces.c", "docs/tutorial/two-generations.c",
              "gc-plugins/semispace/semispace.c"]
OTHERS = ["gc-plugins/none/none.c", "gc-plugins/parallel/parallel.c", "gc-plugins/cms/cms.c",
          "plugins/allocators/bump/bump.c", "loader-plugins/child-first/child-first.c",
          "experiments/kit/templates/observer.c"]


class ReleasedTest(harness.TestCase):
    def setUp(self):
        super().setUp()
        git = ["git", "-C", harness.ROOT]
        if not shutil.which("git") or subprocess.run([*git, "cat-file", "-e", RELEASE],
                                                     capture_output=True).returncode != 0:
            self.skipTest("this copy of Petri lacks the released commit")
        self.command(*git, "archive", "-o", self.folder / "release.tar", RELEASE)
        self.command("tar", "xf", "release.tar")
        self.flags = ["-std=gnu11", "-Wall", "-Werror", "-D_GNU_SOURCE", "-fno-strict-aliasing",
                      f"-I{harness.BUILD}/include",
                      *self.command("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()]

    def test_the_tutorial_and_the_template_still_collect(self):
        for source in COLLECTORS:
            with self.subTest(source):
                plugin = (self.folder / source).with_suffix(".so")
                self.command("gcc", "-shared", "-fPIC", "-O1", "-o", plugin, source,
                             harness.BUILD / "lib/libpetri-toolkit.a", "-lm", *self.flags)
                self.command(harness.BUILD / "lib/petri/check-heap", plugin, "--trial", "graphs")

    def test_the_other_starting_points_still_compile(self):
        self.command("gcc", "-fsyntax-only", *OTHERS, *self.flags)

    def test_a_file_may_include_both_headers_that_had_a_plan(self):
        headers = ["#include <petri/loader-policy.h>\n", "#include <petri/toolkit/plan.h>\n"]
        for order in [headers, headers[::-1]]:
            self.write("both.c", "".join(order) + "PetriPlan a = { .collect = NULL };\n"
                       "PetriLookupPlan b = { .add = NULL };\n")
            self.command("gcc", "-fsyntax-only", "both.c", *self.flags)
