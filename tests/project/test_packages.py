"""What each command of ./run installs is enough for it, whatever else this machine has."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

import harness

ROOT = harness.ROOT

# The files that a purpose needs, and that no search of the sources finds.
PROGRAMS = {
    "compile": ["bin/gcc", "bin/ar", "bin/scons", "bin/pkg-config"],
    "use": ["bin/dot", "bin/gnuplot-nox", "DejaVuSans.ttf"],
    "build": ["bin/python3", "bin/dpkg-shlibdeps", "bin/patchelf",
              "pkgconfig/libhwy-contrib.pc"],  # a C++ library, whose headers go unread
    "test": ["sbin/slurmctld-wlm", "sbin/slurmd-wlm", "bin/sbatch", "sbin/munged",
             "bin/gdb", "bin/perf", "bin/rsvg-convert", "bin/chromium"],
    "lint": ["bin/clang-format", "bin/clang-tidy", "bin/flake8", "bin/mypy"],
}
# Links that belong to no package.
ALTERNATIVES = {"cc": "gcc", "gnuplot": "gnuplot-nox"}
# Tests that only ./run soak runs.
SOAK_SOURCES = ("tests/soak/", "tests/support/fuzzing.py",
                "tests/class-library/test_other_programs.py", "tests/agents/test_real_agents.py",
                "tests/agents/real/")


def ask(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def list_purposes(command):
    script = (ROOT / "run").read_text()
    return re.findall(rf"^{command}\)\n  install_packages (.*)", script, re.MULTILINE)[0].split()


def list_packages(command):
    lines = [line.split() for line in (ROOT / "packages.txt").read_text().splitlines() if line]
    return {name for purpose, *names in lines if purpose in list_purposes(command)
            for name in names}


@functools.cache
def read_database():
    """For each installed package its dependencies; and for each name, who provides it."""
    fields = "${db:Status-Status};${Package};${Essential};${Provides};${Pre-Depends},${Depends}\n"
    dependencies, providers, essential = {}, {}, set()
    for line in re.sub(r"\(.*?\)|:any| ", "", ask("dpkg-query", "-W", "-f", fields)).splitlines():
        status, name, is_essential, provided, needed = line.split(";")
        if status == "installed":
            dependencies[name] = [choice.split("|") for choice in needed.split(",") if choice]
            providers = {**dict.fromkeys(provided.split(","), name), **providers, name: name}
            essential |= {name} if is_essential == "yes" else set()
    return dependencies, providers, essential


def list_files(packages):
    return {line for line in ask("dpkg-query", "-L", *packages).splitlines()
            if line.startswith("/")}


def list_available(packages):
    """The files of a bare Debian on which these packages alone were installed."""
    dependencies, providers, essential = read_database()
    reached, waiting = set(), [*packages, *essential]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += [next(providers[each] for each in choices if each in providers)
                        for choices in dependencies[name]]
    return list_files(reached)


@functools.cache
def read_sources():
    folders = ["core", "gc-plugins", "loader-plugins", "plugins", "experiments", "configs", "tests",
               "docs"]
    return {str(file.relative_to(ROOT)): file.read_text(errors="replace")
            for folder in folders for file in (ROOT / folder).rglob("*")
            if file.suffix in (".c", ".h", ".inc", ".def", ".py", ".ini", ".java")
            or file.name == "SConscript"}


def list_needs(command):
    """The ends of the paths of the headers, jars and programs that a command uses."""
    purposes = list_purposes(command)
    needs = {name for purpose in purposes for name in PROGRAMS[purpose]}
    for name, text in read_sources().items():
        is_test = name.startswith("tests/")
        if name.startswith(SOAK_SOURCES) or (is_test and command not in ("test", "lint")):
            continue
        if not name.endswith(".py"):
            needs.update(re.findall(r"^# *include <(.*)>", text, re.MULTILINE))
        if command != "lint":
            jars = re.findall(r'JARS / "([\w.-]+)"|^// jars: (.*)', text, re.MULTILINE)
            needs.update(f"share/java/{jar}" for match in jars for jar in "".join(match).split())
            needs.update(re.findall(r"/(usr/share/[\w./-]+\.jar)", text))
        if command != "lint" and name.endswith(".py"):
            called = re.findall(r'(?:self\.command|harness\.run)\(\s*"([\w-]+)"', text)
            needs.update(f"bin/{ALTERNATIVES.get(program, program)}" for program in called)
    from_jdk = list_endings(map(str, (harness.SYSTEM_JDK / "include").rglob("*")))
    return needs - list_endings(read_sources()) - from_jdk


def list_endings(files):
    return {file[slash.end():] for file in files for slash in re.finditer("/", file)}


class PackageTest(harness.TestCase):
    def check_command(self, command, *targets):
        packages = list_packages(command)
        if not Path("/usr/bin/dpkg-query").exists() or packages - read_database()[0].keys():
            self.skipTest(f"./run {command} has not installed its packages")
        available = list_available(packages)
        self.assertEqual(list_needs(command) - list_endings(available), set())

        for file in available:
            if file.endswith(".pc") and not (self.folder / Path(file).name).exists():
                (self.folder / Path(file).name).symlink_to(file)
        plan = self.command("scons", "-C", ROOT, "--dry-run", *targets,
                            env={"PKG_CONFIG_LIBDIR": str(self.folder), "PKG_CONFIG_PATH": ""})
        self.assertEqual(re.findall(".* is missing.*", plan.stdout), [])

    def test_the_demo_and_the_build_have_what_they_need(self):
        self.assertEqual(list_packages("demo"), list_packages("build"))
        self.check_command("build")

    def test_the_tests_have_what_they_need(self):
        self.check_command("test", "products", "tests")

    def test_the_linters_have_what_they_need(self):
        self.check_command("lint", "products", "tests")

    def test_the_build_installs_nothing_that_it_does_not_need(self):
        if not Path("/usr/bin/dpkg-query").exists():
            self.skipTest("this is not Debian")
        needs = list_needs("build")
        self.assertEqual([package for package in sorted(list_packages("build"))
                          if not needs & list_endings(list_files([package]))], [])

    def test_without_apt_everything_missing_is_named_with_its_version(self):
        for name in ["dirname", "sed", "tr", "sort", "grep", "head", "pkg-config"]:
            (self.folder / name).symlink_to(shutil.which(name))
        self.write("nettle.pc", "Name: Nettle\nDescription: Old\nVersion: 3.4.1\n")
        self.write("gsl.pc", "Name: GSL\nDescription: New\nVersion: 2.10\n")
        self.write("scons", "#!/bin/sh\necho SCons: v3.1.2\n").chmod(0o755)
        message = self.command(ROOT / "run", "build", status=1, env={
            "PATH": str(self.folder), "PKG_CONFIG_LIBDIR": str(self.folder),
            "PKG_CONFIG_PATH": ""}).stderr
        for line in ["gcc 12 or later", "scons 4.4 or later; this is 3.1", "Zydis 4",
                     "Nettle 3.8 or later (pkg-config's nettle); this is 3.4.1"]:
            self.assertIn(f"  {line}\n", message)
        self.assertNotIn("GSL", message)
        scripts = "".join(text for name, text in read_sources().items()
                          if name.endswith("SConscript"))
        lists = re.findall(r'packages"?(?:=|: | = )\[(.*?)\]', scripts, re.IGNORECASE)
        for package in {"gmp", *re.findall(r'"(.*?)"', "".join(lists))} - {"gsl"}:
            self.assertIn(f"(pkg-config's {package})", message)

    def test_a_missing_library_fails_only_what_needs_it(self):
        nothing = {"PKG_CONFIG_LIBDIR": str(self.folder), "PKG_CONFIG_PATH": ""}
        for target, is_refused in [("source-hash", False), ("core", True)]:
            plan = self.command("scons", "-C", ROOT, "--dry-run", target, env=nothing).stdout
            self.assertEqual("needs the library glib-2.0" in plan, is_refused, plan)
