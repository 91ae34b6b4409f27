"""Usage: fit_constants.py > compiler/formulas/constants.h

Computes the constants of the transcendental functions. It needs mpmath.
"""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mpmath import mp, mpf  # type: ignore[import-not-found]

mp.prec = 400
Real = Callable[[mpf], mpf]


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    digits: int
    highest_exponent: int
    limbs: int  # Of 2 / pi, in a window of the Payne-Hanek reduction.
    erf_end: float  # From here on, erf rounds to 1.
    erfc_end: float  # And erfc to 0.
    stirling_start: int

    def rounded(self, value: mpf) -> mpf:
        with mp.workprec(self.digits):
            return +value

    def spell(self, value: mpf) -> str:
        fraction, exponent = float(value).hex().split("p")
        return f"{fraction.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


FORMATS = [
    Format("float", "F", 24, 128, 3, 4, 10.25, 4),
    Format("double", "", 53, 1024, 6, 6, 27.5, 8),
]


@dataclass(frozen=True)
class Fit:
    """A polynomial for `target`. Its error times `weight` is the function's relative error."""

    name: str
    meaning: str
    low: mpf
    high: mpf
    target: Real
    weight: Real
    tolerance: float = 0.25  # In units of 2^-digits.


class Problem:
    """A fit on Chebyshev's nodes."""

    NODES = 160

    def __init__(self, fit: Fit) -> None:
        angles = [mp.pi * (index + 0.5) / self.NODES for index in range(self.NODES)]
        self.xs = [fit.low + (fit.high - fit.low) * mp.sin(a / 2) ** 2 for a in angles]
        self.ys = [fit.target(x) for x in self.xs]
        self.weights = [abs(fit.weight(x)) for x in self.xs]

    def errors(self, terms: list[mpf]) -> list[mpf]:
        return [
            weight * abs(mp.polyval(terms[::-1], x) - y)
            for x, y, weight in zip(self.xs, self.ys, self.weights, strict=True)
        ]

    def least_squares(
        self, count: int, emphasis: list[mpf], fixed: list[mpf]
    ) -> list[mpf]:
        column = [e * w**2 for e, w in zip(emphasis, self.weights, strict=True)]
        moments, sums = [], []
        for _ in range(2 * count):
            moments.append(mp.fsum(column))
            sums.append(mp.fdot(column, self.ys))
            column = [value * x for value, x in zip(column, self.xs, strict=True)]
        free = range(len(fixed), count)
        left = mp.matrix([[moments[row + power] for power in free] for row in free])
        right = [sums[row] - mp.fdot(fixed, moments[row:]) for row in free]
        return fixed + list(mp.lu_solve(left, right))

    def minimax(self, form: Format, tolerance: float) -> list[mpf]:
        """The fewest terms that meet the tolerance before they are rounded, lowest power first."""
        limit = mp.ldexp(tolerance, -form.digits)
        for count in range(1, 40):
            emphasis = [mpf(1)] * self.NODES
            errors = self.errors(self.least_squares(count, emphasis, []))
            if max(errors) > 4 * limit:
                continue
            for _ in range(20):  # Lawson's iteration evens out the peaks of the error.
                total = mp.fdot(emphasis, errors)
                emphasis = [
                    a * b / total for a, b in zip(emphasis, errors, strict=True)
                ]
                errors = self.errors(self.least_squares(count, emphasis, []))
            if max(errors) > limit:
                continue
            # The later terms make up for the rounding of each one.
            terms: list[mpf] = []
            for index in range(count):
                term = self.least_squares(count, emphasis, terms)[index]
                terms.append(form.rounded(term))
            return terms
        raise ValueError("no polynomial is good enough")


def odd(name: str, function: Real, end: mpf, tolerance: float = 0.25) -> Fit:
    return Fit(
        name,
        f"({name}(x) - x) / x^3, in x^2",
        mpf(0),
        mpf(end) ** 2,
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        tolerance,
    )


def even(name: str, function: Real, end: mpf, tolerance: float) -> Fit:
    return Fit(
        name,
        f"({name}(x) - 1) / x^2, in x^2",
        mpf(0),
        end**2,
        lambda z: (function(mp.sqrt(z)) - 1) / z,
        lambda z: z / function(mp.sqrt(z)),
        tolerance,
    )


def exponential_fits() -> Iterator[Fit]:
    end = mp.ln2 / 2 * 1.001

    def tail(r: mpf) -> mpf:
        return (mp.expm1(r) - r) / r**2

    meaning = "(e^x - 1 - x) / x^2"
    yield Fit("exp", meaning, -end, end, tail, lambda r: r**2 / mp.exp(r))
    yield Fit("expm1", meaning, -end, end, tail, lambda r: r**2 / mp.expm1(r))
    yield Fit(
        "exp2",
        "(2^x - 1) / x",
        mpf(-0.5),
        mpf(0.5),
        lambda r: (2**r - 1) / r,
        lambda r: r / 2**r,
    )
    yield odd("sinh", mp.sinh, end, 0.15)
    yield even("cosh", mp.cosh, end, 0.05)
    yield odd("tanh", mp.tanh, 0.625)


def logarithm_fits(form: Format) -> Iterator[Fit]:
    low, high = mp.sqrt(0.5) - 1, mp.sqrt(2) - 1
    square = (high / (2 + high)) ** 2

    def series(z: mpf) -> mpf:
        return 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    if form.name == "float":
        yield Fit(
            "log",
            "(log(1 + x) - x) / x^2",
            low,
            high,
            lambda f: (mp.log1p(f) - f) / f**2,
            lambda f: f**2 / mp.log1p(f),
            0.6,
        )
    else:
        meaning = "(2 atanh(x) - 2 x) / x^3, in x^2"
        yield Fit("log", meaning, mpf(0), square, series, lambda z: z / 2)
    # In pow, the error is multiplied by the logarithm of the result.
    yield Fit(
        "preciseLog",
        "(2 atanh(x) - 2 x - 2 x^3 / 3) / x^5, in x^2",
        mpf(0),
        square,
        lambda z: (series(z) - mpf(2) / 3) / z,
        lambda z: z**2 / 2 * form.highest_exponent * mp.ln2,
    )
    yield Fit(
        "inverseCbrt",
        "A first guess at 1 / cbrt(1 + x)",
        low,
        high,
        lambda f: 1 / mp.cbrt(1 + f),
        lambda f: mp.cbrt(1 + f),
        2.0 ** (form.digits - 9),
    )


def angle_fits() -> Iterator[Fit]:
    # A quadrant's number is itself rounded, so its remainder may pass pi / 4.
    end = mp.pi / 4 * 1.01
    yield odd("sin", mp.sin, end)
    yield even("cos", mp.cos, end, 0.25)
    yield odd("asin", mp.asin, 0.5)
    yield odd("atan", mp.atan, 1, 0.3)
    yield even("sincpi", mp.sincpi, mpf(0.5), 0.25)


def lgamma_near(name: str, zero: int) -> Fit:
    return Fit(
        name,
        f"lgamma({zero} + x) / x",
        mpf(-0.25),
        mpf(0.25),
        lambda t: mp.loggamma(zero + t) / t,
        lambda t: t / mp.loggamma(zero + t),
    )


def special_fits(form: Format) -> Iterator[Fit]:
    def erf_ratio(z: mpf) -> mpf:
        return mp.erf(mp.sqrt(z)) / mp.sqrt(z)

    def scaled_erfc(v: mpf) -> mpf:
        x = 3 * (0.5 + v) / (0.5 - v)
        return (1 + 2 * x) * mp.exp(x**2) * mp.erfc(x)

    def stirling(w: mpf) -> mpf:
        x = 1 / mp.sqrt(w)
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    yield Fit(
        "erf",
        "erf(x) / x - 1, in x^2",
        mpf(0),
        mpf(1),
        lambda z: erf_ratio(z) - 1,
        lambda z: 1 / erf_ratio(z),
    )
    yield Fit(
        "logErfc",
        "log(erfc(1 + x))",
        mpf(0),
        mpf(form.erf_end - 1),
        lambda u: mp.log(mp.erfc(1 + u)),
        lambda u: max(mp.erfc(1 + u), mp.ldexp(2, -form.digits)),
    )
    yield Fit(
        "erfc",
        "(1 + 2 x) e^(x^2) erfc(x) - 1, in x / (x + 3) - 1 / 2",
        mpf(-0.5),
        mpf(form.erfc_end) / (form.erfc_end + 3) - 0.5,
        lambda v: scaled_erfc(v) - 1,
        lambda v: 1 / scaled_erfc(v),
    )
    # lgamma uses it for results as small as a sixteenth.
    yield Fit(
        "stirling",
        "x times what Stirling's formula lacks of lgamma(x), in 1 / x^2",
        mpf(0),
        mpf(1) / form.stirling_start**2,
        stirling,
        lambda w: 16 * mp.sqrt(w),
    )
    yield lgamma_near("lgammaNearOne", 1)
    yield lgamma_near("lgammaNearTwo", 2)


def print_array(name: str, items: list[str]) -> None:
    print(
        textwrap.fill(
            f"static constexpr std::array {name}{{{', '.join(items)}}};",
            100,
            initial_indent=" " * 4,
            subsequent_indent=" " * 8,
        )
    )


def print_sums(form: Format) -> None:
    sums = {
        "ln2": mp.ln2,
        "log2OfE": 1 / mp.ln2,
        "log10OfE": 1 / mp.ln10,
        "log10Of2": mp.log10(2),
        "halfPi": mp.pi / 2,
        "twoThirds": mpf(2) / 3,
        "logOfRootOfTwoPi": mp.log(2 * mp.pi) / 2,
    }
    for name, value in sums.items():
        parts: list[mpf] = []
        for _ in range(3 if name == "halfPi" else 2):
            parts.append(form.rounded(value - mp.fsum(parts)))
        print_array(name, [form.spell(part) for part in parts])


def print_bits_of_two_over_pi(form: Format) -> None:
    count = (62 + form.highest_exponent - form.digits) // 32 + form.limbs + 1
    with mp.workprec(32 * count + 64):
        bits = int(mp.ldexp(2 / mp.pi, 32 * (count - 2)))
    limbs = [bits >> 32 * index & 0xFFFFFFFF for index in reversed(range(count))]
    print("    /// The bits of 2 / pi, from the 64th before the point.")
    print_array("twoOverPi", [f"0x{limb:08x}U" for limb in limbs])
    print(f"    static constexpr size_t limbsInWindow = {form.limbs};")


def main() -> None:
    print("""\
// Written by tools/fit_constants.py. A number is the sum of its parts. A polynomial starts with its
// lowest power, and its comment gives the relative error that it causes, in units of 2^-digits.
#pragma once

#include <array>
#include <cstddef>

namespace brook::formulas {

template <typename Float> struct Constants;

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)""")
    for form in FORMATS:
        print(f"template <> struct Constants<{form.name}> {{")
        print_sums(form)
        print_bits_of_two_over_pi(form)
        print(f"    static constexpr {form.name} erfEnd = {form.erf_end};")
        print(f"    static constexpr {form.name} erfcEnd = {form.erfc_end};")
        print(f"    static constexpr int stirlingStart = {form.stirling_start};")
        for fit in [
            *exponential_fits(),
            *logarithm_fits(form),
            *angle_fits(),
            *special_fits(form),
        ]:
            problem = Problem(fit)
            terms = problem.minimax(form, fit.tolerance)
            error = mp.ldexp(max(problem.errors(terms)), form.digits)
            print(f"    /// {fit.meaning}: {float(error):.2g}")
            print_array(fit.name, [form.spell(term) for term in terms])
        print("};\n")
    print("// NOLINTEND(modernize-use-std-numbers)\n// clang-format on\n")
    print("} // namespace brook::formulas")


if __name__ == "__main__":
    main()
