"""Each optimisation does its job, can be turned off, and leaves programs' results alone."""

import re
from pathlib import Path

import harness

HERE = Path(__file__).parent
ASM = harness.JARS / "asm.jar"
COMPILER = ["-XX:vm.engine=compiler", "-XX:compiler.background=false", "-XX:compiler.check=true"]
PLAIN = "unrolling,vectorising"  # which would copy what is counted

# The optimisation, the method of Passes.java, a node, and how many there are with it and without.
# A node marked "loop:" counts only in blocks that run more often than the method, and one marked
# "always:" in those that run as often.
EFFECTS = [
    ("inlining", "inlining", r"call\.I", 0, 1),
    ("intrinsics", "intrinsics", r"call\.I", 0, 1),
    ("speculation", "speculation", "throw_null_pointer", 0, 1),
    ("folding", "folding", r"div\.I", 0, 1),
    ("value-numbering", "numbering", r"mul\.I", 1, 2),
    ("conditions", "conditions", "range-check", 0, 1),
    ("loads", "loads", r"load\.I", 0, 1),
    ("escape-analysis", "escape", r"new\.L|lock ", 0, 3),
    ("escape-analysis", "boxes", r"new\.L", 0, 2),
    ("partial-escapes", "rareEscape", r"always:new\.L", 0, 1),
    ("partial-escapes", "boxedSum", r"new\.L", 0, 2),
    ("splitting", "splitting", r"new\.L", 0, 1),
    ("peeling", "peeling", r"loop:new\.L", 0, 1),
    ("late-allocation", "lateAllocation", r"Point.*new\.L.*Pair", 1, 0),
    ("lock-coarsening", "coarsening", r"\block |llock ", 1, 2),
    ("hoisting", "hoisting", r"loop:load\.I|mul\.I|guard", 0, 4),
    ("hoisting", "counting", r"loop:load\.I", 0, 1),
    ("unswitching", "unswitching", "loop header", 2, 1),
    ("range-checks", "ranges", "loop:range-check", 0, 2),
    ("empty-loops", "tally", "loop header", 0, 1),
    ("full-unrolling", "neighbours", "loop header", 0, 2),
    ("exit-tests", "untilEqual", "loop:range-check", 0, 1),
    ("long-counters", "longCounter", "loop:range-check", 0, 1),
    ("check-merging", "bytes", "guard", 3, 9),
    ("byte-merging", "bytes", r"load\.I|store", 2, 8),
    ("polls", "polls", "poll @", 0, 1),
    ("polls", "counting", "long-loop", 1, 0),
    ("addresses", "ranges", r"address\.J", 1, 0),
    ("if-conversion", "choice", "branch", 0, 1),
]


class PassesTest(harness.TestCase):
    def compile_passes(self, disabled: str) -> str:
        """Leaves the graphs in a folder named after what is disabled."""
        return self.java(*COMPILER, "-XX:compiler.threshold=200", "-XX:compiler.graph=Passes::*",
                         f"-XX:compiler.graph-folder=without-{disabled}",
                         f"-XX:compiler.disable={disabled}",
                         "-cp", harness.compile_java(HERE / "Passes.java"), "Passes").stdout

    def count(self, disabled: str, method: str, node: str) -> int:
        files = (self.folder / f"without-{disabled}").glob(f"*-Passes__{method}.dot")
        graph = max(files, key=lambda file: int(file.name.split("-")[0])).read_text()
        blocks = re.findall(r'label="B\d+: frequency ([\d.e+-]+)(.*)', graph)
        where, _, pattern = node.rpartition(":")
        return sum(len(re.findall(pattern, text)) for frequency, text in blocks
                   if float(frequency) >= {"": 0, "always": 0.99, "loop": 2}[where])

    def test_each_optimisation(self) -> None:
        expected = self.compile_passes(PLAIN)
        for name, method, node, with_it, without_it in EFFECTS:
            with self.subTest(name):
                self.assertEqual(self.compile_passes(f"{PLAIN},{name}"), expected)
                self.assertEqual(self.count(PLAIN, method, node), with_it)
                self.assertEqual(self.count(f"{PLAIN},{name}", method, node), without_it)

    def test_unrolling(self) -> None:
        self.assertEqual(self.compile_passes(""), self.compile_passes("unrolling"))
        self.assertEqual(self.count("unrolling", "polls", r"mul\.I"), 1)
        self.assertEqual(self.count("", "polls", r"mul\.I"), 5)

    def test_vectorising(self) -> None:
        self.assertEqual(self.compile_passes(""), self.compile_passes("vectorising"))
        self.assertEqual(self.count("vectorising", "vectors", r"mul\.\d+xI"), 0)
        features = Path("/proc/cpuinfo").read_text().split()
        self.assertEqual(self.count("", "vectors", r"mul\.\d+xI") > 0, "avx2" in features)
        for node in [r"load\.16xI/3", r"matches\.16xI", r"look-up\.16xB"]:
            self.assertEqual(self.count("", "pickedLanes", node) > 0, "avx512_vbmi2" in features)

    def test_handles_and_lambdas_leave_no_calls(self) -> None:
        self.compile_passes("")
        self.assertEqual(self.count("", "handles", r"call[.-]|new\."), 0)

    def test_no_load_is_merged_across_a_volatile_one(self) -> None:
        self.compile_passes("")
        self.assertEqual(self.count("", "volatileLoads", r"load\.I"), 4)

    def test_graph_is_valid_dot(self) -> None:
        self.compile_passes("")
        self.command("dot", "-Tsvg", "-o", "graph.svg", *self.folder.glob("*/*__ranges.dot"))
        self.assertIn("loop header", self.read("graph.svg"))

    def test_late_surprises(self) -> None:
        program: list[harness.Argument] = [
            "-cp", harness.compile_java(HERE / "LateSurprises.java"), "LateSurprises"]
        expected = self.command(harness.HOTSPOT, "-Xint", *program).stdout
        self.assertEqual(len(expected.splitlines()), 13)
        for options in (["-XX:compiler.threshold=100"], ["-XX:compiler.threshold=1"],
                        ["-XX:compiler.threshold=50", "-XX:compiler.stress=200"],
                        ["-XX:compiler.threshold=50", "-XX:compiler.disable=speculation,folding"]):
            with self.subTest(options=options):
                self.assertEqual(self.java(*COMPILER, *options, *program).stdout, expected)

    def test_loops_with_several_entries(self) -> None:
        classes = harness.compile_java(HERE / "TangledLoops.java", options=["-cp", ASM])
        program = ["-cp", harness.class_path(classes, ASM), "TangledLoops", "100"]
        expected = self.command(harness.HOTSPOT, "-Xint", *program).stdout.splitlines()
        lines = self.java(*COMPILER, "-XX:compiler.threshold=20", "-XX:compiler.only=Tangle*::run",
                          "-XX:compiler.print=true", *program).stdout.splitlines()
        self.assertEqual([line for line in lines if re.fullmatch(r"-?\d+", line)], expected)
        compiled = re.findall(r"(Tangle\d+)::run.* of code", "\n".join(lines))
        self.assertGreater(len(set(compiled)), 90)

    def test_hot_throws(self) -> None:
        program: list[harness.Argument] = [
            "-cp", harness.compile_java(HERE / "HotThrows.java"), "HotThrows"]
        names = [f"{name}Exception" for name in
                 ("NullPointer", "ArrayIndexOutOfBounds", "Arithmetic", "ClassCast", "ArrayStore")]
        for omits, later in (("true", "false 0"), ("false", "true 2")):
            result = self.java(*COMPILER, "-XX:compiler.threshold=300",
                               f"-XX:compiler.omit-stack-traces={omits}", *program)
            self.assertEqual(result.stdout,
                             "".join(f"{name} true 2\n{name} {later}\n" for name in names))
