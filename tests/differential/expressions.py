"""Random Java expressions, over the variables in scope and the members that every program has."""

import re
from dataclasses import dataclass, field
from random import Random
from typing import Callable, Sequence

NUMBERS = ["int", "int", "int", "long", "long", "float", "double", "byte", "short", "char"]
WIDE_NUMBERS = ["int", "long", "float", "double"]
ARRAYS = [f"{element}[]" for element in [*WIDE_NUMBERS, "byte", "short", "char", "Node"]]
TYPES = [*NUMBERS, "boolean", "Node", "Node", "int[]", "byte[]", "long[]", "Node[]", "Tally",
         "Tally", "Collection<Node>"]
SHORTEST_ARRAY = 8

EDGES = {
    "int": ["0", "1", "-1", "2", "7", "31", "32", "33", "255", "256", "-128", "32767", "32768",
            "65535", "0x7fffffff", "0x80000000", "0x7ffffffe", "0x80000001", "1000003"],
    "long": ["0L", "1L", "-1L", "10L", "63L", "64L", "0xffffffffL", "0x80000000L", "-0x80000000L",
             "0x100000000L", "Long.MAX_VALUE", "Long.MIN_VALUE", "0x9e3779b97f4a7c15L"],
    "float": ["0f", "-0f", "1f", "-1f", "0.5f", "2f", "0.1f", "16777217f", "2147483648f", "1e30f",
              "Float.NaN", "Float.MIN_VALUE", "Float.POSITIVE_INFINITY"],
    "double": ["0d", "-0d", "1d", "-1d", "0.5", "2d", "0.1", "2147483647.5", "-2147483649d", "1e19",
               "Double.NaN", "Double.MIN_VALUE", "Double.NEGATIVE_INFINITY"],
}

# Templates by result type. {type} stands for an expression of that type, and {index} for an index.
INTEGER_FORMS = ["(T + T)", "(T + T)", "(T - T)", "(T * T)", "(T & T)", "(T | T)", "(T ^ T)",
                 "(T << {int})", "(T >> {int})", "(T >>> {long})", "(T / (T | 1))", "(T % (T | 1))",
                 "(T / K)", "(T % K)", "(T * K)", "(T + K)", "(T & K)", "(~T)", "(-T)",
                 "(T & ~T)", "(T * 5)", "BOX.rotateRight(T, 7)", "(T % 4 == 0 ? T : T)",
                 "Math.min(T, T)", "Math.max(T, T)", "Math.abs(T)", "Math.floorMod(T, 7)",
                 "Math.floorMod(T, T)",
                 "BOX.rotateLeft(T, {int})", "BOX.reverseBytes(T)", "BOX.highestOneBit(T)"]
FLOATING_FORMS = ["(T + T)", "(T - T)", "(T * T)", "(T / T)", "(T % T)", "(T * K)", "(T / K)",
                  "(T + K)", "(-T)", "Math.min(T, T)", "Math.max(T, T)", "Math.abs(T)"]
FORMS = {
    "int": [*INTEGER_FORMS, "{int[]}.length", "{Node}.step({int})", "{Node}.step({int})",
            "((Shape) {Node}).area()", "Integer.bitCount({int})", "Long.bitCount({long})",
            "Integer.numberOfLeadingZeros({int})", "Long.numberOfTrailingZeros({long})",
            "Long.compare({long}, {long})", "Integer.compareUnsigned({int}, {int})",
            "Double.compare({double}, {double})", "Float.floatToIntBits({float})",
            "Math.round({float})", "Integer.valueOf({int}).hashCode()", "TEXT.charAt({index})",
            "TEXT.indexOf({char})", "Arrays.hashCode({byte[]})", "operator.applyAsInt({int})",
            "recurse({int} & 3, {Node})", "stepByHandle({Node}, {int})",
            "capture({long}, {Node}).applyAsInt({int})", "((int) Integer.valueOf({int} & 255))",
            "(Integer.valueOf({int}) == Integer.valueOf({int}) ? 1 : 0)",
            "{Tally}.peek()", "{Tally}.bump({int})", "drain({Tally}, {int} & 3)",
            "total({Collection<Node>}.iterator())", "UNSAFE.getInt(sure({Node}), INT_OFFSET)",
            "((int) INT_FIELD.getAndAdd({Node}, (int) {int}))",
            "((int) INT_IN_BYTES.get({byte[]}, {int} & 3))",
            "subtractBoxes((int) {int}, (long) {long}, {Node})",
            "new StringBuilder().append({long}).append({char}).toString().hashCode()"],
    "long": [*INTEGER_FORMS, "{Node}.total({long}, {int}, {double})", "({int} & 0xffffffffL)",
             "Double.doubleToLongBits({double})", "Math.multiplyHigh({long}, {long})",
             "Math.round({double})", "UNSAFE.getAndSetLong(sure({Node}), LONG_OFFSET, {long})",
             "((long) LONG_ELEMENT.getAcquire({long[]}, (int) ({index})))"],
    "float": [*FLOATING_FORMS, "Float.intBitsToFloat({int})"],
    "double": [*FLOATING_FORMS, "Math.sqrt(T)", "Math.floor(T)", "Math.ceil(T)", "Math.rint(T)"],
    "boolean": ["(!T)", "(T && T)", "(T || T)", "(T ^ T)", "({Node} == {Node})",
                "({Node}.next == null)", "({Node}.next instanceof Left)", "(({int} & 3) == 0)",
                "({Node} instanceof Marked)", "({Node}.getClass() == Right.class)",
                "Arrays.equals({byte[]}, {byte[]})", "({Tally} instanceof Up)",
                "({Tally} == {Tally})", "{Collection<Node>}.contains({Node})",
                "NEXT_FIELD.compareAndSet({Node}, {Node}.next, {Node})"],
    "Node": ["new Node({int})", "new Node({int})", "((Node) new Left({int}))",
             "((Node) new Right({int}))", "make({int}, input)", "{Node}.orNext()",
             "{Node}.link({Node})", "{Tally}.node()"],
    "Tally": ["tally({int})", "tally(input)", "((Tally) new Up())", "((Tally) new Down())"],
    "Collection<Node>": ["collect({int}, input)", "collect(input, input)"],
}
RISKY_FORMS = {
    "int": ["(T / T)", "(T % T)", "Math.addExact(T, T)", "Math.multiplyExact(T, T)",
            "Objects.checkIndex(T, 100)", "Math.toIntExact({long})"],
    "long": ["(T / T)", "(T % T)", "Math.subtractExact(T, T)"],
    "Node": ["{Node}.next", "((Node) (Left) {Node})", "((Node) (Marked) {Node})",
             "((Node) UNSAFE.getObject(sure({Node}), NEXT_OFFSET))"],
    "Tally": ["((Tally) (Up) {Tally})"],
}
BOXES = {"int": "Integer", "long": "Long"}


def get_member(kind: str) -> str:
    """The name of the field of this type."""
    return "a" + kind.replace("[]", "s").removesuffix("<Node>").capitalize()


@dataclass(frozen=True)
class Variable:
    name: str
    kind: str
    is_counter: bool = False


@dataclass(frozen=True)
class Method:
    name: str
    result: str
    parameters: Sequence[str]
    cost: int


@dataclass
class Expressions:
    random: Random
    risk: float
    methods: list[Method] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    repeats: int = 1  # how often the code being written runs in one call
    cost: int = 0
    budget: int = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def constant(self, kind: str) -> str:
        if kind == "boolean":
            return self.random.choice(["true", "false"])
        if kind not in EDGES:
            return f"(({kind}) {self.constant('int')})"
        if self.chance(0.5):
            return f"({self.random.choice(EDGES[kind])})"
        return f"(({kind}) {self.random.randint(-20, 100)})"

    def index(self, depth: int) -> str:
        counters = [variable.name for variable in self.variables if variable.is_counter]
        if self.chance(0.7 if len(counters) > 1 else 0.1):
            counter = self.random.choice(counters[1:] or counters)  # The first is the input.
            if self.chance(4 * self.risk + (0.3 if len(counters) > 1 else 0)):
                return self.random.choice(["@", "@ + 1", "@ - 1", "2 * @", "7 - @", "@ >> 1",
                                           "@ + input / 170"]).replace("@", counter)
            return f"{counter} & {SHORTEST_ARRAY - 1}"
        if self.chance(self.risk):
            return f"{self.expression('int', depth)} % {SHORTEST_ARRAY + 2}"
        if self.chance(0.4):
            return str(self.random.randrange(SHORTEST_ARRAY))
        return f"{self.expression('int', depth)} & {SHORTEST_ARRAY - 1}"

    def place(self, kind: str, depth: int, to_read: bool = False) -> str:
        """Something that can be assigned to."""
        names = [variable.name for variable in self.variables
                 if variable.kind == kind and (to_read or not variable.is_counter)]
        if names and self.chance(0.65):
            return self.random.choice(names)
        if depth > 0 and f"{kind}[]" in ARRAYS and self.chance(0.4):
            return f"{self.expression(kind + '[]', depth - 1)}[{self.index(depth - 1)}]"
        if depth > 0 and kind in [*NUMBERS, "boolean"] and self.chance(0.7):
            return f"{self.expression('Node', depth - 1)}.{get_member(kind)}"
        return get_member(kind)

    def assignment(self, kind: str, depth: int) -> str:
        place = self.place(kind, depth)
        if kind not in NUMBERS or self.chance(0.4):
            return f"{place} = {self.expression(kind, depth)}"
        if self.chance(0.25):
            return self.random.choice([f"{place}++", f"--{place}"])
        operators = "+-*" if kind in ("float", "double") else "++-*^|&"
        return f"{place} {self.random.choice(operators)}= {self.expression(kind, depth)}"

    def comparison(self, depth: int) -> str:
        if self.chance(0.2):  # False until the method has been compiled.
            return f"(input {self.random.choice(['>', '=='])} {self.random.randint(150, 199)})"
        kind = self.random.choice(NUMBERS)
        operator = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"({self.expression(kind, depth)} {operator} {self.expression(kind, depth)})"

    def call(self, kind: str, depth: int) -> str:
        affordable = [method for method in self.methods if method.result == kind
                      and self.cost + method.cost * self.repeats <= self.budget]
        if not affordable:
            return self.place(kind, depth, to_read=True)
        method = self.random.choice(affordable)
        self.cost += method.cost * self.repeats
        arguments = [self.expression(parameter, depth) for parameter in method.parameters]
        return f"{method.name}({', '.join(['input', *arguments])})"

    def fill(self, template: str, depth: int) -> str:
        text, *holes = template.split("{")
        for hole in holes:
            kind, rest = hole.split("}")
            if kind == "index":
                text += self.index(depth) + rest
            elif kind.startswith("constant "):
                text += self.constant(kind.split()[1]) + rest
            else:
                text += self.expression(kind, depth) + rest
        return text

    def operation(self, kind: str, depth: int) -> str:
        if kind in ARRAYS:
            if kind == "Node[]":
                return self.fill("nodes({int}, input)", depth)
            return self.fill(self.random.choice([
                f"new {kind[:-2]}[{SHORTEST_ARRAY} + ({{int}} & 7)]", f"{{{kind}}}.clone()",
                f"new {kind[:-2]}[{SHORTEST_ARRAY}]",
                f"Arrays.copyOf({{{kind}}}, {SHORTEST_ARRAY + 1})"]), depth).join("()")
        if kind == "boolean" and self.chance(0.65):
            return self.comparison(depth)
        if kind not in FORMS or (kind in NUMBERS and self.chance(0.15)):
            return f"(({kind}) {self.expression(self.random.choice(NUMBERS), depth)})"
        forms = RISKY_FORMS[kind] if kind in RISKY_FORMS and self.chance(self.risk) else FORMS[kind]
        template = re.sub(r"\bT\b", f"{{{kind}}}", self.random.choice(forms))
        template = re.sub(r"\bK\b", f"{{constant {kind}}}", template)
        return self.fill(template.replace("BOX", BOXES.get(kind, "")), depth)

    def expression(self, kind: str, depth: int) -> str:
        self.cost += self.repeats
        if depth <= 0 or self.chance(0.25 if kind in NUMBERS or kind == "boolean" else 0.7):
            if kind in NUMBERS and self.chance(0.3):
                return self.constant(kind)
            return self.place(kind, depth, to_read=True)
        forms: list[Callable[[], str]] = [
            lambda: self.operation(kind, depth - 1),
            lambda: self.call(kind, depth - 1),
            lambda: f"({self.assignment(kind, depth - 1)})",
            lambda: self.fill(f"({{boolean}} ? {{{kind}}} : {{{kind}}})", depth - 1)]
        return self.random.choices(forms, [14, 3, 1, 1])[0]()
