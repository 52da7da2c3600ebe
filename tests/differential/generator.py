"""Writes a Java program from a seed. It always ends, and every JVM must give the same checksum.

    python3 tests/differential/generator.py SEED > PSEED.java
"""

import sys
from contextlib import contextmanager
from pathlib import Path
from random import Random
from string import Template
from typing import Callable, Iterator

from expressions import (ARRAYS, NUMBERS, SHORTEST_ARRAY, TYPES, Expressions, Method, Variable,
                         get_member)

SKELETON = Template((Path(__file__).parent / "Program.template").read_text())
EXCEPTIONS = ["RuntimeException", "RuntimeException", "ArithmeticException", "Failure",
              "IndexOutOfBoundsException", "NullPointerException | ClassCastException"]
# The type of @, how a place in it is read, and a store that may reach that place.
INDIRECT_STORES = [
    ("Node", "@.aInt", "UNSAFE.putInt(sure(@), INT_OFFSET, {int})"),
    ("Node", "@.aInt", "INT_FIELD.setRelease(@, (int) {int})"),
    ("Node", "@.aLong", "setByHandle(@, {long})"),
    ("Node", "@.next", "UNSAFE.putObject(sure(@), NEXT_OFFSET, {Node})"),
    ("Node", "@.next", "NEXT_FIELD.getAndSet(@, {Node})"),
    ("Node", "UNSAFE.getLong(sure(@), LONG_OFFSET)", "@.aLong = {long}"),
    ("long[]", "@[3]", "LONG_ELEMENT.set(@, {int} & 3, (long) {long})"),
    ("byte[]", "@[3]", "INT_IN_BYTES.set(@, {int} & 3, (int) {int})"),
    ("Node[]", "@[2]", "((Object[]) @)[{int} & 3] = {Node}"),
    ("Node[]", "@[2]", "Arrays.asList(@).set({int} & 3, {Node})")]
METHOD_BUDGET = 2500
MOST_REPEATS = 200

Lines = list[str]


class Statements(Expressions):
    names = 0
    result = "int"
    labels: tuple[str, ...] = ()

    def new_name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    @contextmanager
    def scope(self) -> Iterator[None]:
        saved = list(self.variables), self.repeats, self.labels
        yield
        self.variables, self.repeats, self.labels = saved

    def block(self, depth: int, most: int = 3) -> Lines:
        with self.scope():
            return ["  " + line for _ in range(self.random.randint(1, most))
                    for line in self.statement(depth - 1)]

    def declaration(self, depth: int) -> Lines:
        kind, name = self.random.choice(TYPES), self.new_name("v")
        value = self.operation(kind, 1) if self.chance(0.5) else self.expression(kind, 2)
        self.variables.append(Variable(name, kind))
        return [f"{kind} {name} = {value};"]

    def assign(self, depth: int) -> Lines:
        return [self.assignment(self.random.choice(TYPES), self.random.randint(1, 3)) + ";"]

    def observe(self, depth: int) -> Lines:
        variable = self.random.choice(self.variables)
        return [f"mix({variable.name});"]

    def array_operation(self, depth: int) -> Lines:
        kind = self.random.choice(ARRAYS)
        overlap = "{index}" if self.chance(4 * self.risk) else "{int} & 3"
        return [self.fill(self.random.choice([
            f"System.arraycopy({{{kind}}}, {{int}} & 3, {{{kind}}}, {overlap}, {{int}} & 3);",
            f"Arrays.fill({{{kind}}}, 1, {{index}} | 1, {{{kind[:-2]}}});"]), 1)]

    def guarded_access(self, depth: int) -> Lines:
        """A test from which a compiler may, or may not, conclude that an index is in range."""
        kind, array, index = self.random.choice(ARRAYS), self.new_name("v"), self.new_name("v")
        lines = [f"{kind} {array} = {self.expression(kind, 1)};",
                 f"int {index} = {self.expression('int', 1)}"
                 f" {self.random.choice(['% 12', '>> 28', '>>> 29', '+ 0', '% 9 + 0x7ffffff7'])};"]
        low = self.random.choice([f"{index} >= 0", f"{index} > 0", f"{index} >= -1", "input < 190"])
        high = self.random.choice([f"{index} < {array}.length", f"{index} + 1 < {array}.length",
                                   f"{index} <= {array}.length", f"{array}.length - {index} > 1"])
        access = f"mix({array}[{index} + {self.random.choice([0, 0, 1, -1])}]);"
        self.variables.append(Variable(index, "int"))
        return [*lines, f"try {{ if ({low} && {high}) {access} }}"
                " catch (IndexOutOfBoundsException e) { mix(e); }"]

    def local_objects(self, depth: int) -> Lines:
        """Objects that refer to each other, and that may escape late or never."""
        first, second = self.new_name("v"), self.new_name("v")
        lines = [self.fill(f"Node {first} = new Node({{int}}), {second} = new Right({{int}});", 1),
                 f"{first}.next = {second};",
                 f"if ({self.comparison(0)}) {second}.next = {first};"]
        with self.scope():
            self.variables = [each for each in self.variables if each.kind != "Node"]
            self.variables += [Variable(first, "Node"), Variable(second, "Node")]
            lines += self.block(depth, 4)
        return [*lines, f"if (input == {self.random.randint(150, 199)}) aNode = {first};",
                f"mix({first}); mix({second}.next);"]

    def indirect_store(self, depth: int) -> Lines:
        """A store by another way than the one by which the place is read before and after."""
        kind, read, store = self.random.choice(INDIRECT_STORES)
        name = self.new_name("v")
        lines = [f"{kind} {name} = {self.expression(kind, 1)};", f"mix({read});",
                 self.fill(store, 1) + ";", f"mix({read});"]
        self.variables.append(Variable(name, kind))
        return [line.replace("@", self.random.choice([name] * 3 + [get_member(kind)]))
                for line in lines]

    def merged_receiver(self, depth: int) -> Lines:
        """Calls on one receiver, whose class is tested anew after the paths have met."""
        name = self.new_name("v")
        lines = [f"Tally {name} = {self.expression('Tally', 1)};"]
        self.variables.append(Variable(name, "Tally"))
        calls = ["mix(@.peek());", "@.bump({int});", "@.hold({Node});", "mix(@.node().aInt);"]
        return lines + [self.fill(self.random.choice(calls), 0).replace("@", name)
                        for _ in range(self.random.randint(3, 6))]

    def iteration(self, depth: int) -> Lines:
        name, label = self.new_name("v"), self.new_name("loop")
        head = f"{label}: for (Node {name} : {self.expression('Collection<Node>', 1)}) {{"
        with self.scope():
            self.variables.append(Variable(name, "Node"))
            self.repeats *= 3
            self.labels += (label,)
            return [head, *self.block(depth), "}"]

    def condition(self, depth: int) -> Lines:
        lines = [f"if ({self.expression('boolean', 2)}) {{", *self.block(depth)]
        if self.chance(0.5):
            lines += ["} else {", *self.block(depth)]
        return [*lines, "}"]

    def leave(self, depth: int) -> Lines:
        ways = [f"return {self.expression(self.result, 1)}", "throw FAILURE"]
        ways += [f"{word} {label}" for label in self.labels for word in ("break", "continue")] * 2
        return [f"if ({self.comparison(1)} && {self.comparison(1)}) {self.random.choice(ways)};"]

    def loop(self, depth: int) -> Lines:
        if self.repeats * 2 * SHORTEST_ARRAY > MOST_REPEATS:
            return self.assign(depth)
        if self.chance(0.4):
            return self.array_loop(depth) if self.chance(0.5) else self.kernel()
        name, label, step = self.new_name("i"), self.new_name("loop"), self.random.randint(1, 3)
        limit = self.random.choice([str(self.random.randint(1, 8)), "(input & 3)", "input / 20"])
        head, tail = self.random.choice([
            (f"for (int {name} = 0; {name} < {limit}; {name}++) {{", "}"),
            (f"for (int {name} = 1; {name} < {limit}; {name} += {step}) {{", "}"),
            (f"for (int {name} = 1; {name} != {limit} + 1; {name}++) {{", "}"),
            (f"for (int {name} = {limit}; {name} > 0; {name}--) {{", "}"),
            (f"for (int {name} = {limit}; {name} >= 0; {name} -= {step}) {{", "}"),
            (f"for (int {name} = -1; {name} <= {limit}; {name} += {step}) {{", "}"),
            (f"for (int {name} = 0x7fffffff - {limit}; {name} > 0; {name} += {step}) {{", "}"),
            (f"for (int {name} = 0x80000000 + {limit}; {name} < 0; {name}--) {{", "}"),
            ("do {", f"}} while (++{name} < {limit});")])
        with self.scope():
            self.enter_loop(name, label)
            lines = [f"{label}: {head}", *self.block(depth, 4), tail]
        return [f"int {name} = 0;", *lines] if head == "do {" else lines

    def empty_loop(self, depth: int) -> Lines:
        """A loop that only counts, sometimes near an end of the ints."""
        name, total, gain = self.new_name("i"), self.new_name("v"), self.new_name("v")
        kind, step = self.random.choice(["int", "long"]), self.random.choice([1, 1, 2, 3, 7])
        origin = self.random.choice(["0", "0", "0x7fffffe8", "0x80000018"])
        first = f"{origin} + {self.random.choice(['input % 9', '-2', '15'])}"
        limit = f"{origin} + {self.random.choice(['(input & 15)', 'input % 16', '0', '11'])}"
        test, sign = self.random.choice([("<", "+"), ("<=", "+"), (">", "-"), (">=", "-")])
        self.cost += 20 * self.repeats
        return [f"{kind} {total} = {self.expression(kind, 1)};",
                f"{kind} {gain} = {self.expression(kind, 1)};", f"int {name} = {first};",
                f"for (; {name} {test} {limit}; {name} {sign}= {step}) {total} += {gain};",
                f"mix({name});", f"mix({total});"]

    def array_loop(self, depth: int) -> Lines:
        """The shape whose range checks a compiler removes, sometimes off by one."""
        kind, array = self.random.choice(ARRAYS), self.new_name("v")
        name, label = self.new_name("i"), self.new_name("loop")
        lines = [f"{kind} {array} = {self.expression(kind, 1)};"]
        bound = self.random.choice([f"{array}.length", f"{array}.length", "aInts.length",
                                    f"{array}.length + input / 190"])
        head = self.random.choice([f"int {name} = 0; {name} < {bound}; {name}++",
                                   f"int {name} = {bound} - 1; {name} >= 0; {name}--"])
        with self.scope():
            self.enter_loop(name, label)
            access = self.random.choice([f"mix({array}[{name}]);",
                                         f"if ({name} > 0) mix({array}[{name} - 1]);",
                                         f"{array}[{name}] = {self.expression(kind[:-2], 2)};"])
            return [*lines, f"{label}: for ({head}) {{", *self.block(depth, 2), "  " + access, "}"]

    def kernel(self) -> Lines:
        """A longer loop with a short body, such as a compiler unrolls or vectorises."""
        kind, name = self.random.choice(NUMBERS), self.new_name("i")
        first, second, total = (self.new_name("v") for _ in range(3))
        operator = self.random.choice("+-*" if kind in ("float", "double") else "+-*^&|")
        source = f"{first}[{name} + {self.random.randint(-1, 2)}]"
        self.cost += 200 * self.repeats
        body = self.random.choice([
            f"{total} {operator}= {source};",
            f"{total} = ({kind}) ({total} * 31 + {source});",
            f"{second}[{name}] {operator}= {source};",
            f"{second}[{name}] = ({kind}) ({source} {operator} {total});",
            f"if ({source} > {total}) {total} = {source};",
            f"if ({source} == {total}) break; else {second}[{name}] = {total};"])
        return [f"{kind}[] {first} = new {kind}[input % 67 + 3];",
                f"{kind}[] {second} = input % 3 == 0 ? {first} : new {kind}[70 - input / 181 * 9];",
                f"{kind} {total} = {self.expression(kind, 1)};",
                f"for (int {name} = 0; {name} < {first}.length; {name}++)"
                f" {first}[{name}] = ({kind}) ({name} * 0x3779b1 % 1009 - input);",
                f"try {{ for (int {name} = 1; {name} < {first}.length - 2 + input / 190 * 2;"
                f" {name} += {self.random.choice([1, 1, 1, 2, 3])}) {{ {body} }} }}"
                " catch (IndexOutOfBoundsException e) { mix(e); }",
                f"mix({total}); mix(Arrays.hashCode({second}));"]

    def enter_loop(self, counter: str, label: str) -> None:
        self.variables.append(Variable(counter, "int", is_counter=True))
        self.repeats *= SHORTEST_ARRAY
        self.labels += (label,)

    def switch(self, depth: int) -> Lines:
        spread = self.random.choice([1, 1, 1000])
        lines = [f"switch ({self.expression('int', 2)} % 6 * {spread}) {{"]
        keys = self.random.sample(range(-3, 6), self.random.randint(1, 5))
        for label in [*(f"case {key * spread}" for key in keys), "default"]:
            end = "} break;" if self.chance(0.7) else "}"
            lines += [f"{label}: {{", *self.block(depth, 2), end]
        return [*lines, "}"]

    def attempt(self, depth: int) -> Lines:
        risk, name = self.risk, self.new_name("e")
        self.risk = max(risk, 0.15)
        lines = ["try {", *self.block(depth, 4)]
        self.risk = risk
        lines += [f"}} catch ({self.random.choice(EXCEPTIONS)} {name}) {{", f"  mix({name});",
                  *self.block(depth - 1, 2)]
        if self.chance(0.3):
            lines += ["} finally {", *self.block(0, 2)]
        return [*lines, "}"]

    def lock(self, depth: int) -> Lines:
        locked = self.expression(self.random.choice(["Node", "Node", "Tally"]), 1)
        return [f"synchronized ({locked}) {{", *self.block(depth), "}"]

    def statement(self, depth: int) -> Lines:
        kinds: list[tuple[Callable[[int], Lines], int]] = [
            (self.declaration, 6), (self.assign, 12), (self.observe, 4), (self.leave, 1),
            (self.array_operation, 1), (self.guarded_access, 1), (self.indirect_store, 2),
            (self.merged_receiver, 2), (self.empty_loop, 1)]
        if depth > 0 and self.cost < self.budget:
            kinds += [(self.condition, 5), (self.loop, 6), (self.switch, 1), (self.attempt, 4),
                      (self.lock, 1), (self.local_objects, 2), (self.iteration, 2)]
        makers, weights = zip(*kinds)
        return self.random.choices(makers, weights)[0](depth)  # type: ignore[no-any-return]

    def method(self, result: str, parameters: list[str]) -> Lines:
        name = self.new_name("m")
        self.variables = [Variable("input", "int", is_counter=True),
                          *(Variable(self.new_name("p"), kind) for kind in parameters)]
        self.result, self.cost, self.budget = result, 0, METHOD_BUDGET
        signature = ", ".join(f"{each.kind} {each.name}" for each in self.variables)
        depth = self.random.randint(0, 3)
        body = [line for _ in range(self.random.randint(1, 3 + 2 * depth))
                for line in self.statement(depth)]
        body += [f"mix({each.name});" for each in self.variables[1:] if self.chance(0.5)]
        body.append(f"return {self.expression(result, 2)};")
        self.methods.append(Method(name, result, parameters, self.cost))
        modifiers = "static synchronized" if self.chance(0.05) else "static"
        head = f"{modifiers} {result} {name}({signature}) {{"
        return [head, *("  " + line for line in body), "}"]

    def checked_call(self, method: Method) -> str:
        self.variables = [Variable("input", "int", is_counter=True)]
        arguments = ["input", *(self.expression(kind, 2) for kind in method.parameters)]
        return (f"try {{ mix({method.name}({', '.join(arguments)})); }}"
                " catch (RuntimeException e) { mix(e); }")


def generate(seed: int) -> str:
    """The source of the class P<seed>."""
    random = Random(seed)
    writer = Statements(random, risk=random.choice([0, 0.005, 0.03]))
    methods = [line for _ in range(random.randint(2, 6)) for line in writer.method(
        random.choice(TYPES), random.choices(TYPES, k=random.choice([0, 1, 2, 3, 9])))]
    scalars = sorted({*NUMBERS, "boolean"})

    def declare(kind: str) -> str:
        return f"{'volatile ' if writer.chance(0.1) else ''}{kind} {get_member(kind)}"

    return SKELETON.substitute(
        name=f"P{seed}",
        fields=" ".join(f"{declare(kind)};" for kind in scalars),
        statics="\n  ".join(f"static {declare(kind)} = {writer.constant(kind)};"
                            for kind in scalars),
        variety=random.choice([1, 2, 3]), tallies=random.choice([2, 2, 3]),
        collections=random.choice([1, 2, 2, 4]),
        methods="\n  ".join(methods),
        calls="\n    ".join(writer.checked_call(method) for method in list(writer.methods)))


if __name__ == "__main__":
    print(generate(int(sys.argv[1])))
