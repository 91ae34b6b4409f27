"""Writes random declarations, scalar expressions and plain functions, and uses each in a kernel and in the
host code beside it. The bits must be equal, unless brcc refuses the line."""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from functions import WRITERS
from grids import grid_check

INTEGER_TYPES = (
    "bool,char,signed char,unsigned char,short,unsigned short,int,unsigned,long,long long,"
    "unsigned long,size_t,std::int16_t,uint32_t"
).split(",")
INTEGERS = (
    "0 1 2 3 7 100 255 65536 16777217 2147483647 4294967295 0x80000000 3u 5L 9UL 017 0b101 1'000 "
    r"9007199254740993 'a' '\xff' u'b' true CHAR_BIT INT_MIN UINT_MAX RAND_MAX SIZE_MAX LLONG_MAX "
    "UINT8_MAX DBL_DIG EOF INT64_C(5) UINT32_C(6)"
).split()
LITERALS = (
    "0.1 0.5 1.0 3.0 1e9 1e15 1e-9 .3 2.5e3 0x1.8p1 16777217.0 M_PI M_LN2".split()
)
FLOATS = "0.1f 1.5f 3.f 1e9f 1e-3f FLT_EPSILON".split()
# The first letter of a name gives its kind, so any declaration that C++ finds for it will do.
NAMES = [kind + str(number) for kind in "ifd" for number in range(3)]
PARAMETERS = {
    "int n": "7",
    "long big": "1000000001L",
    "unsigned u": "4000000000u",
    "char c": "-5",
    "float x": "0.7f",
    "double y": "0.3",
}
ARGUMENTS = ", ".join(each.split()[1] for each in PARAMETERS)
LARGEST_INTEGER = 2.0**64


class Expression(NamedTuple):
    text: str
    # i, f or d for an integer, a float or a double; l for a double of literals and integers only.
    kind: str
    bound: float = LARGEST_INTEGER


class Expressions:
    """They have no undefined behaviour, given that integers wrap."""

    def __init__(self, source, names, in_kernel):
        self.random, self.names, self.in_kernel = source, names, in_kernel

    def leaf(self, kind):
        texts = {
            "i": INTEGERS,
            "l": LITERALS,
            "f": FLOATS,
            "d": ["(double)0.1", "(double)3"],
        }[kind]
        named = [
            name for name in self.names if name.rpartition("::")[2][0].lower() == kind
        ]
        if self.in_kernel:
            named += (
                2 * {"i": ["n", "big", "u", "c"], "f": ["x"], "d": ["y"], "l": []}[kind]
            )
        text = self.random.choice(
            named if named and self.random.random() < 0.6 else texts
        )
        return Expression(
            text, kind, 1e25 if text in named and kind != "i" else LARGEST_INTEGER
        )

    def partner(self, kind):
        """Of the other operand. In a kernel, a float makes a float of a literal, unlike in C."""
        kinds = {"i": "i", "l": "il", "f": "if", "d": "ilfd"}[kind]
        return self.random.choice(
            "ilf" if kind == "l" and not self.in_kernel else kinds
        )

    def make(self, kind, depth):
        if depth == 0 or self.random.random() < 0.1:
            return self.leaf(kind)
        return self.integer(depth - 1) if kind == "i" else self.real(kind, depth - 1)

    def integer(self, depth):
        choice = self.random.choice
        a, b = (self.make("i", depth).text for _ in range(2))
        real = self.make(choice("llfd"), depth)
        other = self.make(self.partner(real.kind), depth).text
        small = f"(({a}) & 7)"
        return Expression(
            choice(
                [
                    f"({a} {choice('+ - * & | ^ < >= == != && ||'.split())} {b})",
                    f"({a} {choice('/%')} (({b} & 127) + 1))",
                    f"({a} {choice(['<<', '>>'])} ({b} & 15))",
                    f"({choice('-~!+')} {a})",
                    f"(({choice(INTEGER_TYPES)}){a})",
                    f"static_cast<{choice(INTEGER_TYPES)}>({a})",
                    f"({real.text} ? {a} : {b})",
                    f"({real.text} {choice(['<', '>=', '=='])} {other})",
                    f"((long)fmod({real.text}, {'1e9f' if real.kind == 'f' else '1e15'}))",
                    f"((long)pow({choice([2, 3, 7, 10])}, {small} + 8))",
                    f"sizeof({choice([a, real.text])})",
                ]
            ),
            "i",
        )

    def real(self, kind, depth):
        choice = self.random.choice
        a, b = self.make(kind, depth), self.make(self.partner(kind), depth)
        whole = self.make("i", depth).text
        left, right = choice([(a.text, b.text), (b.text, a.text)])
        positive = f"(fabs({a.text}) + 1)"
        forms = [
            (f"({left} {choice('+-')} {right})", a.bound + b.bound),
            (f"({left} * {right})", a.bound * b.bound),
            (f"({b.text} / {positive})", b.bound),
            (f"({whole} ? {left} : {right})", max(a.bound, b.bound)),
            (f"{choice(['sqrt', 'std::sqrt'])}({positive})", a.bound + 1),
            (f"{choice(['floor', 'round', '-'])}({a.text})", a.bound + 1),
        ]
        if kind == "l":
            forms += [(f"({whole} * {a.text})", LARGEST_INTEGER * a.bound)]
            forms += [
                (f"sqrt({whole} & 1023)", 32),
                (f"({whole} / 3.0)", LARGEST_INTEGER),
            ]
        else:
            cast = "float" if kind == "f" else "double"
            forms += [(f"(({cast}){b.text})", b.bound)]
        if kind == "f":
            forms += [(f"((float)(half)({whole} % 50 / 7.f))", 8)]
        text, bound = choice(
            [form for form in forms if form[1] < 1e30] or [(a.text, a.bound)]
        )
        return Expression(text, kind, bound)


class Program:
    """Each line declares one thing or holds one case, so that a refusal names it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.cases = {}  # The namespace of the case on each line.
        self.qualified = []
        self.visible = []
        self.fill("", NAMES, depth=2)
        for write in WRITERS * 8:
            name = f"function{len(self.lines)}"
            function = write(self.random, name, ", ".join(PARAMETERS))
            self.add_case("", Expression(f"{name}({ARGUMENTS})", "d"), function)
        self.grid = grid_check(self.random)

    def constant(self, name):
        names = [
            each for each in self.visible + self.qualified if not each.endswith(name)
        ]
        kinds = {"i": "i", "f": "ilfd", "d": "ilfd"}[name[0]]
        while True:
            value = Expressions(self.random, names, False).make(
                self.random.choice(kinds), 2
            )
            if value.bound <= 1e25:
                return value.text

    def declare(self, name):
        choice = self.random.choice
        if name[0] == "i" and self.random.random() < 0.4:
            base, value = choice(
                [
                    (" : unsigned char", "200"),
                    (" : short", "-300"),
                    (" : unsigned long", "1"),
                    (
                        "",
                        choice(
                            [
                                "5",
                                "-5",
                                "0x7fffffff",
                                "0xffffffff",
                                "0x100000000",
                                "-1L",
                                "3u",
                            ]
                        ),
                    ),
                ]
            )
            first = f"first{len(self.lines)}"
            rest = choice(["", f" = {first} / 2", f" = sizeof {first}"])
            return f"enum{base} {{ {first} = {value}, {name}{rest} }};"
        type_name = {"i": choice(INTEGER_TYPES), "f": "float", "d": "double"}[name[0]]
        head = choice(["const {}", "static const {}", "{} const"]).format(type_name)
        return f"{head} {name} = {self.constant(name)};"

    def struct(self):
        """Gives expressions of it. Some of its forms are to be refused."""
        choice = self.random.choice
        name = f"S{len(self.lines)}"
        members = []
        for kind, type_name in [
            ("i", choice(INTEGER_TYPES)),
            ("f", "float"),
            ("d", "double"),
        ]:
            value = choice([" = " + self.constant(kind + "m"), "{}"])
            members.append(
                f"{choice(['', '', 'alignas(16) '])}{type_name} {kind}m{value};"
            )
        members.append(
            choice(
                [
                    "",
                    "",
                    "",
                    "char pad[3];",
                    "int get() const { return 1; }",
                    "static int count;",
                ]
                + [
                    f"{name}() = default;",
                    f"{name}() : fm(2) {{}}",
                    "virtual void run() {}",
                ]
            )
        )
        self.random.shuffle(members)
        packing = choice(["", "", "", "1", "4", "8"])
        attribute = choice(["", "", "", "alignas(32)", "__attribute__((packed))"])
        self.lines.append(
            f'_Pragma("pack({packing})") struct {attribute} {name} {{ {" ".join(members)} }}; '
            '_Pragma("pack()")'
        )
        return [Expression(f"{name}().{kind}m", kind) for kind in "ifd"] + [
            Expression(f"sizeof({name})", "i")
        ]

    def add_case(self, scope, expression, before=""):
        number = len(self.lines)
        result = "long" if expression.kind == "i" else "double"
        body = f"({', '.join(PARAMETERS)}) {{ return {expression.text}; }}"
        self.cases[number] = scope
        self.lines.append(
            f"{before}kernel {result} inKernel{number}{body} {result} onHost{number}{body}"
        )

    def fill(self, scope, names, depth):
        for name in names:
            self.lines.append(self.declare(name))
            self.visible += [name] if not scope else []
            self.qualified.append(f"{scope}::{name}")
        for child in "ab" if depth > 0 else "":
            self.lines.append(f"namespace {child} {{")
            own = self.random.sample(NAMES, 5)
            if self.random.random() < 0.5:
                self.lines.append("namespace used {")
                self.fill(f"{scope}::{child}::used", own[3:], 0)
                self.lines.append("} using namespace used;")
            elif self.random.random() < 0.5:
                targets = [each for each in self.qualified if each.endswith(own[3])]
                self.lines.append(f"using {self.random.choice(targets)};")
            self.fill(f"{scope}::{child}", own[:3], depth - 1)
            self.lines.append("}")
        expressions = Expressions(self.random, self.visible * 4 + self.qualified, True)
        made = [
            expressions.make(kind, self.random.randint(0, 3)) for kind in "iiiillllfd"
        ]
        for expression in made + self.struct():
            self.add_case(scope, expression)

    def text(self):
        values = ", ".join(PARAMETERS.values())
        stores, checks = [], []
        for number, scope in self.cases.items():
            part = "whole" if self.lines[number].startswith("kernel long") else "real"
            stores.append(f"{part}[{number}] = {scope}::inKernel{number}({ARGUMENTS});")
            checks.append(
                f"check({number + 1}, {part}[{number}], {scope}::onHost{number}({values}));"
            )
        count = len(self.lines)
        return "\n".join(self.lines) + MAIN.format(
            parameters=", ".join(PARAMETERS),
            stores="\n".join(stores),
            checks="\n".join(checks),
            values=values,
            count=count,
            grid=self.grid,
        )


MAIN = """
kernel void all({parameters}, out long whole[], out double real[]) {{
{stores}
}}
template <typename T> void check(int line, T kernel, T host) {{
    if (memcmp(&kernel, &host, sizeof host))
        printf("line %d: kernel %.21Lg, host %.21Lg\\n", line, (long double)kernel, (long double)host);
}}
{grid}
int main() {{
    long wholes<{count}>, whole[{count}];
    double reals<{count}>, real[{count}];
    all({values}, wholes, reals);
    streamWrite(wholes, whole);
    streamWrite(reals, real);
{checks}
    checkGrid();
    puts(wholes.error() || reals.error() ? "failed" : "ok");
}}
"""


def try_seed(brcc, seed, path):
    """Gives the number of cases, how many of them brcc refused, and a description of any fault."""
    program = Program(seed)
    total = len(program.cases)

    def run(*options):
        path.write_text(program.text())
        flags = (
            "-O0 -w -fwrapv -include cmath -include cstdint -include brook/core/half.h"
        )
        variables = {**os.environ, "CXXFLAGS": flags}
        return subprocess.run(
            [brcc, *options, path], capture_output=True, text=True, env=variables
        )

    while (checked := run("--emit=ir")).returncode != 0:
        named = re.findall(
            rf"^{re.escape(str(path))}:(\d+):\d+: error", checked.stderr, re.M
        )
        lines = {int(line) - 1 for line in named}
        refused = [
            number
            for number in program.cases
            if number in lines
            or any(re.search(rf"\bS{line}\b", program.lines[number]) for line in lines)
        ]
        if not refused:
            return total, 0, checked.stderr
        for number in refused:
            del program.cases[number]
            program.lines[number] = ""
    result = run("--run")
    fault = "" if result.stdout == "ok\n" else result.stdout + result.stderr
    return total, total - len(program.cases), fault


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--build", type=Path, default=Path(__file__).parents[2] / "build"
    )
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=3, help="of programs")
    options = parser.parse_args()
    cases = refusals = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.first, options.first + options.count):
            path = Path(folder) / f"meaning{seed}.br"
            total, refused, fault = try_seed(options.build / "bin/brcc", seed, path)
            if fault:
                kept = Path(shutil.copy(path, ".")).resolve()
                sys.exit(f"Seed {seed}, kept as {kept}:\n{fault}")
            cases, refusals = cases + total, refusals + refused
    print(f"{cases - refusals} cases agree, and brcc refused {refusals}")
    # Refusing everything would be honest, and of no use.
    sys.exit(refusals > cases // 4)


if __name__ == "__main__":
    main()
