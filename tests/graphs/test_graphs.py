"""Pictures of a live heap and of heap dumps, and the dumps themselves."""

import json
import os
import re
import xml.etree.ElementTree
from pathlib import Path

import harness

HERE = Path(__file__).parent
HEAP_JAR = harness.BUILD / "lib/petri/heap.jar"
VISUALVM = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
COLLECTORS = sorted(
    folder.name for folder in (harness.ROOT / "gc-plugins").iterdir()
    if (harness.BUILD / f"lib/petri/plugins/{folder.name}.so").exists())

ARRAY, WEAK = "Known$Node[]", "java.lang.ref.WeakReference"
KNOWN_EDGES = {
    ("static", "root", "1"), ("1", "left", "2"), ("1", "right", "3"), ("2", "right", "3"),
    ("3", "left", "1"), ("2", "extra", ARRAY), (ARRAY, "[1]", "4"), ("3", "extra", WEAK),
    (WEAK, "referent", "2"),
}


class Picture:
    """A DOT file as Graphviz reads it. A Known.Node goes by its id, and others by their class."""

    def __init__(self, path):
        graph = json.loads(harness.run("dot", "-Tdot_json", path).stdout)
        by_number = {node["_gvid"]: node for node in graph.get("objects", [])
                     if "nodes" not in node}
        self.caption = graph.get("label", "")
        self.names = sorted(map(self.name, by_number.values()))
        self.nodes = {self.name(node): node for node in by_number.values()}
        self.edges = {
            (self.name(by_number[edge["tail"]]), edge.get("label", ""),
             self.name(by_number[edge["head"]])): edge for edge in graph.get("edges", [])}

    @staticmethod
    def name(node):
        found = re.search(r"\\nid = (\d+)", node["label"])
        other = node.get("java_class") or node.get("root_kind") or node["name"]
        return found[1] if found else other


class GraphCase(harness.TestCase):
    def known(self, *options, steps=(), java=harness.JAVA, status=0):
        classes = harness.compile_java(HERE / "Known.java")
        return self.command(java, "-Xmx128m", *options, "-cp", classes, "Known", *steps,
                            status=status)

    def draw(self, *settings, steps=(), options=(), status=0):
        """Runs Known, and returns its picture if there is just one."""
        spelt = [f"-XX:graph.{setting}" for setting in ("file=heap.dot", *settings)]
        self.known(*options, *spelt, steps=steps, status=status)
        return self.picture("heap.dot") if (self.folder / "heap.dot").exists() else None

    def picture(self, name):
        return Picture(self.folder / name)

    def svg_texts(self, name):
        tree = xml.etree.ElementTree.parse(self.folder / name)
        return [text.text.strip() for text in tree.iter("{http://www.w3.org/2000/svg}text")
                if text.text]

    def check_known_graph(self, picture):
        self.assertEqual(picture.names, sorted(["static", "1", "2", "3", "4", ARRAY, WEAK]))
        self.assertEqual(set(picture.edges), KNOWN_EDGES)
        self.assertEqual(picture.edges[WEAK, "referent", "2"]["style"], "dashed")
        self.assertEqual(picture.nodes[ARRAY]["bytes"], "24")


class LiveTest(GraphCase):
    def test_every_collector_gives_exactly_the_known_graph(self):
        self.assertIn("serial", COLLECTORS)
        for collector in COLLECTORS:
            with self.subTest(collector):
                picture = self.draw("root=Known.root", steps=["churn", "gc", "churn"],
                                    options=["-Xmn8m", f"-XX:heap.collector={collector}"])
                self.check_known_graph(picture)
                self.assertEqual(picture.nodes["1"]["bytes"], "24")
                self.assertNotEqual(picture.nodes["1"]["space"], "")

    def test_the_default_picture_folds_the_jdk(self):
        picture = self.draw()
        self.assertLess(len(picture.names), 20)
        labels = [label for tail, label, head in picture.edges if head == "5"]
        self.assertRegex(labels[0], r"^table\[\d+\]\.value$")
        self.assertIn("java.util.HashMap$Node", self.draw("root=Known.map", "fold=false").names)

    def test_a_pair_shows_what_moved_and_died(self):
        self.draw("file=%n.dot", "when=before-gc,after-gc", "root=Known.root", steps=["cut", "gc"])
        before, after = self.picture("1.dot"), self.picture("2.dot")
        self.assertEqual(before.nodes["4"]["fillcolor"], "lightgrey")
        self.assertNotEqual(before.nodes["1"]["fillcolor"], "lightgrey")
        self.assertNotIn("4", after.nodes)
        self.assertIn("Known$Node #" + before.nodes["4"]["name"][1:], after.caption)
        for name in "123":
            self.assertEqual(before.nodes[name]["name"], after.nodes[name]["name"])
            self.assertEqual((before.nodes[name]["space"], after.nodes[name]["space"]),
                             ("eden", "old"))
            self.assertIn("moved from eden", after.nodes[name]["label"])

    def test_old_to_young_references_are_marked(self):
        edges = self.draw("root=Known.root", steps=["gc", "fresh"]).edges
        self.assertEqual([key for key in edges if edges[key].get("old_to_young")],
                         [("1", "extra", "6")])

    def test_drawing_does_not_change_the_collections(self):
        def collections(when):
            self.known("-Xmn8m", "-XX:vm.deterministic=true", "-XX:gc-log.file=gc.jsonl",
                       "-XX:graph.file=%n.dot", f"-XX:graph.when={when}",
                       steps=["churn", "gc", "churn"])
            return self.read("gc.jsonl")

        self.assertEqual(collections("never"), collections("before-gc,after-gc"))
        self.assertTrue((self.folder / "8.dot").exists())

    def test_a_list_of_a_million_nodes(self):
        picture = self.draw("root=Known.list", "max-nodes=11", steps=["list"])
        self.assertEqual(len(picture.names), 11)
        self.assertIn("999,990 objects left out", picture.caption)

        picture = self.draw("view=path-to-root", "root=Known$Last", steps=["list"])
        self.assertIn(("Known$Link", "999,989 more objects", "Known$Link"), picture.edges)
        self.assertIn(("Known$Link", "next", "Known$Last"), picture.edges)

        self.draw("view=dominators", "root=Known.list", steps=["list"])
        self.assertIn("retained_bytes=16000000", self.read("heap.dot"))

    def test_classes_are_counted(self):
        node = self.draw("view=classes").nodes["Known$Node"]
        self.assertEqual((node["count"], node["bytes"]), ("5", "120"))

    def test_out_of_memory_shows_the_hoard(self):
        picture = self.draw("when=oom", "view=dominators", steps=["leak"], options=["-Xmx16m"],
                            status=1)
        self.assertIn(("static", "hoard", "java.util.ArrayList"), picture.edges)
        self.assertIn("Java heap space", picture.caption)

    def test_any_text_stays_text(self):
        self.draw("file=heap.svg", "root=Known.texts")
        texts = self.svg_texts("heap.svg")
        self.assertIn('"a"b {c|d} <b>&amp;</b> \\N\\"', texts)
        self.assertIn('"é 日本 😀 \\u0000\\ud800\\uffff\\n"', texts)
        self.assertIn("Known$Élève", self.draw("root=Known.texts").names)

    def test_bad_settings_are_refused_at_start_up(self):
        for setting, message in [("file=missing/heap.svg", "No such file"),
                                 ("file=heap.gif", ".svg"),
                                 ("collections=3-1", '"3-1"')]:
            result = self.known(f"-XX:graph.{setting}", status=1)
            self.assertIn(message, result.stderr)
            self.assertNotIn("done", result.stdout)

    def test_the_program_survives_a_full_disk_and_an_unknown_root(self):
        (self.folder / "full.dot").symlink_to("/dev/full")
        self.assertIn("No space left", self.known("-XX:graph.file=full.dot").stderr)
        self.assertIn("is called Nothing", self.known("-XX:graph.root=Nothing").stderr)

    def test_a_program_draws_itself(self):
        classes = harness.compile_java(HERE / "Asking.java", options=["-cp", HEAP_JAR])
        result = self.java("-cp", harness.class_path(classes, HEAP_JAR), "Asking")
        self.assertEqual(result.stdout.splitlines(), [
            "24 eden 0", "cannot write the graph missing/heap.dot: No such file or directory"])
        self.assertEqual(list(self.picture("objects.dot").edges),
                         [("Asking$Mixed", "name", "java.lang.String")])
        self.assertLessEqual({"header", "padding", "-3", str(1 << 40), '→ "<i>"'},
                             set(self.svg_texts("layout.svg")))
        self.assertRegex("|".join(self.svg_texts("threads.svg")),
                         r"Asking.main \(Asking.java:\d+\), pc \d+\|answer = -42\|mine")
        self.assertIn('"plugin"',
                      self.picture("loaders.dot").nodes["java.net.URLClassLoader"]["label"])
        self.assertEqual({label for _, label, _ in self.picture("path.dot").edges},
                         {"listeners", "elementData", "[0]", "<class>", "<classLoader>"})


class DumpTest(GraphCase):
    def check_dump(self):
        self.petri("graph", "known.hprof", "graph.file=heap.dot", "graph.root=Known.root")
        self.check_known_graph(self.picture("heap.dot"))

    def test_hotspots_dump_gives_the_known_graph_and_every_view(self):
        self.known(steps=["known.hprof"], java=harness.HOTSPOT)
        self.check_dump()
        for view in "objects classes dominators path-to-root loaders threads layout".split():
            self.petri("graph", "known.hprof", f"graph.view={view}")
            self.assertIn("Known", " ".join(self.svg_texts("known.svg")), view)

    def test_every_collectors_dump_gives_the_known_graph(self):
        for collector in COLLECTORS:
            with self.subTest(collector):
                (self.folder / "known.hprof").unlink(missing_ok=True)
                self.known(f"-XX:heap.collector={collector}", steps=["known.hprof"])
                self.check_dump()

    def test_garbage_and_a_half_defined_class_are_dumped(self):
        self.known(steps=["twice", "cut", "all.hprof"])
        self.petri("graph", "all.hprof", "graph.file=heap.dot", "graph.root=Known$Node")
        self.assertIn("4", self.picture("heap.dot").names)

    def test_visualvm_reads_a_dump(self):
        self.known(steps=["churn", "known.hprof"])
        classes = harness.compile_java(HERE / "ReadDump.java", options=["-cp", VISUALVM])
        result = self.command(harness.HOTSPOT, f"-Duser.home={self.folder}", "-cp",
                              harness.class_path(classes, VISUALVM), "ReadDump", "known.hprof")
        self.assertEqual(result.stdout.splitlines(),
                         ["5 nodes", "1 2 4", "Known$Node[] true", "Petri", "step", "main"])

    def test_a_dump_is_private_and_replaces_nothing(self):
        options = ["-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=known.hprof"]
        self.assertIn("Heap dump file created",
                      self.known(*options, steps=["leak"], status=1).stdout)
        dump = self.folder / "known.hprof"
        self.assertEqual(dump.stat().st_mode & 0o777, 0o600)
        self.check_dump()

        dump.write_text("precious")
        self.assertIn("File exists", self.known(*options, steps=["leak"], status=1).stderr)
        self.assertIn("IOException", self.known(steps=["known.hprof"], status=1).stderr)
        self.assertEqual(dump.read_text(), "precious")

    def test_a_dump_that_does_not_fit_is_removed(self):
        classes = harness.compile_java(HERE / "Known.java")
        result = self.command("sh", "-c", 'ulimit -f 100; exec "$@"', "sh", harness.JAVA, "-cp",
                              classes, "Known", "known.hprof", status=1)
        self.assertIn("IOException: cannot write the heap dump known.hprof", result.stderr)
        self.assertFalse((self.folder / "known.hprof").exists())

    def test_an_unknown_root_and_a_truncated_dump_are_refused(self):
        self.known(steps=["known.hprof"])
        dump = self.folder / "known.hprof"
        self.assertIn("Nothing", self.petri("graph", dump, "graph.root=Nothing", status=2).stderr)
        dump.write_bytes(dump.read_bytes()[:500_000])
        self.assertIn("ends at offset 500000", self.petri("graph", dump, status=1).stderr)

    def test_a_vast_dump_is_refused_under_a_cap_on_memory_and_time(self):
        self.known(steps=["known.hprof"])
        for size, message in (900 << 30, "is damaged"), (2 << 40, "must be under a terabyte"):
            os.truncate(self.folder / "known.hprof", size)
            result = self.command("prlimit", "--data=500000000", "--cpu=10", harness.PETRI,
                                  "graph", "known.hprof", status=1)
            self.assertIn(message, result.stderr)
