"""replay.file, in a real browser."""

import json
import tempfile
from pathlib import Path

import harness
from browser import Browser

HERE = Path(__file__).parent
CONFIGS = harness.ROOT / "configs"


class ReplayTest(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(profile.cleanup)
        cls.browser = Browser(Path(profile.name))
        cls.addClassCleanup(cls.browser.close)

    def fates(self, page, *options, kilobytes=20000, classes=None, status=0):
        return self.java("-Xms20m", "-Xmx20m", "-Xmn3m", f"-XX:replay.file={page}", *options, "-cp",
                         classes or harness.compile_java(HERE / "Fates.java"), "Fates",
                         str(kilobytes), status=status)

    def open(self, page):
        self.browser.open(self.folder / page)
        self.addCleanup(self.assert_quiet)
        self.assert_quiet()

    def assert_quiet(self):
        self.assertEqual(self.browser.list_events("Runtime.exceptionThrown"), [])
        self.assertEqual(len(self.browser.list_events("Network.requestWillBeSent")), 1)

    def headings(self):
        return [text.split(",")[0] for text in self.browser.read("h2")]

    def test_it_shows_each_pause_as_the_log_has_it(self):
        self.fates("run.html", "-XX:gc-log.file=gc.jsonl", "-XX:MaxTenuringThreshold=2",
                   "-Xmn6m", "-XX:SurvivorRatio=2")
        self.open("run.html")
        stories = []
        for record in map(json.loads, self.read("gc.jsonl").splitlines()):
            if record["event"] != "pause":
                continue
            self.assertEqual(self.headings(), [f"GC({record['number']}) Pause {record['name']}"])
            for side in ("before", "after"):
                shown = self.browser.evaluate(f"""[...document.querySelectorAll(
                    '.{side} [data-used]')].reduce((sum, box) => sum + +box.dataset.used, 0)""")
                self.assertAlmostEqual(shown, record[side], delta=4096)
            reasons = " ".join(self.browser.read(".reasons li"))
            for decision in record["decisions"]:
                self.assertIn(decision["reason"], reasons)
            stories += self.browser.read(".objects li")
            self.browser.press("ArrowRight")
        self.assertEqual(self.headings(), ["At exit"])
        kept, brief = ([story.split(": ")[1] for story in stories if name in story]
                       for name in ("found in Fates.kept", "found in Fates.brief"))
        self.assertEqual(kept[:4], ["moved from eden to survivor, age 1",
                                    "moved from survivor to survivor, age 2",
                                    "moved from survivor to old", "stays in old"])
        self.assertEqual(brief, ["moved from eden to survivor, age 1", "died in survivor"])

    def test_the_keyboard_reaches_everything(self):
        self.fates("run.html")
        self.open("run.html")
        for keys, heading in [
                (["End"], "At exit"), (["Home", "ArrowLeft"], "GC(0)"),
                (["Tab"] * 4 + ["Enter", " "], "GC(2)"),  # the button Next
                (["Tab", "Tab", "ArrowRight"], "GC(3)")]:  # the slider
            self.browser.press(*keys)
            self.assertIn(heading, self.headings()[0])
        self.assertIn("GC(3)", self.browser.evaluate("document.activeElement.ariaValueText"))
        self.browser.press(" ")
        self.assertEqual(self.browser.read("#play"), ["Pause"])
        self.browser.await_text("h2", "GC(4)")
        self.browser.press(" ")
        self.assertEqual(self.browser.read("#play"), ["Play"])

    def test_two_runs_stand_side_by_side(self):
        self.fates("g1.html", "-XX:+UseG1GC", "-XX:G1HeapRegionSize=1m")
        self.fates("immix.html", "-XX:heap.collector=immix")
        self.fates("both.html", "-XX:replay.beside=g1.html")
        self.open("both.html")
        self.assertEqual(self.browser.read("h1 b"), ["serial", "g1"])
        self.browser.press(*["ArrowRight"] * 4)
        self.assertNotIn("GC(0)", self.headings()[1])
        self.assertEqual(len(self.browser.read(".after [data-space=humongous]")), 4)
        self.browser.choose_file("#open", self.write("other.html", "<p>no replay"))
        self.browser.await_text("#trouble", "other.html is not")
        self.browser.choose_file("#open", self.folder / "immix.html")
        self.browser.await_text("section + section h1", "immix")
        self.browser.press("End")
        self.assertEqual(self.headings(), ["At exit"] * 2)

    def test_it_steps_through_a_loader_trace(self):
        self.petri("run", CONFIGS / "loaders/jdbc-context-loader.ini", "replay.file=run.html",
                   "loader-trace.file=trace.jsonl")
        entries = list(map(json.loads, self.read("trace.jsonl").splitlines()))
        self.assertEqual([entry["id"] for entry in entries], list(range(1, len(entries) + 1)))
        self.open("run.html")
        self.browser.press("Tab", "Tab", "Enter")
        for entry in entries:
            service = [entry] if entry["event"] == "service" else []
            for number, hop in enumerate(entry.get("hops") or service, 1):
                self.assertIn(f"{entry['name']}: hop {number} of", self.browser.read("h2")[0])
                self.assertEqual(len(self.browser.read("ol li")), number)
                self.assertIn(hop["loader"], self.browser.read("li.current")[0])
                self.assertIn(hop.get("broken", ""), self.browser.read("li.current")[0])
                self.browser.press("ArrowRight")
        self.assertTrue(any("breaks delegation" in text for text in self.browser.evaluate(
            "[...document.querySelectorAll('option')].map(each => each.text)")))

    def test_names_stay_text(self):
        field, name = "<img src=x onerror=alert(1)><!--\"'\\中", "<script>&amp;.html"
        original = (harness.compile_java(HERE / "Fates.java") / "Fates.class").read_bytes()
        (self.folder / "Fates.class").write_bytes(original.replace(
            b"\0\4kept", len(field.encode()).to_bytes(2, "big") + field.encode()))
        self.fates(name, "-XX:loader-trace.classes=Fates", classes=self.folder)
        self.open(name)
        self.assertIn(f"Fates.{field}", self.browser.read(".objects li")[0])
        self.assertIn(name, self.browser.read("h1")[0])
        self.assertEqual(self.browser.read("img"), [])

    def test_ten_thousand_pauses_fit_ten_megabytes(self):
        self.fates("long.html", "-XX:+UseG1GC", "-XX:g1.region-size=64k", "-XX:heap.stress=8k",
                   kilobytes=76000)
        self.assertLess((self.folder / "long.html").stat().st_size, 10_000_000)
        self.open("long.html")
        self.browser.press("End", "ArrowLeft")
        self.assertRegex(self.headings()[0], r"GC\(1\d{4}\)")

    def test_pauses_past_the_limit_are_counted(self):
        self.fates("run.html", "-XX:replay.max-pauses=2", "-XX:replay.follow=long[]")
        self.open("run.html")
        self.assertRegex(self.browser.read("h1")[0], r"the first 2 of \d+ pauses")
        self.assertEqual(len(self.browser.read(".objects li")), 1)

    def test_mistakes_are_reported_at_start_up(self):
        self.write("other.html", "<p>no replay")
        self.assertIn("No such file", self.fates("missing/run.html", status=1).stderr)
        self.assertIn("other.html is not a whole page",
                      self.fates("run.html", "-XX:replay.beside=other.html", status=1).stderr)
