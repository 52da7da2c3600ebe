"""Writes a Java program, from a seed, that reads and writes numbers byte by byte. Some of its
methods do so with one flaw, which the compiler must not overlook.

    python3 tests/differential/byte_orders.py SEED > PSEED.java
"""

import sys
from random import Random

METHODS = 40
FLAW_CHANCE = 0.04
PROGRAM = """import java.util.*;

public class P{seed} implements java.util.function.IntToLongFunction {{
  static long sum;
  static int position;
  static Random dice = new Random({seed});
  {methods}
  public long applyAsLong(int input) {{
    byte[] a = new byte[input < 160 ? 64 : dice.nextInt(24)], b = input % 3 == 0 ? a : a.clone();
    dice.nextBytes(a);
    int i = input < 160 ? 8 + dice.nextInt(9) : input < 190 ? dice.nextInt(12) - 2
        : Integer.MAX_VALUE - 4 + dice.nextInt(9);
    {calls}
    return sum;
  }}
}}
"""
CALL = ("position = i; try {{ sum = sum * 31 + method{0}(a, b, i, dice.nextLong()); }}"
        " catch (ArrayIndexOutOfBoundsException e) {{ sum++; }}"
        " sum = (sum * 31 + Arrays.hashCode(a)) * 31 + Arrays.hashCode(b) + position;")


class Number:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.size = random.choice([2, 2, 3, 4, 4, 4, 8, 8])
        self.kind = "long" if self.size == 8 else random.choice(["int", "int", "long"])
        self.root = random.choice(["i", "i", "i - 3", "2", "position++"])
        ranks = list(range(self.size))
        self.parts = list(enumerate(random.choice([ranks, ranks[::-1]])))  # places and ranks
        if random.random() < 0.3:
            self.parts.reverse()
        elif random.random() < 0.1:
            random.shuffle(self.parts)

    def spoil(self, right: str, *wrong: str) -> str:
        return self.random.choice(wrong) if self.random.random() < FLAW_CHANCE else right

    def element(self, place: int) -> str:
        index = self.root if "++" in self.root else f"{self.root} + {place}"
        return self.spoil(f"a[{index}]", f"b[{index}]", f"a[{index} + 1]", f"a[{place}]")

    def load(self, place: int, rank: int) -> str:
        byte, shift = self.element(place), self.spoil(str(8 * rank), "4", "8", "32", "72")
        cast = self.spoil(f"({self.kind})", "(int)", "(short)")
        forms = [f"({cast} ({byte} & {self.spoil('255', '127', '511', '-1')}) << {shift})",
                 f"({cast} {byte} << {shift} & {cast} 255 << {shift})",
                 *[f"({cast} (({byte} & 255) << {shift}))"] * (rank < 4),
                 *[f"({cast} {byte} << {shift})"] * 3 * (rank == self.size - 1)]
        return self.spoil(self.random.choice(forms), f"({self.random.choice(forms)} + (b[i] = 0))",
                          f"({self.random.choice(forms)} ^ (byte) (b[i + 1] = (byte) x) * 0)")

    def read(self) -> str:
        operator = self.random.choice("|+^")
        total = self.load(*self.parts[0])
        for part in self.parts[1:]:
            total = f"({total} {self.spoil(operator, '|', '+', '-')} {self.load(*part)})"
        return f"x = x * 31 + {total};"

    def write(self) -> str:
        lowest = self.random.choice([0, 0, 0, 1, 2, 4])
        stores = []
        for place, rank in self.parts:
            source = self.spoil(f"(({self.kind}) x)", "((int) x)", "((short) x)", "(x & ~256)", "i")
            shift = self.spoil(str(8 * (rank + lowest)), "4", "8", "32", "72")
            value = self.random.choice(["{0} >> {1}", "{0} >>> {1}", "{0} >> {1} & 255",
                                        "(int) ({0} >>> {1})"]).format(source, shift)
            stores += [f"{self.element(place)} = (byte) ({value});",
                       self.spoil("", "sum += b[i];", "b[i + 1] = 7;", "sum += 9 / (i - 9);")]
        return " ".join(stores)


def write_method(random: Random, number: int) -> str:
    body = " ".join(random.choice([Number.read, Number.write])(Number(random))
                    for _ in range(random.randint(1, 2)))
    if random.random() < 0.2:
        body = f"for (int end = i + 16; i < end; i += 4) {{ {body} }}"
    return (f"static long method{number}(byte[] a, byte[] b, int i, long x) {{\n"
            f"    try {{ {body} }} catch (ArithmeticException e) {{ x++; }}\n    return x;\n  }}")


def generate(seed: int) -> str:
    """The source of the class P<seed>."""
    random = Random(seed)
    return PROGRAM.format(
        seed=seed, methods="\n  ".join(write_method(random, number) for number in range(METHODS)),
        calls="\n    ".join(map(CALL.format, range(METHODS))))


if __name__ == "__main__":
    print(generate(int(sys.argv[1])))
