"""The parts of the manual that can go stale."""

import re
from pathlib import Path

import harness

ROOT = harness.ROOT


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
