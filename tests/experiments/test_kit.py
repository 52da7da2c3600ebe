"""petri new, petri check, and the installation that they work from."""

import re
import shutil

import harness


class KitTest(harness.TestCase):
    def build(self, kind, name, edit=lambda source: source):
        self.petri("new", kind, name)
        self.write(f"{name}/{name}.c", edit(self.read(f"{name}/{name}.c")))
        self.assertNotIn("warning", self.command("scons", "-C", name).stderr)

    def test_each_kind_builds_passes_and_runs(self):
        for kind, sign in [("allocator", "Pause"), ("loader", "Pause"), ("observer", "over the")]:
            with self.subTest(kind):
                name = f"my-{kind}"
                self.build(kind, name)
                self.assertIn(f"{name} passes",
                              self.petri("check", f"{name}/{name}.so", "--schedules=1").stdout)
                result = self.petri("run", f"{name}/{name}.ini")
                self.assertIn(sign, result.stdout + result.stderr)

    def test_an_observer_may_use_the_live_heap_as_the_manual_shows(self):
        manual = (harness.ROOT / "docs/writing-a-plugin.md").read_text()
        example = re.search(r"(?s)```c\n(#include <petri/live-heap.h>.*?)```", manual)[1]
        self.build("observer", "census", lambda source: source.replace(
            "static gboolean\nstart", example + "static gboolean\nstart").replace(
            "PAUSE_DONE), on_pause", "PAUSE_END), count_objects").replace(
            "static void\non_pause", "G_GNUC_UNUSED static void\non_pause"))
        self.assertRegex(self.petri("run", "census/census.ini").stderr, r"\d{4,} objects are")

    def test_a_loader_that_never_looks_in_its_path_fails_the_check(self):
        self.build("loader", "lazy", lambda source: source.replace("_ASK_SELF", "_ASK_PARENT"))
        self.assertRegex(self.petri("check", "lazy/lazy.so", status=1).stdout,
                         r"FAIL check.Lookups(?s:.*)To replay it")

    def test_a_plugin_of_another_version_is_refused_in_one_line(self):
        self.build("allocator", "old", lambda text: text.replace("PETRI_INTERFACE_VERSION", "0"))
        message = r"\A.*old.so: built for plugin interface version 0.*rebuild it.*\n\Z"
        self.assertRegex(self.petri("run", "old/old.ini", status=2).stderr, message)
        self.assertRegex(self.java("-XX:Config=old/old.ini", "-version", status=1).stderr, message)

    def test_bad_names_are_refused(self):
        self.write("taken/notes.txt", "")
        for name in ["../up", "a b", "9lives", "serial", "heap", "taken"]:
            self.petri("new", "collector", name, status=2)
        self.assertEqual([path.name for path in self.folder.rglob("*")], ["taken", "notes.txt"])

    def test_a_moved_installation_builds_and_compares_a_collector(self):
        self.command("scons", "-C", harness.ROOT, "install", f"PREFIX={self.folder}/first")
        home = (self.folder / "first").rename(self.folder / "my petri")
        petri = home / "bin/petri"
        self.command(petri, "new", "collector", "mine")
        self.command("scons", "-C", "mine")
        self.command(petri, "check", "mine/mine.so", "--schedules=1")
        self.command(petri, "experiment", "mine/compare.ini", "experiment.runs=1", "workload=lru")
        self.assertRegex(self.read("results/compare/runs.csv"), r"g1,1,ok(?s:.*)mine,1,ok")
        self.assertNotIn(f"{harness.ROOT}/", self.read("results/compare/runs/1-1/command.txt"))
        for name in ["immix", "lxr", "shenandoah"]:
            shutil.copytree(harness.ROOT / "gc-plugins" / name, self.folder / name)
            self.write(f"{name}/SConstruct", self.read("mine/SConstruct").replace("mine", name))
            self.assertNotIn("warning", self.command("scons", "-j2", "-C", name).stderr)
            self.command(petri, "check", f"{name}/{name}.so", "--trial", "graphs")
        flags = self.command("pkg-config", "--cflags", "petri",
                             env={"PKG_CONFIG_PATH": str(home / "lib/pkgconfig")})
        self.assertIn("my\\ petri", flags.stdout)

        (home / "jdk/lib/modules").unlink()
        self.assertRegex(self.command(petri, "run", "mine/mine.ini", status=1).stderr,
                         r"\AThe JDK is missing.*OpenJDK 17, 21 or 25.*link-jdks\n\Z")

    def test_the_archive_finds_its_jdk_and_carries_its_libraries(self):
        self.command("scons", "-C", harness.ROOT, "dist")
        archive = max(harness.BUILD.glob("petri-*-linux-x86_64.tar.gz"))
        chosen = {"JAVA_HOME": str(harness.SYSTEM_JDK)}
        for folder in ["first", "my petri"]:
            (self.folder / folder).mkdir()
            self.command("tar", "-xf", archive, "--strip-components=1", "-C", folder)
        # Many jobs start at once, on a machine that has no Python.
        (self.folder / "bin").mkdir()
        for name in "chmod cp flock head ln mkdir mv readlink rm rmdir sed".split():
            (self.folder / "bin" / name).symlink_to(shutil.which(name))
        jobs = "for job in 1 2 3 4; do first/jdk/bin/java -version & done; wait"
        result = self.command("/bin/sh", "-c", jobs, env={**chosen, "PATH": f"{self.folder}/bin"})
        self.assertEqual(result.stderr.count("\nPetri "), 4, result.stderr)

        home = self.folder / "my petri"
        result = self.command(home / "bin/petri", "run",
                              home / "share/petri/configs/loaders/jdbc-context-loader.ini",
                              "graph.file=heap.png", env={**chosen, "LD_DEBUG": "libs"})
        self.assertTrue((self.folder / "heap.png").read_bytes().startswith(b"\x89PNG"))
        outside = re.findall(r"calling init: (?:/usr)?/lib/x86_64-linux-gnu/([\w+-]+)",
                             result.stderr)
        self.assertEqual({"libglib-2", "libgvc", "libcairo", "libZydis"} & set(outside), set())
        self.assertIn("libc", outside)
        self.assertNotIn("/usr/share/java", self.read("my petri/lib/petri/workloads.ini"))

    def test_the_debian_package_runs_and_names_its_libraries(self):
        self.command("scons", "-C", harness.ROOT, "deb")
        package = max(harness.BUILD.glob("petri_*.deb"))
        depends = self.command("dpkg-deb", "--field", package, "Depends").stdout
        self.assertLessEqual({"libglib2.0-0", "libgsl27", "openjdk-17-jdk-headless"},
                             set(re.split(r"[ ,\n]+", depends)))
        self.assertIn("17-jdk-headless | openjdk-21-jdk-headless | openjdk-25-jdk", depends)
        self.command("dpkg-deb", "--extract", package, "root")
        self.command("root/usr/lib/petri/lib/petri/link-jdks")
        self.assertIn("Petri", self.command("root/usr/bin/petri-java", "-version").stderr)
        self.assertIn("serial", self.command("root/usr/bin/petri", "plugins").stdout)

    def test_completion_offers_commands_and_settings(self):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _petri; '
                  'echo "${COMPREPLY[@]}"')
        completion = harness.BUILD / "share/bash-completion/completions/petri"
        for words, offered in [(["exp"], "experiment"), (["new", "c"], "collector"),
                               (["run", "a.ini", "heap.coll"], "heap.collector="),
                               (["experiment", "--dry"], "--dry-run")]:
            result = self.command("bash", "-c", script, completion, harness.PETRI, *words)
            self.assertEqual(result.stdout.strip(), offered)
