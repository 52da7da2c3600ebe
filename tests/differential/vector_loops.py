"""Writes a Java program of loops that a vectoriser may take, from a seed.

    python3 tests/differential/vector_loops.py SEED > PSEED.java
"""

import re
import sys
from random import Random

from expressions import EDGES

KINDS = ["byte", "short", "char", "int", "long", "float", "double"]
SIZES = dict(zip(KINDS, [1, 2, 2, 4, 8, 4, 8]))
LOOPS = 16
ARRAYS = ["A", "B", "Table"]
WRAPPING = ["(T + T)", "(T - T)", "(T ^ T)", "(T & T)", "(T | T)", "(-T)", "(~T)", "(T * T)",
            "(T << K)"]
FLOATING = ["(T + T)", "(T - T)", "(T * T)", "(T / T)", "(-T)", "Math.abs(T)", "Math.min(T, T)",
            "Math.max(T, T)", "Math.fma(T, T, T)", "(T C T ? T : T)"]
FORMS = {
    "int": [*WRAPPING, "(T >> K)", "(T >>> K)", "(T << T)", "(T >> T)", "(T >>> T)", "((byte) T)",
            "((char) T)", "((short) T)", "Math.min(T, T)", "Math.max(T, T)", "Math.abs(T)",
            "Integer.rotateLeft(T, K)", "(T C T ? T : T)", "(F C F ? T : T)",
            "((int) L)", "((int) F)", "(T / K)", "(T % K)", "(T / 8)", "(T % 2)", "Math.round(F)",
            "(T / ((T & 0x3fffffff) + 1))", "Integer.bitCount(T)", "Long.bitCount(L)",
            "Integer.reverseBytes(T)", "Math.floorMod(T, K)", "clamp(T)",
            "((int) D)", "Float.floatToRawIntBits((float) T)"],
    "long": [*WRAPPING, "(T >>> K)", "((long) I)", "((long) I * I)", "Math.max(T, T)", "(T >> K)",
             "(T * I)", "Math.round(D)", "Long.reverseBytes(T)", "Math.floorMod(T, 7L - 2 * shift)",
             "Long.rotateRight(T, K)", "(T C T ? T : T)", "(D C D ? T : T)"],
    "float": [*FLOATING, "((float) I)", "((float) D)", "Float.intBitsToFloat(I)"],
    "double": [*FLOATING, "((double) I)", "((double) F)", "Math.sqrt(T)", "Math.floor(T)",
               "Math.rint(T)", "((double) L)"],
}
LETTERS = {"I": "int", "L": "long", "F": "float", "D": "double"}
TOTALS = ["@ += T", "@ -= T", "@ ^= T", "@ |= T", "@ &= T", "@ = Math.max(@, T)",
          "@ = Math.min(T, @)",
          "@ = @ + T + T", "@ = T - @", "@ = @ * 3 + T", "@ = 31 * @ + T + T",
          "if (T C T) @++", "if (T C T) @ += T", "{ var x = T; if (x C @) @ = x; }"]
SUMS = ["@ += T / T", "@ -= T / T", "@ = T / T - @", "@ += T", "@ += @ / T",
        "@ = Math.max(@, T)", "@ = Math.min(T, @)"]
SHAPES = ["for (int i = 0; i < size; i++, j++, k -= 3) { @ }",
          "for (int i = 0; i < size; i++, j++, k -= 3) { @ }",
          "for (int i = 0; i <= size; i++, j++, k -= 3) { @ }",
          "j += size; for (int i = size - 1; i >= 0; i--, j--, k -= 3) { @ }",
          "j += size; for (int i = size; i > shift; i--, j--, k += 2) { @ }",
          "for (int i = 0; i != size; i++, j++, k -= 3) { @ }",
          "j += size; for (int i = size; i != (shift & size); i--, j--, k++) { @ }",
          "for (long n = 0; n < size; n++, j++, k++) { int i = (int) n; @ longTotal += n; }",
          "j += size; for (long n = size; n >= shift; n--, j--) { int i = (int) n; @ }",
          "for (long n = start; start + size > n; n++, j++) { int i = j; @ longTotal ^= n; }",
          "int i = 0; do { @ j++; k -= 3; } while (++i < size);",
          "int i = size; j += size; do { @ j--; k++; } while (--i >= shift);"]
# With these, arrays are four times as long.
SPREAD_SHAPES = ["for (int i = 0; i < size; i++, j += 3, k -= 3) { @ }",
                 "for (int i = 0; i + 1 < size; i += 2, j++, k++) { @ }",
                 "for (int i = shift; i <= size; i += 3, j += 4, k++) { @ }",
                 "for (int i = size; i > shift; i -= 2, j += 2, k++) { @ }",
                 "j += size; for (int i = 0; i < j; i++, j--, k++) { @ }",
                 "k = Integer.MAX_VALUE - size; for (int i = 0; k > shift; i++, j += 2, k++) { @ }",
                 "k = Integer.MIN_VALUE + size; for (int i = 0; k < shift; i++, j++, k -= 2) { @ }"]
SPREAD_INDICES = ["2 * i", "2 * i + 1", "3 * i + 2", "4 * i + shift", "size - i", "j + 1", "j + 2"]
# Each is seldom true.
EXITS = {"int": ["(T & 127) == 77", "(T & 255) > 253 - shift", "(T & 511) <= (i & 3) * shift - 20",
                 "Integer.compareUnsigned((byte) T - 77, 2) < 0", "(byte) T == (byte) T + 9"],
         "long": ["(T & 127) == 77", "(T ^ 0x5555L << 48) >>> 57 < 1"],
         "float": ["Math.abs(T - 500) < 9", "!(Math.abs(T - 500) > 2 * shift)"],
         "double": ["Math.abs(T - 500) <= 9", "!(Math.abs(T - 500) >= 9)"]}
PROGRAM = """import java.nio.*;
import java.util.*;

public class P{seed} implements java.util.function.IntToLongFunction {{
  static long sum, longField;
  static int intField;
  static byte byteField;
  static float floatField;
  static double doubleField;
  static Random dice = new Random({seed});
  static ByteBuffer memory = ByteBuffer.allocateDirect(8 * 17100), bufferA, bufferB;
  static int clamp(int x) {{ if (x > 1000) x = 1000; else if (x < -9) x = -9; return x; }}
  {makers}
  {loops}
  public long applyAsLong(int input) {{
    int size = input == 190 ? 17000 : input > 150 ? dice.nextInt(140)
        : {size} < 900 || input < 12 || input % 16 == 0 ? {size} : 70;
    int shift = input < 100 ? 0 : dice.nextInt(10);
    {calls}
    return sum;
  }}
}}
"""


def widen(kind: str) -> str:
    return kind if kind in FORMS else "int"


def name_accessor(kind: str) -> str:
    return "" if kind == "byte" else kind.title()


class Loop:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.kinds = random.sample(KINDS, random.choice([1, 1, 1, 2, 3]))
        self.wraps = random.random() < 0.3  # so that narrow lanes will do
        self.buffered = self.kinds[0] if random.random() < 0.25 else None  # the kind off the heap
        self.order = random.choice(["LITTLE_ENDIAN", "LITTLE_ENDIAN", "BIG_ENDIAN"])
        self.spread = 4 if self.buffered is None and random.random() < 0.4 else 1
        self.exit_chance = 0.15

    def element(self, kind: str) -> str:
        index = self.random.choices(["i", "i + 1", "i + 9", "i + shift", "j", "shift"],
                                    [12, 1, 1, 2, 1, 1])[0]
        if self.spread > 1 and self.random.random() < 0.6:
            index = self.random.choice([*SPREAD_INDICES, "j"])
        if kind == self.buffered and self.random.random() < 0.8:
            buffer = self.random.choice(["bufferA", "bufferB"])
            return f"{buffer}.get{name_accessor(kind)}(({index}) * {SIZES[kind]})"
        array = self.random.choices(["A", "B", "Rows[shift & 1]", "Rows[row]"], [10, 10, 1, 2])[0]
        return f"{kind}{array}[{index}]"

    def leaf(self, kind: str) -> str:
        arrays = [each for each in self.kinds if widen(each) == kind]
        if arrays and self.random.random() < 0.12:
            mask = self.random.choice([1, 15, 15, 40, 63, 127, 255])
            return f"{self.random.choice(arrays)}Table[{self.leaf('int')} & {mask}]"
        if arrays and self.random.random() < 0.7:
            return self.element(self.random.choice(arrays))
        return self.random.choice([f"({self.random.choice(EDGES[kind])})", f"(({kind}) shift)",
                                   f"(({kind}) {self.random.choice(['i', 'k'])})"])

    def fill(self, form: str, kind: str, depth: int) -> str:
        def replace(word: str) -> str:
            if word in ("K", "C"):
                return self.random.choice(["1", "3", "8", "17", "31", "35"] if word == "K"
                                          else ["<", "<=", ">", ">=", "==", "!="])
            return self.expression(LETTERS.get(word, kind), depth - 1)

        return re.sub(r"\b[TILFDKC]\b", lambda match: replace(match[0]), form)

    def expression(self, kind: str, depth: int) -> str:
        if depth <= 0:
            return self.leaf(kind)
        forms = WRAPPING if self.wraps and kind == "int" else FORMS[kind]
        return self.fill(self.random.choice(forms), kind, depth - self.random.randint(0, 1))

    def statement(self) -> str:
        kind, depth = self.random.choice(self.kinds), self.random.randint(0, 3)
        if self.random.random() < 0.7:
            place, value = self.element(kind), f"({kind}) {self.expression(widen(kind), depth)}"
            return (f"{place.replace('.get', '.put')[:-1]}, {value});" if "buffer" in place
                    else f"{place} = {value};")
        total = self.random.choice(["int", "long", widen(kind)])
        forms = TOTALS if total in ("int", "long") else SUMS
        statement = self.fill(self.random.choice(forms), total, depth)
        place = self.random.choice([f"{total}Total", f"{total}Total", f"{total}Field"])
        return statement.replace("@", place) + self.random.choice([";"] * 9 + ["; byteField += i;"])

    def exit(self) -> str:
        kind = widen(self.random.choice(self.kinds))
        test = self.fill(self.random.choice(EXITS[kind]), kind, 1)
        way_out = self.random.choice(["break;", "break;", "return i + intTotal + longTotal;"])
        return f" if ({test}) {way_out} "

    def loop(self) -> str:
        body = " ".join(self.statement() for _ in range(self.random.randint(1, 3)))
        while self.random.random() < self.exit_chance:
            body = self.exit() + body if self.random.random() < 0.8 else body + self.exit()
        if self.random.random() < 0.2:
            body += (f" if ((size + shift & 1) == 0) {{ {self.statement()} }}"
                     f" else {{ {self.statement()} }}")
        shape = self.random.choice(SHAPES + SPREAD_SHAPES * 2 if self.spread > 1 else SHAPES)
        return shape.replace("@", body)

    def method(self, number: int) -> str:
        arrays = ", ".join(f"{kind}[] {kind}{name}" for kind in self.kinds for name in ARRAYS)
        rows = " ".join(f"{kind}[][] {kind}Rows = new {kind}[size][];"
                        f" Arrays.fill({kind}Rows, {kind}B);"
                        f" if (size > 0) {kind}Rows[0] = {kind}A;" for kind in self.kinds)
        return (f"static long loop{number}({arrays}, int size, int shift) {{\n    {rows}\n"
                f"    size = {self.kinds[0]}Rows.length;\n"
                "    int intTotal = size * 77, j = shift, k = 5; long longTotal = -shift;\n"
                "    long start = shift < 5 ? -shift"
                " : (1L << 31) * (shift - 7) - size / 2 - 2048;\n"
                "    float floatTotal = floatField = shift;\n"
                "    double doubleTotal = doubleField = 0.1;\n"
                f"    for (int row = shift / 3; row < size; row += 1 + size / 2) {{ j = shift;"
                f" {self.loop()} }}\n"
                "    return intTotal + 31 * longTotal + j + k + intField + longField + byteField"
                " + Arrays.hashCode(new double[] {floatTotal, floatField, doubleTotal,"
                " doubleField});\n  }")

    def call(self, number: int) -> str:
        """Late inputs pass one array twice, or one that is too short."""
        length = f"{self.spread} * size + 12"
        make = " ".join(f"{kind}[] {kind}A = {kind}s(input == 195 ? size : {length}), {kind}B ="
                        f" input > 100 && dice.nextBoolean() ? {kind}A : {kind}s({length}),"
                        f" {kind}Table = input > 170 && dice.nextBoolean() ? {kind}B"
                        f" : {kind}s(256);"
                        for kind in self.kinds)
        names = [f"{kind}{name}" for kind in self.kinds for name in ARRAYS]
        return (f"{{ {make} {self.fill_buffers()}\n"
                f"      try {{ sum = sum * 31 + loop{number}({', '.join(names)}, size, shift); }}"
                " catch (IndexOutOfBoundsException e) { sum++; }\n      "
                + " ".join(f"sum = sum * 31 + Arrays.hashCode({name});" for name in names)
                + self.hash_buffers() + " }")

    def fill_buffers(self) -> str:
        """They may overlap; by part of an element only if that cannot show the bits of a NaN."""
        if (kind := self.buffered) is None:
            return ""
        size = SIZES[kind]
        gap = f"dice.nextInt(70) * {size if kind in ('float', 'double') else 1}"
        return (f"bufferA = memory.slice(0, (size + 12) * {size}).order(ByteOrder.{self.order});"
                f" bufferB = memory.slice(input > 100 ? {gap} : bufferA.limit(), bufferA.limit())"
                ".order(bufferA.order());"
                f" for (int i = 0; i < {kind}A.length; i++) {{"
                f" bufferA.put{name_accessor(kind)}(i * {size}, {kind}A[i]);"
                f" bufferB.put{name_accessor(kind)}(i * {size}, {kind}B[i]); }}")

    def hash_buffers(self) -> str:
        if (kind := self.buffered) is None:
            return ""
        get = f"get{name_accessor(kind)}(i * {SIZES[kind]})"
        return (f" for (int i = 0; i < {kind}A.length; i++)"
                f" sum = sum * 31 + Objects.hash(bufferA.{get}, bufferB.{get});")


class PickingLoop(Loop):
    """Simple enough that its spread accesses, tables and exits mostly get vectors."""

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.kinds = [random.choice(["byte", "byte", "short", "char", *KINDS])]
        self.buffered, self.wraps, self.spread = None, True, 4
        self.indices = random.choice([["i"], ["i", "i + 1"], ["j", "j + 1", "j + 2"], ["size - i"],
                                      ["2 * i", "2 * i + 1"], ["i", *SPREAD_INDICES]])
        self.exit_chance = 0.45

    def element(self, kind: str) -> str:
        return f"{kind}{self.random.choice('AB')}[{self.random.choice(self.indices)}]"

    def expression(self, kind: str, depth: int) -> str:
        return super().expression(kind, min(depth, 1))


class UnrolledLoop(Loop):
    """Has one statement several times, each an element further on; now and then one differs."""

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.buffered, self.spread, self.copies = None, 4, random.choice([2, 2, 3, 4, 4, 8])

    def element(self, kind: str) -> str:
        index = self.random.choices(["i + #", "i + # + 1", "i + shift + #", "shift"], [9, 1, 2, 1])
        return f"{kind}{self.random.choice('AB')}[{index[0]}]"

    def leaf(self, kind: str) -> str:
        return re.sub(r"\b[ik]\)", "size)", super().leaf(kind))

    def loop(self) -> str:
        kind = self.random.choice(self.kinds)
        values = [self.expression(widen(kind), self.random.randint(0, 2)) for _ in range(2)]
        copies = [f"{kind} x{n} = ({kind}) {values[self.random.random() < 0.04]};"
                  .replace("#", str(n)) for n in range(self.copies)]
        stores = [f"{kind}A[i + {n}] = x{n};" for n in range(self.copies)]
        in_turn = [copy + store for copy, store in zip(copies, stores)]
        body = " ".join(self.random.choice([in_turn, in_turn, copies + stores]))
        return f"for (int i = 0; i < 2 * size; i += {self.copies}) {{ {body} }}"


def write_maker(kind: str) -> str:
    usual = "dice.nextLong()" if kind in KINDS[:5] else "dice.nextGaussian() * 1000"
    return (f"static {kind}[] {kind}s(int size) {{"
            f" {widen(kind)}[] edges = {{{', '.join(EDGES[widen(kind)])}}};"
            f" {kind}[] array = new {kind}[size]; for (int i = 0; i < size; i++)"
            f" array[i] = dice.nextInt(4) == 0 ? ({kind}) edges[dice.nextInt(edges.length)]"
            f" : ({kind}) ({usual}); return array; }}")


def generate(seed: int) -> str:
    """The source of the class P<seed>."""
    random = Random(seed)
    kinds = [Loop, Loop, PickingLoop, PickingLoop, UnrolledLoop]
    loops = [random.choice(kinds)(random) for _ in range(LOOPS)]
    return PROGRAM.format(
        seed=seed, size=random.choice([12, 40, 70, 150, 300, 900]),
        makers="\n  ".join(map(write_maker, KINDS)),
        loops="\n  ".join(loop.method(number) for number, loop in enumerate(loops)),
        calls="\n    ".join(loop.call(number) for number, loop in enumerate(loops)))


if __name__ == "__main__":
    print(generate(int(sys.argv[1])))
