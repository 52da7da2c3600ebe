"""Seeded random Java programs, for comparing engines.

Each is a class whose run() gives a hash of all that it computed. It calls its methods with mild
arguments at first and with extreme ones later, so that compiled code meets what it assumed away.
"""

import random
from typing import Callable

NUMBERS = ["int", "long", "float", "double"]
LITERALS = {
    "int": "0 1 -1 2 3 5 7 8 10 16 31 32 33 -7 -8 100 255 256 641 65535 0x7fffffff 0x80000000",
    "long": "0L 1L -1L 2L 3L 7L 10L 64L -9L 0xffffffffL 0x100000000L 1000000007L "
            "0x7fffffffffffffffL 0x8000000000000000L",
    "float": "0f -0f 1f -1f 0.5f 3f 4f 1e30f 1e-40f 16777216f Float.NaN Float.POSITIVE_INFINITY",
    "double": "0d -0d 1d -1d 0.1 2.5 8d 1e300 4e-320 2147483648d Double.NaN "
              "Double.NEGATIVE_INFINITY",
}
ARRAYS = {"ints": "int", "bytes": "byte", "chars": "char", "longs": "long", "doubles": "double"}
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
SHAPES = ["Square", "Cube", "Line"]

SUPPORT = """
interface Sized { int size(int x); }
abstract class Shape implements Sized {
    int side; long mass; byte tag; volatile int seen; Shape next;
    int scale(int x) { return x * side; }
    synchronized int touch(int x) { return side += x / (x & 15); }
}
class Square extends Shape {
    Square(int s) { side = s; }
    public int size(int x) { return side * side + x; }
}
class Cube extends Square {
    Cube(int s) { super(s); mass = s; }
    public int size(int x) { return super.size(x) * side; }
    int scale(int x) { return x - side; }
}
final class Line extends Shape {
    Line(int s) { tag = (byte) s; }
    public int size(int x) { if (x % 11 == 10) throw new Odd(x); return tag; }
}
class Odd extends RuntimeException {
    final int value;
    Odd(int value) { super(null, null, false, false); this.value = value; }
}
class Inputs {
    static final int[] EDGES = { 0, -1, 1, 0x7fffffff, 0x80000000, 12, 13, -13, 65536, 0x7ffffffe };
    static int pick(int round, int salt) {
        int mixed = (round * 0x9e3779b9 + salt * 0x85ebca6b) >>> 8;
        return round < 60 || mixed % 3 == 0 ? 1 + mixed % 9 : EDGES[mixed % EDGES.length];
    }
    static Shape shape(int round) {
        int kind = round < 40 ? 0 : round < 80 ? round % 2 : round % 4;
        return kind == 0 ? new Square(round) : kind == 1 ? new Cube(round)
             : kind == 2 ? new Line(round) : null;
    }
}
"""

CLASS = """
class {name} {{
    static long hash; static int counter; static Shape kept;
    static int[] ints = new int[12]; static byte[] bytes = new byte[16];
    static char[] chars = new char[12]; static long[] longs = new long[13];
    static double[] doubles = new double[12]; static Shape[] shapes = new Shape[12];
    static void mix(long x) {{ hash = hash * 1000003 ^ x; }}
    static void mix(double x) {{ mix(Double.doubleToLongBits(x)); }}
    static void mix(Shape s) {{ mix(s == null ? -1 : s.side + s.mass + s.tag + s.seen); }}
{methods}
    static long run() {{
        for (int round = 0; round < 150; round++) {{
            if (round == 110) shapes = new Square[12];
            if (round == 130) ints = new int[7];
            try {{
                mix(m{last}(Inputs.pick(round, 1), Inputs.pick(round, 2), Inputs.shape(round)));
            }} catch (RuntimeException e) {{
                mix(e.getClass().getName().hashCode());
            }}
        }}
        mix(counter); mix(kept);
        mix(java.util.Arrays.hashCode(ints)); mix(java.util.Arrays.hashCode(bytes));
        mix(java.util.Arrays.hashCode(chars)); mix(java.util.Arrays.hashCode(longs));
        mix(java.util.Arrays.hashCode(doubles));
        for (Shape s : shapes) mix(s);
        return hash;
    }}
}}
"""


class Method:
    """Writes method number `number`, which may call the ones before it."""

    def __init__(self, chance: random.Random, number: int) -> None:
        self.chance = chance
        self.number = number
        self.variables = [("int", "a"), ("int", "b"), ("Shape", "s")]
        self.counters: list[str] = []
        self.names = 0

    def one(self, *choices: Callable[[], str]) -> str:
        return self.chance.choice(choices)()

    def word(self, words: str) -> str:
        return self.chance.choice(words.split())

    def new_name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def literal(self, kind: str) -> str:
        return f"({self.word(LITERALS[kind])})"

    def variable(self, kind: str) -> str:
        names = [name for each, name in self.variables if each == kind]
        names += self.counters * 2 if kind == "int" else []
        return self.chance.choice(names) if names else f"(({kind}) {self.variable('int')})"

    def index(self) -> str:
        if self.counters and self.chance.random() < 0.8:
            return self.word("@ @ @ @+1 @-1 2*@ 11-@ @+b @/2").replace("@", self.counters[-1])
        return self.one(lambda: self.word("0 1 2 6 11 a b"), lambda: f"{self.number_of('int', 1)} & 7")

    def element(self, kinds: str) -> str:
        return f"{self.word(kinds)}[{self.index()}]"

    def shape(self, depth: int) -> str:
        if depth == 0 or self.chance.random() < 0.5:
            return self.variable("Shape")
        return self.one(
            lambda: f"((Shape) new {self.chance.choice(SHAPES)}({self.number_of('int', 1)}))",
            lambda: f"({self.condition(depth - 1)} ? {self.shape(depth - 1)} : {self.shape(0)})",
            lambda: f"((Shape) (Square) {self.shape(0)})",
            lambda: self.one(lambda: self.element("shapes"), lambda: f"{self.shape(0)}.next"))

    def condition(self, depth: int) -> str:
        kind = self.word("int int int long float double")
        compare = self.chance.choice(COMPARISONS)
        simple = f"({self.number_of(kind, depth)} {compare} {self.number_of(kind, 0)})"
        if depth == 0 or self.chance.random() < 0.6:
            return simple
        return self.one(
            lambda: f"({simple} {self.word('&& || ^')} !{self.condition(depth - 1)})",
            lambda: f"({self.shape(1)} instanceof {self.chance.choice(SHAPES)})",
            lambda: f"({self.shape(0)} {self.word('== !=')} {self.word('null s kept')})")

    def int_only(self, depth: int) -> str:
        def inner() -> str:
            return self.number_of("int", depth)

        return self.one(
            lambda: f"(int) ({self.word('byte short char')}) {inner()}",
            lambda: f"(int) {self.element('ints ints bytes chars')}",
            lambda: f"(int) {self.shape(0)}.{self.word('side side tag seen')}",
            lambda: self.word("counter ints.length bytes.length"),
            lambda: f"{self.shape(depth)}.{self.word('size scale size scale touch')}({inner()})",
            lambda: f"((Sized) {self.shape(0)}).size({inner()})",
            lambda: f"{self.word('Integer Long')}.{self.word(BIT_COUNTS)}({inner()})",
            lambda: f"Integer.{self.word('rotateLeft rotateRight compare')}({inner()}, {inner()})",
            lambda: (f"m{self.chance.randrange(self.number)}({inner()}, b, {self.shape(1)})"
                     if self.number and len(self.counters) < 2 else inner()))

    def number_of(self, kind: str, depth: int) -> str:
        if depth == 0 or self.chance.random() < 0.15:
            return self.literal(kind) if self.chance.random() < 0.3 else self.variable(kind)

        def inner() -> str:
            return self.number_of(kind, depth - 1)

        choices = [
            lambda: f"{inner()} {self.word('+ - * + -')} {inner()}",
            lambda: f"{inner()} {self.word('+ - * / %')} {self.one(inner, lambda: self.divisor(kind))}",
            lambda: f"({kind}) {self.number_of(self.chance.choice(NUMBERS), depth - 1)}",
            lambda: f"{self.condition(depth - 1)} ? {inner()} : {inner()}",
            lambda: self.one(lambda: f"- {inner()}", lambda: f"Math.abs({inner()})",
                             lambda: f"Math.{self.word('min max')}({inner()}, {inner()})"),
        ]
        if kind in ("int", "long"):
            choices += [lambda: f"{inner()} {self.word('& | ^')} {inner()}",
                        lambda: f"{inner()} {self.word('<< >> >>>')} {self.number_of('int', 0)}"]
        choices += {
            "int": [lambda: self.int_only(depth - 1)] * 4,
            "long": [lambda: self.element("longs"), lambda: f"{self.shape(0)}.mass"],
            "float": [],
            "double": [lambda: self.element("doubles"),
                       lambda: f"Math.{self.word('sqrt floor ceil rint')}({inner()})"],
        }[kind]
        return f"({self.one(*choices)})"

    def divisor(self, kind: str) -> str:
        literal = self.literal(kind)
        return "3" if literal in ("(0)", "(0L)") else literal

    def declaration(self) -> str:
        kind, name = self.word("int int long float double Shape Shape"), self.new_name()
        fresh = f"new {self.chance.choice(SHAPES)}({self.number_of('int', 1)})"
        value = self.one(lambda: fresh, lambda: self.shape(2)) if kind == "Shape" \
            else self.number_of(kind, 3)
        self.variables.append((kind, name))
        return f"{kind} {name} = {value};"

    def assignment(self) -> str:
        kind, name = self.chance.choice(self.variables)
        if kind == "Shape":
            return self.one(lambda: f"{name} = {self.shape(2)};",
                            lambda: f"{name}.next = {self.shape(1)};",
                            lambda: f"{name}.{self.word('side mass tag seen')} += {self.number_of('int', 2)};")
        return f"{name} {self.word('= += -= *=')} {self.number_of(kind, 3)};"

    def store(self) -> str:
        array = self.chance.choice(list(ARRAYS))
        return self.one(
            lambda: f"{array}[{self.index()}] {self.word('= +=')} ({ARRAYS[array]}) {self.number_of('int', 2)};",
            lambda: f"{array}[{self.index()}] ++;",
            lambda: f"counter += {self.number_of('int', 2)};",
            lambda: f"{self.one(lambda: 'kept', lambda: self.element('shapes'))} = {self.shape(1)};",
            lambda: f"System.arraycopy({array}, {self.index()}, {array}, {self.index()}, 2);")

    def small_array(self, depth: int) -> str:
        name = self.new_name()
        return (f"int[] {name} = {{ a, {self.number_of('int', 1)}, 0 }}; {self.block(depth)} "
                f"{name}[2] += {self.number_of('int', 2)}; mix({name}[1] + {name}[{self.word('2 2 a&3')}]);")

    def loop(self, depth: int) -> str:
        name = self.new_name()
        low, high = self.word("0 0 1 2 (a&3)"), self.word("5 11 12 ints.length (b&15) (a%13)")
        header = self.word("<1 <1 <1 <=1 <2 <3 >=1 >1 >2")
        test, stride = header[:-1], header[-1]
        self.counters.append(name)
        body = self.block(depth)
        self.counters.pop()
        if test.startswith("<"):
            return f"for (int {name} = {low}; {name} {test} {high}; {name} += {stride}) {body}"
        return f"for (int {name} = {high} - 1; {name} {test} {low}; {name} -= {stride}) {body}"

    def switch(self, depth: int) -> str:
        keys = self.chance.sample(self.chance.choice([range(6), range(-9, 99, 7)]), 3)
        cases = [f"case {key}: {self.block(depth)} {self.word('break; break; ;')}" for key in keys]
        return f"switch ({self.number_of('int', 1)}) {{ {' '.join(cases)} default: counter++; }}"

    def attempt(self, depth: int) -> str:
        name = self.new_name()
        caught = self.word("RuntimeException RuntimeException ArithmeticException Odd "
                           "ArrayIndexOutOfBoundsException NullPointerException")
        ending = self.one(lambda: "", lambda: "", lambda: f"finally {self.block(0)}")
        return (f"try {self.block(depth)} catch ({caught} {name}) "
                f"{{ mix({name}.getClass().getName().length()); {self.block(0)} }} {ending}")

    def exit(self) -> str:
        ways = [f"return {self.number_of('int', 1)};", "throw new Odd(a);"]
        ways += ["break;", "continue;"] * 2 if self.counters else []
        return f"if ({self.condition(1)} && {self.condition(0)}) {self.chance.choice(ways)}"

    def statement(self, depth: int) -> str:
        simple = [self.declaration, self.declaration, self.assignment, self.assignment, self.store,
                  self.store, lambda: f"mix({self.chance.choice(self.variables)[1]});"]
        if depth == 0 or self.chance.random() < 0.5:
            return self.one(*simple)
        inner = depth - 1
        return self.one(
            lambda: self.loop(inner), lambda: self.loop(inner), lambda: self.switch(inner),
            lambda: f"if ({self.condition(2)}) {self.block(inner)} else {self.block(inner)}",
            lambda: self.attempt(inner), lambda: self.attempt(inner), self.exit,
            lambda: f"synchronized ({self.shape(1)}) {self.block(inner)}",
            lambda: self.small_array(inner))

    def block(self, depth: int, size: int = 3, ending: str = "") -> str:
        outer = len(self.variables)
        statements = [self.statement(depth) for _ in range(self.chance.randint(1, size))]
        statements += [f"mix({name});" for _, name in self.variables[outer:]]
        del self.variables[outer:]
        return "{\n" + "\n".join([*statements, ending]) + "}"

    def write(self) -> str:
        body = self.block(3, 5, "return a ^ b;")
        return f"static int m{self.number}(int a, int b, Shape s) {body}"


BIT_COUNTS = "bitCount numberOfLeadingZeros numberOfTrailingZeros"


def write_program(seed: int) -> str:
    chance = random.Random(seed)
    count = chance.randint(1, 3)
    methods = "\n".join(Method(chance, number).write() for number in range(count))
    return CLASS.format(name=f"Program{seed}", methods=methods, last=count - 1)


def write_batch(seeds: range) -> str:
    """The source of the class Batch, which prints a line for each of these programs."""
    lines = "\n".join(f'System.out.println("{seed} " + Program{seed}.run());' for seed in seeds)
    main = f"public class Batch {{ public static void main(String[] args) {{\n{lines}\n}} }}"
    return "\n".join([main, SUPPORT, *map(write_program, seeds)])
