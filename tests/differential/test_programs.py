"""Random programs give the same checksums under the interpreter, the compiler and HotSpot."""

from pathlib import Path

import harness

import byte_orders
import escapes
import generator
import vector_loops

HERE = Path(__file__).parent
ASM = harness.JARS / "asm.jar"
BATCH = 250
SMALL_EDEN = "-Xmn1m"
COMPILER = ["-XX:compiler.background=false"]
WAYS_TO_RUN = {
    "interpreter": ["-Xint"],
    "compiler": [*COMPILER, "-XX:compiler.threshold=20"],
    "compiler without profiles": [*COMPILER, "-XX:compiler.threshold=1"],
    "compiler that deoptimises": [*COMPILER, "-XX:compiler.threshold=10",
                                  "-XX:compiler.stress=300"],
}


class DifferentialTest(harness.TestCase):
    def compare(self, line_count: int, *program: harness.Argument) -> list[str]:
        expected = self.command(harness.HOTSPOT, "-Xint", *program).stdout.splitlines()
        self.assertEqual(len(expected), line_count)
        for name, options in WAYS_TO_RUN.items():
            with self.subTest(name, options=options):
                result = self.java(SMALL_EDEN, *options, *program)
                self.assertEqual(result.stdout.splitlines(), expected)
        return expected

    def compare_programs(self, seeds: range, writer=generator) -> list[str]:
        sources = [self.write(f"P{seed}.java", writer.generate(seed)) for seed in seeds]
        self.command(harness.SYSTEM_JDK / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-d", "classes",
                     HERE / "RunPrograms.java", *sources)
        return self.compare(len(seeds), "-cp", "classes", "RunPrograms", str(seeds.start),
                            str(seeds.stop))

    def run_without_avx512(self, *program: harness.Argument) -> list[str]:
        return self.java(*WAYS_TO_RUN["compiler"], *program,
                         env={"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512VL"}).stdout.splitlines()

    def compare_bytecode(self, count: int) -> None:
        classes = harness.compile_java(HERE / "StackShuffles.java", options=["-cp", ASM])
        self.compare(count, "-cp", harness.class_path(classes, ASM), "StackShuffles", str(count))

    def test_programs(self) -> None:
        self.compare_programs(range(100))

    def test_vector_loops(self) -> None:
        expected = self.compare_programs(range(12), vector_loops)
        self.assertEqual(self.run_without_avx512("-cp", "classes", "RunPrograms", "0", "12"),
                         expected)

    def test_byte_orders(self) -> None:
        self.compare_programs(range(10), byte_orders)

    def test_escapes(self) -> None:
        self.compare_programs(range(25), escapes)

    def test_bytecode(self) -> None:
        self.compare_bytecode(200)

    def test_library_methods(self) -> None:
        program = ["-cp", harness.compile_java(HERE / "LibraryMethods.java"), "LibraryMethods",
                   "1000"]
        self.assertEqual(self.run_without_avx512(*program), self.compare(10, *program))

    @harness.soak_only
    def test_many_programs(self) -> None:
        for start in range(0, 10_000, BATCH):
            self.compare_programs(range(start, start + BATCH))

    @harness.soak_only
    def test_many_vector_loops(self) -> None:
        for start in range(0, 1000, BATCH):
            self.compare_programs(range(start, start + BATCH), vector_loops)

    @harness.soak_only
    def test_many_byte_orders(self) -> None:
        self.compare_programs(range(BATCH), byte_orders)

    @harness.soak_only
    def test_many_escapes(self) -> None:
        for start in range(0, 2000, BATCH):
            self.compare_programs(range(start, start + BATCH), escapes)

    @harness.soak_only
    def test_much_bytecode(self) -> None:
        self.compare_bytecode(10_000)
