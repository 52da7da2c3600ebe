"""What the pictures say is true: roots, names, sizes and captions. And each fits a slide."""

import gzip
import json
import re
import struct

import harness
from test_graphs import HEAP_JAR, HERE, GraphCase

CONFIGS = harness.ROOT / "configs"


class RootsTest(GraphCase):
    def rooted(self, *arguments, options=(), java=harness.JAVA):
        classes = harness.compile_java(HERE / "Rooted.java")
        self.command(java, *options, "-cp", classes, "Rooted", *arguments)

    def roots(self):
        return [node["label"] for node in self.picture("p.dot").nodes.values()
                if node.get("root_kind")]

    def check_thread_is_root(self):
        root, = self.roots()
        self.assertRegex(root, r'^stack frame in thread "forgotten"\\nRooted\$Worker')

    def test_a_running_method_keeps_its_loader(self):
        settings = ["graph.view=path-to-root", "graph.root=webapp", "graph.file=p.dot"]
        self.rooted("petri.hprof", options=[f"-XX:{setting}" for setting in settings])
        self.check_thread_is_root()
        self.rooted("hotspot.hprof", java=harness.HOTSPOT)
        for dump in "petri.hprof", "hotspot.hprof":
            self.petri("graph", dump, *settings)
            self.check_thread_is_root()

    def test_a_class_is_not_blamed_for_static_fields_that_it_lacks(self):
        self.rooted(options=["-XX:graph.view=path-to-root", "-XX:graph.root=Rooted$Cached",
                             "-XX:graph.file=p.dot"])
        self.assertEqual(self.roots(), ["class Rooted$Bare,\\nwhich never unloads"])


class CollectionsTest(GraphCase):
    def titles(self, collector, collections):
        for old in self.folder.glob("*.dot"):
            old.unlink()
        result = self.known(
            "-Xmn8m", f"-XX:heap.collector={collector}", "-Xlog:gc", "-XX:graph.file=%n.dot",
            "-XX:graph.when=before-gc,after-gc", f"-XX:graph.collections={collections}",
            "-XX:graph.root=Known.root", steps=["churn", "gc"])
        count = len(list(self.folder.glob("*.dot")))
        return ([self.picture(f"{n + 1}.dot").caption.split(".\\l")[0] for n in range(count)],
                re.findall(r"GC\(\d+\) Pause (?:Full|Young(?: \(Normal\))?)", result.stdout))

    def test_both_pictures_are_chosen_and_captioned_as_the_log_has_it(self):
        for collector, collections, word in [("serial", "young", "Young"), ("g1", "young", "Young"),
                                             ("serial", "full", "Full"), ("serial", "1", "GC(1)")]:
            with self.subTest(collector=collector, collections=collections):
                titles, pauses = self.titles(collector, collections)
                self.assertTrue(titles)
                self.assertEqual(titles, [f"{when} {pause}" for pause in pauses if word in pause
                                          for when in ("Before", "After")])

    def test_a_dropped_picture_leaves_no_trace(self):
        self.titles("serial", "full")
        self.assertNotIn("moved", self.read("1.dot"))
        self.assertNotIn("Died", self.read("1.dot"))
        self.assertEqual(self.picture("1.dot").nodes["1"]["name"], "o1")


class DumpsTest(GraphCase):
    def test_sizes_follow_the_layout_of_the_vm(self):
        """A node has an int and three references, and the array two."""
        for options, sizes in [
                ([], ("32", "24")), (["-XX:+UseZGC"], ("40", "32")),
                (["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"], ("48", "40")),
                (["-XX:ObjectAlignmentInBytes=32"], ("32", "32"))]:
            with self.subTest(options):
                (self.folder / "known.hprof").unlink(missing_ok=True)
                self.known(*options, steps=["known.hprof"], java=harness.HOTSPOT)
                self.petri("graph", "known.hprof", "graph.file=heap.dot", "graph.root=Known.root")
                nodes = self.picture("heap.dot").nodes
                self.assertEqual((nodes["1"]["bytes"], nodes["Known$Node[]"]["bytes"]), sizes)

    def test_dominators_owns_up_to_what_no_root_reaches(self):
        self.known(steps=["churn", "all.hprof"])
        self.petri("graph", "all.hprof", "graph.view=dominators", "graph.file=heap.dot")
        self.assertRegex(self.picture("heap.dot").caption,
                         r"No strong chain reaches another (19|2\d)\.\d MB")

    def test_a_compressed_dump_of_several_members(self):
        self.known(steps=["known.hprof"])
        plain = (self.folder / "known.hprof").read_bytes()
        packed = gzip.compress(plain[:100_000], 1) + gzip.compress(plain[100_000:], 1)
        dump = self.folder / "packed.hprof.gz"
        dump.write_bytes(packed)
        self.petri("graph", dump, "graph.file=heap.dot", "graph.root=Known.root")
        self.check_known_graph(self.picture("heap.dot"))
        self.assertIn("Drew packed.svg", self.petri("graph", dump).stderr)

        for contents, message in [(packed[:-1000], "compressed data is truncated"),
                                  (packed[:-8] + bytes(8), "compressed data is damaged"),
                                  (gzip.compress(bytes(5 << 20)), "not an HPROF heap dump")]:
            dump.write_bytes(contents)
            self.assertIn(message, self.petri("graph", dump, status=1).stderr)

    def test_an_array_that_the_dump_has_cut_is_pointed_out(self):
        length = (2**32 - 1 - 18) // 8  # All that HotSpot fits into a record.
        with open(self.folder / "cut.hprof", "wb") as dump:
            dump.write(b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", 8, 0))
            dump.write(struct.pack(">BIIBQIIB", 0x1c, 0, 18 + 8 * length, 0x23, 8, 0, length, 11))
            dump.seek(8 * length, 1)
            dump.write(struct.pack(">BII", 0x2c, 0, 0))
        self.petri("graph", "cut.hprof", "graph.view=classes", "graph.file=heap.dot")
        self.assertIn(f"one long[] was cut to {length}", self.picture("heap.dot").caption)

    @harness.soak_only
    def test_cutting_an_array_is_reported(self):
        classes = harness.compile_java(HERE / "Huge.java", options=["-cp", HEAP_JAR])
        result = self.java("-Xmx4g", "-cp", harness.class_path(classes, HEAP_JAR), "Huge",
                           "h.hprof")
        self.assertIn("Object[] of 540000000 elements is cut", result.stderr)
        self.petri("graph", "h.hprof", "graph.view=layout", "graph.file=heap.dot")
        self.assertIn("one Object[] was cut", self.picture("heap.dot").caption)


class SlideCase(GraphCase):
    def check_fits_a_slide(self, path):
        """Then its text has at least 16 pixels on a screen of 1920 by 1080."""
        size = re.search(r'viewBox="\S+ \S+ (\d+)\S* (\d+)', path.read_text())
        self.assertLessEqual(int(size[1]), 1440, path.name)
        self.assertLessEqual(int(size[2]), 810, path.name)


class LoaderNamesTest(SlideCase):
    def run_loaders(self, *options, java=harness.JAVA):
        classes = harness.compile_java(HERE / "Loaders.java")
        (self.folder / "插件 a").symlink_to(classes)
        self.command(java, *options, "-cp", classes, "Loaders", "插件 a", "l.hprof")

    def names(self, file):
        graph = json.loads(self.command("dot", "-Tdot_json", file).stdout)
        return {node["loader"]: node["label"] for node in graph["objects"] if node.get("loader")}

    def test_a_loader_has_one_name_in_the_trace_the_views_and_the_dump(self):
        self.run_loaders("-XX:loader-trace.file=t.jsonl", "-XX:loader-trace.classes=Loaders$Part",
                         "-XX:graph.file=live.dot", "-XX:graph.root=Loaders.last")
        records = map(json.loads, self.read("t.jsonl").splitlines())
        last = [each["defining_loader"] for each in records if each["event"] == "define"][-1]
        self.assertEqual(last, "插件 a#30")
        self.assertEqual(list(self.names("live.dot")), [last])
        for view in "objects", "path-to-root", "dominators", "loaders":
            self.petri("graph", "l.hprof", f"graph.view={view}", f"graph.root={last}",
                       "graph.file=dump.dot")
            self.assertIn("/插件 a/\\nstate: closed", self.names("dump.dot")[last])

    def test_hotspots_loaders_are_told_apart_and_fit_a_slide(self):
        self.run_loaders(java=harness.HOTSPOT)
        self.petri("graph", "l.hprof", "graph.view=loaders", "graph.file=dump.dot")
        self.assertEqual(sum(name.startswith("插件 a") for name in self.names("dump.dot")), 29)
        self.petri("graph", "l.hprof", "graph.view=loaders", "graph.max-nodes=12")
        self.check_fits_a_slide(self.folder / "l.svg")

    def test_tomcats_leaked_loader_is_destroyed_and_held_by_a_thread(self):
        self.petri("run", CONFIGS / "loaders/tomcat.ini", "graph.file=all.dot")
        states = {name: re.findall(r"state: (\w+)", label)
                  for name, label in self.names("all.dot").items()}
        self.assertEqual(states, {"app": [], "platform": [], "blog": ["started"],
                                  "shop": ["destroyed"], "shop#2": ["started"]})


class CourseTest(SlideCase):
    def run_config(self, name, *settings):
        return self.petri("run", CONFIGS / f"graphs/{name}.ini", *settings)

    def texts(self, name):
        return "|".join(self.svg_texts(name))

    def test_only_what_has_run_is_resolved(self):
        self.run_config("resolution")
        self.assertEqual(self.texts("pool-before.svg").count("not resolved"), 6)
        self.assertRegex(self.texts("pool-after.svg"),
                         r'Cat.lives:I\|offset 8 in the object.*\|Tom\|→ "Tom".*'
                         r"\|slot \d+ of the vtable.*\|java/lang/Error\|not resolved")

    def test_preparation_gives_zeros(self):
        self.run_config("preparation")
        self.assertRegex(self.texts("prepared.svg"), r"not initialised.*rent\|0\|.*owner\|null")
        self.assertRegex(self.texts("initialised.svg"), r'rent\|900\|.*owner\|→ "Ada"')

    def test_counting_keeps_the_cycle_that_tracing_frees(self):
        self.run_config("reference-counts", "graph.file=c.dot")
        self.assertEqual(
            sorted(re.findall(r"count (\d): (\w+)\\n(\w+):", self.read("c.dot"))),
            [("0", "freed", "unreachable"), ("1", "kept", "reachable"),
             ("1", "kept", "unreachable"), ("1", "kept", "unreachable"),
             ("2", "kept", "reachable")])

    def test_handles_stay_while_addresses_change(self):
        self.run_config("handle-pool", "graph.file=%n.dot")
        before, after = (dict(re.findall(r"handle (\d+)\\n(0x\w+)", self.read(f"{n}.dot")))
                         for n in (1, 2))
        self.assertEqual(len(before), 2)
        self.assertEqual(before.keys(), after.keys())
        self.assertFalse(set(before.values()) & set(after.values()))
        self.assertEqual({label: head for _, label, head in self.picture("1.dot").edges if label},
                         {"tom": "handle_o1", "favourite": "handle_o1", "felix": "handle_o2"})

    def test_a_long_chain_is_wrapped(self):
        self.draw("file=heap.svg", "root=Known.list", steps=["list"])
        self.check_fits_a_slide(self.folder / "heap.svg")

    def test_random_shapes_are_all_drawn(self):
        classes = harness.compile_java(HERE / "Shapes.java", options=["-cp", HEAP_JAR])
        result = self.java("-cp", harness.class_path(classes, HEAP_JAR), "Shapes",
                           "300" if harness.SOAK else "12", env={"MALLOC_PERTURB_": "165"})
        self.assertEqual((result.stdout, result.stderr), ("", ""))

    def test_the_manuals_pictures_can_be_drawn_and_fit_a_slide(self):
        self.command(harness.ROOT / "tools/update-pictures", self.folder)
        kept = sorted((harness.ROOT / "docs/pictures").glob("*.svg"))
        drawn = sorted(self.folder.glob("*.svg"))
        self.assertLessEqual({path.name for path in drawn}, {path.name for path in kept})
        for path in kept + drawn:
            self.check_fits_a_slide(path)
        self.assertIn('"床前明月光，疑是地上霜。举头望明月，低头思故乡。"', self.svg_texts("poems.svg"))
