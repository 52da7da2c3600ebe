"""The layers of docs/architecture.md."""

import graphlib
import os
import re
from pathlib import Path

import harness

ROOT = harness.ROOT
PUBLIC = [ROOT / "core/include", ROOT / "plugins/include", ROOT / "gc-plugins/toolkit/include"]
PLUGIN_FOLDERS = ["gc-plugins", "loader-plugins", "plugins"]
GROUPS = {"allocators", "engines", "library", "observers", "schedulers", "support"}
SHARED = {"library": ["common", "since21"]}  # what the members of a group may all use
CORE_LINES = 10_000

X86 = re.compile(r"x86(?!-64/)|X86(?!ICacheSync|ECoreOpts)|Zydis|intrin\.h|_mm_|\bREG_R"
                 r"|__builtin_(ia32|cpu)"
                 r"|\b[RE][ABCD]X\b|vzeroupper|\bXMM|\bSSE|\bAVX(?!3Threshold)")
# Classes that the Java specifications name are public ones in these packages.
LIBRARY_NAME = re.compile(r'(?<![\w/])L?((?:java|jdk|sun|com/sun)/[\w/$]*[\w$])')
SPECIFIED = re.compile(r"java/io/Serializable|java/lang/(ref/\w*Reference|invoke/(Method|Var)Handle"
                       r"|Object|Class|ClassLoader|String|Throwable|Cloneable|Record"
                       r"|\w*(Error|Exception))")


def sources(*folders):
    return sorted(file for folder in folders for file in (ROOT / folder).rglob("*")
                  if file.suffix in (".c", ".h", ".inc", ".def"))


def read_code(file):
    return re.sub(r"/\*.*?\*/", "", file.read_text(), flags=re.DOTALL)


def find_owner(file):
    """The folder of the plugin that a file belongs to."""
    parts = file.relative_to(ROOT).parts
    return ROOT.joinpath(*parts[:3 if parts[1] in GROUPS and len(parts) > 3 else 2])


def find_includes(file, headers):
    """The project's files that this one includes. Of two with one name, the nearer is meant."""
    for name in re.findall(r'^# *include ["<](.*)[">]', file.read_text(), re.MULTILINE):
        matches = [each for each in headers.get(Path(name).name, []) if each.match(name)]
        if matches and name != "processor.h":  # The build chooses that one.
            yield max(matches, key=lambda each: len(os.path.commonpath([each, file])))


def find_siblings(first, second):
    """The two folders, side by side, below which these files lie; None if there are none."""
    depth = len(Path(os.path.commonpath([first, second])).parts) + 1
    if min(len(first.parts), len(second.parts)) <= depth or "include" in first.parts[:depth + 1]:
        return None
    return Path(*first.parts[:depth]), Path(*second.parts[:depth])


class LayerTest(harness.TestCase):
    def test_plugins_include_only_public_headers_and_their_own(self):
        for file in sources(*PLUGIN_FOLDERS):
            owner = find_owner(file)
            allowed = [owner, *PUBLIC]
            if owner.parent.name in SHARED:
                allowed += map(owner.with_name, SHARED[owner.parent.name])
            for name in re.findall(r'^# *include "(.*)"', file.read_text(), re.MULTILINE):
                places = [(folder / name).resolve()
                          for folder in [*file.parents, *allowed] if (folder / name).exists()]
                self.assertTrue(
                    places and any(places[0].is_relative_to(folder) for folder in allowed),
                    f"{file.relative_to(ROOT)} includes {name}")

    def test_core_includes_no_plugins_header_and_names_no_plugin(self):
        plugins = {path.stem for path in harness.BUILD.glob("lib/petri/plugins/*.so")}
        self.assertIn("serial", plugins)
        ordinary_words = {"verifier", "none"}
        for file in sources("core"):
            code = read_code(file)
            named = set(re.findall(r'"([\w-]+)(?:\.[\w.-]+)?"', code)) - ordinary_words
            self.assertEqual(named & plugins, set(), file)
            for name in re.findall(r"#include <(petri/.*)>", code):
                self.assertTrue((PUBLIC[0] / name).exists(), f"{file} includes {name}")

    def test_plugins_promised_to_outsiders_do_not_link_against_core(self):
        kinds = re.findall(r"^(?:collector|allocator|loader) +(\S+)", self.petri("plugins").stdout,
                           re.MULTILINE)
        for name in kinds:
            imports = self.command("nm", "-Du", harness.BUILD / f"lib/petri/plugins/{name}.so")
            self.assertNotRegex(imports.stdout, "petri_(?!registry_)", name)

    def test_no_folders_depend_on_each_other_in_a_circle(self):
        files = sources("core", "experiments", *PLUGIN_FOLDERS)
        headers, order = {}, graphlib.TopologicalSorter()
        for file in files:
            headers.setdefault(file.name, []).append(file)
        for file in files:
            for header in find_includes(file, headers):
                if siblings := find_siblings(file, header):
                    order.add(*siblings)
        self.assertIn(ROOT / "plugins/engines/compiler/ir", list(order.static_order()))

    def test_only_its_own_folders_know_the_processor(self):
        found = {str(file.relative_to(ROOT)) for file in sources("core", *PLUGIN_FOLDERS)
                 if "x86-64" not in file.parts and X86.search(read_code(file))}
        self.assertEqual(found, set())

    def test_core_and_the_engines_name_none_of_the_jdks_internals(self):
        found = {(file.name, name) for file in sources("core", "plugins/engines")
                 for name in LIBRARY_NAME.findall(read_code(file)) if not SPECIFIED.fullmatch(name)}
        self.assertEqual(found, set())

    def test_core_stays_small(self):
        lines = sum(len(file.read_text().splitlines()) for file in sources("core"))
        self.assertLess(lines, CORE_LINES)
