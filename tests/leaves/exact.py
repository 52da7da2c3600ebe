"""Math's functions to far more digits than a double has, and the angles that are hardest for them.
"""

import decimal
import functools
import itertools
import math
from decimal import Decimal
from fractions import Fraction
from typing import Callable, Iterator

CONTEXT = decimal.Context(prec=60, traps=[])
PI_BITS = 1400
MANTISSAS = 2**53


def scaled_arctangent(inverse: int) -> int:
    """atan (1 / inverse), in units of 2 ** -PI_BITS."""
    return sum((-1 if k % 2 else 1) * ((1 << PI_BITS) // inverse**(2 * k + 1) // (2 * k + 1))
               for k in range(PI_BITS // 4))


HALF_PI = Fraction(8 * scaled_arctangent(5) - 2 * scaled_arctangent(239), 1 << PI_BITS)


def to_decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def sine(x: Decimal, more_quarters: int = 0) -> Decimal:
    quarters = round(Fraction(x) / HALF_PI)
    rest = to_decimal(Fraction(x) - quarters * HALF_PI)
    quarters += more_quarters
    total, term = Decimal(0), Decimal(1) if quarters % 2 else rest
    for power in range(1 - quarters % 2, 50, 2):
        total += term
        term *= -rest * rest / ((power + 1) * (power + 2))
    return -total if quarters % 4 >= 2 else total


def arctangent(x: Decimal) -> Decimal:
    for _ in range(4):
        x /= 1 + (1 + x * x).sqrt()
    return 16 * sum((x * (-x * x)**k / (2 * k + 1) for k in range(1, 25)), x)


def angle(y: Decimal, x: Decimal) -> Decimal:
    turn = Decimal(0) if x > 0 else (2 * to_decimal(HALF_PI)).copy_sign(y)
    return arctangent(y / x) + turn if x else to_decimal(HALF_PI).copy_sign(y)


def expm1(x: Decimal) -> Decimal:
    return x + x * x / 2 if abs(x) < 1e-20 else x.exp() - 1


def log1p(x: Decimal) -> Decimal:
    return x - x * x / 2 if abs(x) < 1e-20 else (1 + x).ln()


def cube_root(x: Decimal) -> Decimal:
    return (abs(x).ln() / 3).exp().copy_sign(x)


def hypotenuse(x: Decimal, y: Decimal) -> Decimal:
    return (x * x + y * y).sqrt()


def hyperbolic_cosine(x: Decimal) -> Decimal:
    return (x.exp() + (-x).exp()) / 2


def power(x: Decimal, y: Decimal) -> Decimal:
    sign = Decimal(1 if x > 0 else "NaN" if y != int(y) else -1 if int(y) % 2 else 1)
    return sign * (abs(x).ln() * y).exp()


# Each function, and the error in ulps that the specification of Math allows it.
FUNCTIONS: dict[str, tuple[Callable[..., Decimal], float]] = {
    "sin": (sine, 1),
    "cos": (lambda x: sine(x, 1), 1),
    "tan": (lambda x: sine(x) / sine(x, 1), 1),
    "asin": (lambda x: angle(x, (1 - x * x).sqrt()), 1),
    "acos": (lambda x: angle((1 - x * x).sqrt(), x), 1),
    "atan": (arctangent, 1),
    "atan2": (angle, 2),
    "sinh": (lambda x: (expm1(x) - expm1(-x)) / 2, 2.5),
    "cosh": (hyperbolic_cosine, 2.5),
    "tanh": (lambda x: expm1(2 * x) / (expm1(2 * x) + 2), 2.5),
    "exp": (Decimal.exp, 1),
    "expm1": (expm1, 1),
    "log": (Decimal.ln, 1),
    "log10": (Decimal.log10, 1),
    "log1p": (log1p, 1),
    "pow": (power, 1),
    "cbrt": (cube_root, 1),
    "hypot": (hypotenuse, 1),
    "sqrt": (Decimal.sqrt, 0.5),
}


@functools.cache
def evaluate(function: str, *arguments: float) -> Decimal:
    with decimal.localcontext(CONTEXT):
        return FUNCTIONS[function][0](*map(Decimal, arguments))


def list_denominators(ratio: Fraction) -> Iterator[int]:
    """Of the continued fraction's convergents: ever better multipliers to make ratio whole."""
    older, newer = 0, 1
    while ratio % 1:
        ratio = 1 / (ratio % 1)
        older, newer = newer, int(ratio) * newer + older
        yield newer


def list_hard_angles(exponent: int) -> list[float]:
    """Doubles below 2 ** exponent that come nearest to a multiple of pi/2."""
    unit = Fraction(2)**(exponent - 53)
    best = list(itertools.takewhile(lambda n: n < MANTISSAS, list_denominators(unit / HALF_PI)))
    return [math.ldexp(mantissa, exponent - 53) for mantissa in best[-2:]]
