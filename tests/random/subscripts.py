#!/usr/bin/env python3
"""Compares random kernels of subscripts, conditions and loops with the same text as C++.

They aim at what the interval analysis may prove, and at the schedules for loops and atomics. Each
array is a domain of a larger stream, so that a missing clamp reads or writes a value that shows.
Status 77 says that no back end was there.
"""

import random
import sys
import tempfile
from pathlib import Path

from back_ends import build_and_run, option_parser

PARAMETERS = "int n, int m, int r, int huge"


class Body:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.count = 0
        self.accumulates = self.random.random() < 0.3
        self.walks = seed % 4 == 2
        self.picks = seed % 8 == 3

    def pick(self, *choices):
        return self.random.choice(choices)

    def index(self, along, depth=2):
        """Mostly close to the range of the array, where a proof is likeliest to go wrong."""
        own, size = ("x", "n") if along == "x" else ("y", "m")
        if depth == 0 or self.random.random() < 0.25:
            return self.pick(own, own, own, *self.counters * 2, "1", f"({size} - 1)")
        inner = self.index(along, depth - 1)
        small = self.pick("1", "1", "2", "r", *self.counters)
        return self.pick(
            f"({inner} + {small})",
            f"({inner} - {small})",
            f"({size} - 1 - {inner})",
            f"({size} - {inner})",
            f"REM({inner} + {size} - {small}, {size})",
            f"REM({inner} + {small}, {self.pick(size, '4', 'r', 'huge')})",
            f"wrap({inner} - {small}, {self.pick(size, size, 'n + 1', 'r', 'huge')})",
            f"mirror({inner} + {small}, {self.pick(size, size, 'm + 1', 'r', 'huge')})",
            f"DIV({inner}, {self.pick('2', 'r', size)})",
            f"({inner} >> 1)",
            f"({inner} * {self.pick('2', 'r', '-1', 'huge')})",
            f"({inner} + huge - {self.pick('huge', '1')})",
            f"({inner} & {self.pick('7', f'({size} - 1)', 'huge')})",
            f"min({inner} + 1, {size} - {self.pick('1', '1', '0')})",
            f"max({inner} - 1, {self.pick('0', '0', '-1')})",
            f"({self.condition(along)} ? {inner} : {self.index(along, 0)})",
            f"LINE({inner})",
        )

    def condition(self, along, value=None):
        size = "n" if along == "x" else "m"
        value = value or self.index(along, self.pick(0, 0, 0, 1))
        low = self.pick("0", "0", "1", "r")
        high = self.pick(size, f"{size} - 1", f"{size} - r")
        return self.pick(
            f"({value} >= {low} && {value} < {high})",
            f"({value} > {low} && DIV({value}, 1 + r) <= {high})",
            f"({value} < {low} || {value} >= {high})",
            f"({value} == {low} || {value} == {high})",
            f"({value} != {low} && {value} != {high})",
            f"((unsigned){value} < (unsigned)({high}))",
        )

    def use(self):
        x, y = self.index("x"), self.index("y")
        if self.accumulates and self.random.random() < 0.5:
            return f"ADD({y}, {x}, o & 15);"
        value = self.pick(
            f"GRID({y}, {x})", f"GRID({y}, {x})", f"LINE({y} * n + {x})", f"LINE({x})"
        )
        return f"o = o * 31 + {value};"

    def tested_load(self, x):
        return f"if {self.condition('x', x)} o = o * 31 + GRID(y, {x});"

    def loop(self, depth):
        self.count += 1
        i = f"i{self.count}"
        head = self.pick(
            f"int {i} = 0; {i} < n; {i}++",
            f"int {i} = 1; {i} <= m; {i} += 2",
            f"int {i} = -r; {i} <= r; {i}++",
            f"int {i} = -1; {i} <= 1; {i}++",
            f"int {i} = n - 1; {i} >= 0; {i}--",
            f"int {i} = x; {i} < n && {i} < x + 3; {i}++",
            f"int {i} = max(x - r, 0); {i} <= min(x + r, n - 1); {i}++",
            f"int {i} = x + 2; {i} > x - 3; {i} -= 2",
            f"int {i} = LINE(x); {i} < LINE(x + 1); {i}++",
            f"int {i} = LINE(y); {i} < x; {i}++",
        )
        self.counters.append(i)
        body = self.statements(depth - 1)
        if self.random.random() < 0.4:
            body += f" o += LINE(LINE({i})) ^ x;"
        if self.random.random() < 0.3:
            body += f" {self.tested_load(f'(x + {i})')}"
        if self.random.random() < 0.1:
            body += (
                f" if ({self.condition('x')}) {self.pick('break', 'continue')}; o++;"
            )
        self.counters.pop()
        return f"for ({head}) {{ {body} }}"

    def statement(self, depth):
        kind = self.random.random() if depth > 0 else 1
        condition = self.condition(self.pick("x", "y"))
        if kind < 0.3:
            return self.loop(depth)
        if kind < 0.5:
            return f"if {condition} {{ {self.statements(depth - 1)} }} else {{ {self.use()} }}"
        return f"if {condition} return;" if kind < 0.58 else self.use()

    def statements(self, depth):
        return " ".join(self.statement(depth) for _ in range(self.pick(1, 2, 3)))

    def ragged_loop(self, depth):
        """Under that many conditions, with early returns, and with code before and after."""
        if depth == 0:
            head = "for (e = LINE(x); e < LINE(x + 1); e++)"
            if self.accumulates and self.random.random() < 0.7:
                return f"{head} ADD({self.index('y')}, LINE(e), (kept ^ e) & 15);"
            return f"{head} {{ o += LINE(LINE(e)) ^ kept; {self.use()} }}"
        leave = f"if {self.condition('x')} return;"
        parts = [self.use(), "kept += o;", self.pick("", leave)]
        parts += [self.ragged_loop(depth - 1), self.pick("", leave), "o += kept;"]
        parts.append(self.pick("", "", "return;"))
        branches = [" ".join(parts), self.use()]
        self.random.shuffle(branches)
        return f"if {self.condition('x')} {{ {branches[0]} }} else {{ {branches[1]} }} o += e;"

    def row_walk(self):
        """The first row of positions writes along the rows of an array. None reads another's."""
        head = self.pick(
            "int i = 0; i < n; i++",
            "int i = 1; i < n; i++",
            "int i = r; i < n - r; i++",
            "int i = n - 2; i >= 0; i--",
        )
        near = [f"i + {self.pick('0', '0', '0', '1', '-1', 'r')}" for _ in range(3)]
        steps = [f"o = o * 31 + GRID(x, {near[0]});", f"PUT(x, {near[1]}, o);"]
        steps.append(self.pick("", "", f"o ^= GET(x, {near[2]});", "if (o & 1) o++;"))
        self.random.shuffle(steps)
        return f"for ({head}) {{ {' '.join(steps)} }}"

    def column_walk(self):
        """All positions go down the columns of an array together, and the first row writes there."""
        head = self.pick(
            "int i = 0; i < m; i++",
            "int i = r; i < m - r; i++",
            "int i = m - 2; i >= 0; i--",
        )
        near = [f"i + {self.pick('0', '0', '0', '1', '-1', 'r')}" for _ in range(3)]
        own = "if (y == 0 && x < n - 2)"
        steps = [
            f"o = o * 31 + {self.pick(f'GRID({near[0]}, x)', 'LINE(i * n + x)')};",
            self.pick("", f"{own} PUT({near[1]}, x, o);"),
            self.pick("", f"{own} o ^= GET({near[2]}, x);", "if (i > r + 3) break;"),
            self.pick("", "", "if (o & 1) continue;", "o += GRID(i, x + 1);"),
        ]
        self.random.shuffle(steps)
        return f"for ({head}) {{ {' '.join(steps)} }} o += LINE(x);"

    def picked_rows(self):
        """An input picks the rows. Some updates go to one element from all of a row's positions."""
        join = self.pick("Add", "Add", "Min", "Max", "And", "Or", "Xor")
        steps = ["o = o * 31 + GRID(id, x);"]
        for _ in range(self.pick(2, 3, 4)):
            condition = self.pick(
                "true", "x == 0", "x + r == n - 1", "y & 1 && 40 == x", "o & 4"
            )
            element = self.pick("id, x", "id, x", "id, 0", "y, id", "r, 1")
            value = self.pick("1", "id - r", "o >> 9", "x - y")
            steps.append(f"if ({condition}) JOIN({join}, {element}, {value});")
        self.random.shuffle(steps)
        return " ".join(steps)

    def text(self, seed):
        if self.picks:
            return self.picked_rows()
        if self.walks and seed % 8 == 6:
            return " ".join(self.column_walk() for _ in range(self.pick(1, 2)))
        if self.walks:
            loops = " ".join(self.row_walk() for _ in range(self.pick(1, 2)))
            return f"if (y == 0 && x < m - 1) {{ {loops} }}"
        if seed % 4 != 0:
            return self.statements(2)
        return f"int e = 3, kept = r; {self.ragged_loop(self.pick(1, 2, 3))}"


def program(seeds):
    kernels, functions, cases = [], [], []
    for seed in seeds:
        body = Body(seed)
        text = body.text(seed)
        scatters = body.accumulates or body.walks or body.picks
        sums = ", out int sums[][]" * scatters + ", int id<>" * body.picks
        kernels.append(
            f"kernel void k{seed}({PARAMETERS}, int grid[][], int line[], out int o<>{sums}) {{\n"
            f"    int x = instance().x, y = instance().y;\n    {text}\n}}"
        )
        functions.append(
            f"static void h{seed}({PARAMETERS}, Arrays& a, int x, int y, int& o) "
            f"{{ const int id = a.ids.at(y, 0); {text} }}"
        )
        given = ", a.sums.part()" * scatters + ", a.ids.part()" * body.picks
        cases.append(
            f'    compare("seed {seed}", h{seed}, []({PARAMETERS}, Arrays& a) '
            f"{{ k{seed}(n, m, r, huge, a.grid.part(), a.linePart(), a.output.part(){given}); }});"
        )
    return "\n".join(
        [
            '#include "subscripts.h"',
            "#define REM(a, b) ((a) % (b))",
            "#define DIV(a, b) ((a) / (b))",
            "#define GRID(y, x) grid[y][x]",
            "#define LINE(x) line[x]",
            "#define ADD(y, x, value) atomicAdd(sums[y][x], value)",
            "#define JOIN(name, y, x, value) atomic##name(sums[y][x], value)",
            "#define PUT(y, x, value) sums[y][x] = value",
            "#define GET(y, x) sums[y][x]",
            *kernels,
            *[
                f"#undef {name}"
                for name in "REM DIV GRID LINE ADD JOIN PUT GET".split()
            ],
            "#define REM remainderOf",
            "#define DIV quotientOf",
            "#define GRID a.grid.at",
            "#define LINE(x) a.line.at(0, x)",
            "#define ADD a.add",
            "#define JOIN(name, y, x, value) a.put(y, x, joinBy##name(a.sums.at(y, x), value))",
            "#define PUT a.put",
            "#define GET a.sums.at",
            "using brook::math::mirror, brook::math::wrap;",
            "#define min std::min",
            "#define max std::max",
            *functions,
            "int main() {",
            *cases,
            "    return check::finish();\n}\n",
        ]
    )


def main():
    options = option_parser(__doc__, count=20).parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        source = folder / f"subscripts_{options.first}.br"
        source.write_text(program(range(options.first, options.first + options.count)))
        return build_and_run(options, source, "-O1", "-w")


sys.exit(main())
