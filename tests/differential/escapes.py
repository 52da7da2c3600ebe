"""Writes a Java program, from a seed, whose objects are aliased, merged, locked and let go on some
paths only: the shapes of escape analysis and lock coarsening. Identities and held locks go into its
checksum.

    python3 tests/differential/escapes.py SEED > PSEED.java
"""

import re
import sys
from random import Random
from string import Template

SKELETON = Template("""import java.util.Optional;
import java.util.function.IntToLongFunction;

public class $name implements IntToLongFunction {
  static class Cell {
    int a; long b; byte c; double d; volatile int v; Cell next;
    Cell(int x) { a = x; b = -x; }
    Cell(Cell next, int x) { this(opaque(x)); this.next = next; }
    Cell plus(int x) { return (x & 3) == 0 ? this : new Cell(a + x); }
    Optional<Cell> half() { return (a & 1) == 0 ? Optional.of(new Cell(a / 2)) : Optional.empty(); }
    int step(int x) { return c += x; }
    synchronized Cell add(int x) { if (x < 0) { b -= x; return this; } a += x; return this; }
  }
  static final class Odd extends Cell {
    Odd(int x) { super(x | 1); }
    int step(int x) { kept = this; return x; }
  }
  static final RuntimeException FAILURE = new IllegalStateException();
  static Cell kept = new Cell(1), shared = new Cell(2);
  static Object held;
  static int[] keptPair = {1, 2};
  static final byte[] BYTES = new byte[12];
  static final java.nio.ByteBuffer BUFFER = java.nio.ByteBuffer.wrap(BYTES);
  static long sum;

  static void mix(long value) { sum = (sum ^ sum >>> 29) * 0x100000001b3L + value; }
  static void mix(boolean value) { mix(value ? 1 : 2); }
  static void mix(Cell cell) { mix(cell.a + cell.b + cell.c + (long) cell.d + cell.v); }
  static int opaque(int x) { return Long.toString(x * 1000003L).length(); }
  static void look(Cell cell) {
    mix(Thread.holdsLock(cell)); mix(cell == kept); mix(cell == held); cell.a++;
  }
$methods
  public long applyAsLong(int input) {
    for (int turn = 0; turn < 2; turn++) {
$calls
      mix(kept); mix(shared); mix(kept.next == kept); mix(keptPair[0] + 3 * keptPair[1]);
      if (kept.next != null) mix(kept.next);
      if (held instanceof Number number) mix(number.longValue());
      mix(Thread.holdsLock(kept) || Thread.holdsLock(shared));
    }
    return sum;
  }
}
""")

# A hole is filled by a choice from the table under its name.
HOLES = {
    "cell": ["p", "q", "r"],
    "pair": ["s", "t"],
    "int": ["x", "x", "input", "7", "<cell>.a", "<cell>.c", "<pair>[0]", "<pair>[1]", "(x >> 3)",
            "(<int> + <int>)", "(<int> * 31)"],
    "lock": ["<cell>", "<cell>", "shared"],
    "new": ["new Cell(<int>)"] * 5 + ["new Odd(<int>)", "<cell>.plus(<int>)", "<cell>.plus(<int>)",
                                      "<cell>.half().orElse(new Cell(<int>))",
                                      "new Cell(<new>, <test> ? opaque(x) : 9 / (input - 181))",
                                      "new Odd(opaque(<int>))"],
    "test": ["(<int> & 1) == 0", "(<int> & 3) != 0", "<int> > <int>", "<rare>", "<rare>",
             "<cell> == <cell>"],
    "rare": ["input % 7 == 3", "(x & 7) == 2", "input % 5 == 0", "input > 165", "input == 183"],
    "escape": ["kept = <cell>;", "kept = <cell>;", "look(<cell>);", "held = <cell>;", "held = i;",
               "held = d;", "held = n;", "keptPair = <pair>;", "<pair>[x & 1]++;",
               "kept.next = <cell>;", "return <cell>;", "mix(i == j);", "mix(d == held);",
               "throw FAILURE;", "<cell> = kept;", "mix(Thread.holdsLock(<lock>));"],
    "simple": ["<cell> = <new>;", "<cell> = <new>;", "<cell> = <cell>;", "<cell>.a += <int>;",
               "<cell>.b ^= <int>;", "<cell>.c = (byte) <int>;", "<cell>.d += <int>;",
               "<cell>.v = <int>;", "<cell>.next = <cell>;", "<cell>.next = <new>;",
               "{ Cell c = <cell>.next; if (c != null) <cell> = c; }",
               "{ Cell c = p; p = q; q = c; }", "<cell> = <test> ? <new> : <new>;",
               "<pair> = new int[] {<int>, <int>};", "<pair> = <pair>;", "<pair>[1] -= <int>;",
               "i += <int>;", "i = <int> & 255;", "j = i;", "n += <int>;", "d += <int>;",
               "i = <test> ? Integer.valueOf(<int>) : Integer.valueOf(1000);", "mix(<cell>);",
               "mix(<cell> == <cell>);", "mix(<cell> == kept);", "x = x * 5 + <int>;",
               "BUFFER.putInt(x & 7, <int>); x += BYTES[3];", "x += opaque(x);",
               "x += <cell>.step(<int>);", "x += 99 / (input - 190);",
               "<lock>.add(<int>).add(<int>);", "shared.add(x).add(99 / (input - 177)).add(<int>);",
               "if (<rare>) <escape>", "if (<rare>) <escape>", "if (<rare>) <escape>"],
}
COMPOUNDS = [
    "if (<test>) { @ }", "if (<test>) { @ } else { @ }", "if (<rare>) { @ }",
    "for (int # = input & 3; # > 0; #--) { @ }",
    "for (int # = 0; # < 5; #++) { @ if (<rare>) break; @ }",
    "for (int # = 0; # < 14 + (input & 3); #++) synchronized (shared) { x += keptPair[# / 190]; }",
    "{ int # = input & 7; do { @ } while (++# < 9); }",
    "<cell> = kept; for (int # = 0; # < 9; #++) { p = new Cell(p.a + q.a); <simple> }",
    "{ int # = x & 1; for (int k = 0; k < 12; k++) if (# == 0) { <simple> } else { <simple> } }",
    "for (int # = input & 7; # < 12; #++) { kept.a += #; shared.c += kept.b; kept.b ^= <int>; }",
    "BUFFER.clear(); for (int # = 0; # < 6; #++) { x += BYTES[5]; BUFFER.putShort((short) x); }",
    "switch (<int> & 3) { case 0: @ break; case 1: @ case 2: @ }",
    "synchronized (<lock>) { @ }",
    "{ Cell # = <lock>; synchronized (#) { @ } <simple> synchronized (#) { @ } }",
    "{ Cell # = <lock>; #.add(<int>); if (<test>) #.add(<int>); else { @ } }",
    "try { @ } catch (ArithmeticException | IllegalStateException #) { @ }",
    "try { @ } finally { <cell>.a++; }",
]
ENDINGS = ["mix(p);", "mix(q);", "mix(r);", "mix(p == q);", "mix(i + j);", "mix(n);",
           "mix(d.longValue());", "mix(s[0] - t[1]);", "mix(s == t);", "if (<rare>) <escape>"]


def fill(random: Random, text: str) -> str:
    return re.sub(r"<([a-z]+)>", lambda hole: fill(random, random.choice(HOLES[hole[1]])), text)


def write_block(random: Random, depth: int, most: int) -> str:
    statements = []
    for _ in range(random.randint(1, most)):
        if depth > 0 and random.random() < 0.45:
            compound = random.choice(COMPOUNDS).replace("#", f"v{depth}")
            statements.append(re.sub("@", lambda _: write_block(random, depth - 1, 3), compound))
        else:
            statements.append("<simple>")
    return " ".join(statements)


def write_method(random: Random, name: str) -> str:
    return fill(random, f"""
  static Cell {name}(int input, int x) {{
    Cell p = new Cell(x), q = new Cell(input), r = {random.choice(["p", "new Cell(3)", "kept"])};
    int[] s = {{x, 1}}, t = {{2, input}};
    Integer i = x & 511, j = 3; Long n = 100L * input; Double d = 0.5;
    {write_block(random, random.randint(1, 3), 5)}
    {" ".join(random.sample(ENDINGS, random.randint(2, 6)))}
    return null;
  }}""")


def generate(seed: int) -> str:
    """The source of the class P<seed>."""
    random = Random(seed)
    names = [f"m{number}" for number in range(12)]
    return SKELETON.substitute(
        name=f"P{seed}", methods="\n".join(write_method(random, name) for name in names),
        calls="\n".join(
            f"      try {{ mix({name}(input, (int) sum) == kept); }}"
            " catch (ArithmeticException | IllegalStateException e) { mix(3); }" for name in names))


if __name__ == "__main__":
    print(generate(int(sys.argv[1])))
