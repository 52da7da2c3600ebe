"""Math keeps within its specified bounds, and StrictMath gives HotSpot's bits, in both engines."""

import itertools
import math
import random
import struct
import sys
from decimal import Decimal
from pathlib import Path

import exact
import harness

COUNT = 5000 if harness.SOAK else 60
ENGINES = [(["-Xint"], "1"), (["-XX:compiler.background=false", "-XX:compiler.threshold=50"], "3")]
ANGULAR = ["sin", "cos", "tan"]
BINARY = ["atan2", "pow", "hypot"]
EXACT = ["doubles", "floats", "integers"]


def to_bits(value):
    return struct.unpack("q", struct.pack("d", value))[0]


def from_bits(bits):
    return struct.unpack("d", struct.pack("q", bits))[0]


SIGNALLING_NAN = from_bits(0x7ff0000000000001)
SPECIAL = [sign * value for sign in [1, -1] for value in [
    0.0, 5e-324, sys.float_info.min, 0.49999999999999994, 0.5, 1.0, 2.0, 2.5, 3.0, 2.0**31,
    2.0**52 + 1, 2.0**63, sys.float_info.max, math.inf]] + [math.nan, SIGNALLING_NAN]


def with_neighbours(value):
    return [math.nextafter(value, -math.inf), value, math.nextafter(value, math.inf)]


def list_cases():
    dice = random.Random(1)

    def draw():
        return dice.choice([dice.uniform(-1, 1), dice.uniform(-30, 30), dice.uniform(-745, 709),
                            1 + math.ldexp(dice.uniform(-1, 1), dice.randint(-52, 0)),
                            math.ldexp(dice.uniform(-1, 1), dice.randint(-1074, 1024))])

    exponents = [*range(1, 80), *range(80, 1025, 1 if harness.SOAK else 16)]
    angles = [angle for exponent in exponents for angle in exact.list_hard_angles(exponent)]
    angles += [float(count * exact.HALF_PI) for count in [
        *range(1, COUNT), *(int(2**dice.uniform(4, 50)) for _ in range(COUNT))]]
    edges = [709.782712893384, -745.1332191019411, -708.3964185322641, 710.4758600739439,
             *(10.0**n for n in range(23))]
    for function in [name for name in exact.FUNCTIONS if name not in BINARY]:
        values = [*(draw() for _ in range(COUNT)), *(angles if function in ANGULAR else edges)]
        yield from ((function, x) for value in values for x in with_neighbours(value))
        yield from ((function, x) for x in SPECIAL)
    for function in BINARY + EXACT:
        pairs = [*itertools.product(SPECIAL, SPECIAL), *((draw(), draw()) for _ in range(COUNT))]
        yield from ((function, x, y, *[-x * y] * (function in EXACT)) for x, y in pairs)
    for _ in range(COUNT):
        base = abs(draw())
        yield "pow", base, dice.uniform(-745, 709) / (math.log(base or 1) or 1)
        yield "pow", 1 - dice.uniform(1, 4) * 2**-23, dice.uniform(-1, 1) * 2**32
        yield "pow", float(dice.randint(-40, 40)), float(dice.randint(0, 10))


class MathTest(harness.TestCase):
    def evaluate(self, *command, rounds="1"):
        classes = harness.compile_java(Path(__file__).with_name("Evaluate.java"))
        printed = self.command(*command, "-cp", classes, "Evaluate", "cases", rounds).stdout
        return [tuple(map(int, line.split())) for line in printed.splitlines()]

    def find_fault(self, function, arguments, result, strict):
        """Special cases have one right answer, which StrictMath gives."""
        if not all(math.isfinite(x) and x != 0 for x in arguments) or math.isnan(strict):
            return to_bits(result) != to_bits(strict) and f"should be {strict}"
        truth = exact.evaluate(function, *arguments)
        if not 0 < abs(float(truth)) < math.inf:
            return to_bits(result) != to_bits(strict) and f"should be {strict}"
        error = abs(Decimal(result) - truth) / Decimal(math.ulp(float(truth)))
        is_whole_power = function in ("pow", "log10") and abs(truth - round(truth)) < 1e-30 < abs(
            truth) < 2**53 and all(x == int(x) for x in arguments)
        bound = 1e-9 if is_whole_power else exact.FUNCTIONS[function][1]
        return not error <= bound and f"is off by {error:.3g} ulps"

    def check_values(self, cases, results, expected):
        faults = []
        for (function, *arguments), petri, hotspot in zip(cases, results, expected, strict=True):
            if function in EXACT or petri[1] != hotspot[1]:
                fault = petri != hotspot and "differs from HotSpot"
            else:
                fault = self.find_fault(function, arguments, *map(from_bits, petri))
            if fault:
                faults.append(f"{function} {[x.hex() for x in arguments]} {fault}")
        self.assertEqual(len(faults), 0, "\n".join(faults[:40]))

    def check_order(self, cases, results):
        """Semi-monotonic: between neighbours, a result never moves against the true function."""
        for (case, result), (after, next_result) in itertools.pairwise(zip(cases, results)):
            if (len(case) == 2 and after == (case[0], math.nextafter(case[1], math.inf))
                    and case[0] not in ("sinh", "cosh", "tanh", "cbrt")):
                step = from_bits(next_result[0]) - from_bits(result[0])
                if math.isfinite(step) and step != 0:
                    rises = exact.evaluate(*after) > exact.evaluate(*case)
                    self.assertEqual(step > 0, rises, case)

    def test_every_function_on_hard_inputs(self):
        cases = list(list_cases())
        self.write("cases", "".join(
            " ".join([function, *(str(to_bits(x)) for x in [*arguments, 0, 0])]) + "\n"
            for function, *arguments in cases))
        expected = self.evaluate(harness.HOTSPOT, "-Xint")
        interpreted, compiled = (self.evaluate(harness.JAVA, *options, rounds=rounds)
                                 for options, rounds in ENGINES)
        self.assertTrue(interpreted == compiled, "the engines differ")
        for results in [interpreted, self.evaluate(harness.JAVA, "-XX:vm.deterministic=true")]:
            self.check_values(cases, results, expected)
            self.check_order(cases, results)
