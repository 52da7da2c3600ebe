"""The shape of the project: its layers, and the parts of the manual that can go stale."""

import re
from pathlib import Path

import harness

ROOT = harness.ROOT
PUBLIC = [ROOT / "core/include", ROOT / "plugins/include", ROOT / "gc-plugins/toolkit/include"]
PLUGIN_FOLDERS = ["gc-plugins", "loader-plugins", "plugins"]
GROUPS = {"allocators", "engines", "library", "observers"}


def sources(*folders):
    return sorted(file for folder in folders for file in (ROOT / folder).rglob("*.[ch]"))


def find_owner(file):
    """The folder of the plugin that a file belongs to. The JDKs share their common folder."""
    parts = file.relative_to(ROOT).parts
    return ROOT.joinpath(*parts[:3 if parts[1] in GROUPS and len(parts) > 3 else 2])


class LayerTest(harness.TestCase):
    def test_plugins_include_only_public_headers_and_their_own(self):
        for file in sources(*PLUGIN_FOLDERS):
            owner = find_owner(file)
            allowed = [owner, *PUBLIC]
            if owner.parent.name == "library":
                allowed.append(owner.with_name("common"))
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
            code = re.sub(r"/\*.*?\*/", "", file.read_text(), flags=re.DOTALL)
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


class ManualTest(harness.TestCase):
    def test_generated_pages_are_current(self):
        for page in ["settings", "options"]:
            self.assertTrue((ROOT / f"docs/{page}.md").read_text()
                            == self.petri("reference", page).stdout,
                            "run tools/update-reference")

    def test_links_lead_somewhere(self):
        for page in [*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
                self.assertTrue(Path(page.parent, target).exists(), f"{page}: {target}")
