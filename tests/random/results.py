#!/usr/bin/env python3
"""Compares random kernels that have several results with the same text as a serial loop in C++.

Their updates accumulate, choose and merge, under conditions, in loops and beside an output. Half of
the kernels get a flaw that a tree of joins may not honour: brcc must refuse those, or get them right.
Status 77 says that no back end was there.
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from back_ends import brcc_command, build_and_run, option_parser

RESULTS = [
    ("int", "sum"),
    ("Best", "low"),
    ("float", "high"),
    ("int", "at"),
    ("Line", "line"),
]

PRELUDE = """#include "results.h"
kernel Line then(Line f, Line g) { Line h = {f.a * g.a, f.b * g.a + g.b}; return h; }
kernel void append(out Line f, int e) { Line g = {2U * e + 1, 3U * e}; f = then(f, g); }
kernel void offer(out Best r, int e, int tag) { if (e < r.key) { r.key = e; r.tag = tag; } }
"""


class Body:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = ["a", "b", "x", "y"]
        self.count = 0
        self.has_output = self.random.random() < 0.4
        self.is_flawed = seed % 2 == 0
        self.less = self.pick("<", "<=")
        self.greater = self.pick(">", ">=")
        self.order = self.pick("then(line, {})", "then({}, line)")

    def pick(self, *choices):
        return self.random.choice(choices)

    def name(self):
        self.count += 1
        return f"t{self.count}"

    def value(self):
        """Few values, so that there are many ties."""
        left, right = self.random.sample(self.names, 2)
        return f"(({left} {self.pick('+', '-', '^')} {right}) % {self.pick(3, 7, 50)})"

    def condition(self):
        return f"({self.value()} {self.pick('>', '<', '==', '!=')} {self.pick(0, 1)})"

    def line(self):
        return f"Line{{2U * {self.value()} + 1, 3U * {self.value()}}}"

    def accumulation(self):
        return self.pick(f"sum += {self.value()};", "sum++;")

    def choice(self, key, tag, order):
        e, c, t = self.value(), self.condition(), self.name()
        other = self.pick(self.value(), "x", "y")
        opposite = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}[order]
        test, both = f"{e} {order} {key}", f"{tag} = {other}; {key} = {e};"
        return self.pick(
            f"if ({test}) {{ {both} }}",
            f"if ({c} && {test}) {{ {both} }}",
            f"if ({test}) {{ if ({c}) {{ {both} }} }}",
            f"if ({e} {opposite} {key}) {{}} else {{ {both} }}",
            f"do {{ if ({e} {opposite} {key}) continue; {both} }} while (false);",
            f"bool {t} = {test}; {key} = {t} ? {e} : {key}; {tag} = {t} ? {other} : {tag};",
        )

    def least(self):
        e, t = self.value(), self.name()
        forms = [
            self.choice("low.key", "low.tag", self.less),
            f"low = {e} {self.less} low.key ? Best{{{e}, {self.value()}}} : low;",
            f"Best {t} = low; {self.choice(t + '.key', t + '.tag', self.less)} low = {t};",
        ]
        offer = f"offer(low, {e}, {self.value()});"
        return self.pick(*forms, *([offer] if self.less == "<" else []))

    def greatest(self):
        return self.choice("high", "at", self.greater)

    def merge(self):
        merged, t = self.order.format(self.line()), self.name()
        forms = [
            f"line = {merged};",
            f"line = {self.condition()} ? {merged} : line;",
            f"Line {t} = {merged}; if {self.condition()} line = {t};",
        ]
        append = f"append(line, {self.value()});"
        return self.pick(*forms, *([append] if "(line" in self.order else []))

    def flaw(self):
        e, other, c, t = self.value(), self.value(), self.condition(), self.name()
        test = f"{e} {self.greater} high"
        merged = self.order.format(self.line())
        return self.pick(
            f"if ({test}) {{ high = {e}; if {c} at = {other}; }}",
            f"if ({test}) {{ at = {other}; if {c} high = {e}; }}",
            f"if ({test}) high = {e}; else at = {other};",
            f"if ({test}) high = {e};",
            f"if ({test}) at = {other};",
            f"if ({test}) {{ high = {other}; at = {e}; }}",
            f"if ({test}) {{ high = {e}; at += {other}; }}",
            f"if ({test}) {{ high = {e}; at = {other}; sum++; }}",
            f"if ({test}) {{ high = {e}; at = {other}; return; }}",
            f"if ({test}) {{ high = {e}; at = low.key; }}",
            f"for (int {t} = 0; {t} < 3 && {test}; {t}++) {{ high = {e}; at = {t}; }}",
            f"if ({test}) high = {e}; if ({test}) at = {other};",
            f"if ({test}) at = {other}; if ({test}) high = {e};",
            f"if ({e} + 0.5f {self.less} low.key) {{ low.key = {e} + 0.5f; low.tag = {other}; }}",
            f"int {t} = at; {self.greatest()} at = {t};",
            f"for (int {t} = 0; {t} < 3; {t}++) {{ {self.greatest()} if ({t} == x) at = {e}; }}",
            self.choice("high", "at", self.pick("<", ">", ">=")),
            self.choice("high", "low.tag", self.greater),
            f"line = then({self.line()}, line); line = then(line, {self.line()});",
            f"line.b = {merged}.b;",
            f"Line {t} = {merged}; line.a = {t}.a; if {c} line.b = {t}.b;",
            f"line.b += {e};",
            "line = then(line, line);",
            f"if (line.a % 3 == 0) line = {merged};",
            "o = sum;" if self.has_output else "sum += at;",
            f"if ({test}) o++;" if self.has_output else "sum *= 3;",
        )

    def nested(self, statement, depth=0):
        """Puts the statement under conditions and loops, beside other updates."""
        kind = self.random.randrange(6 if depth < 2 else 1)
        if kind < 2:
            return statement()
        counter = self.name()
        if kind >= 4:
            head = (
                f"for (int {counter} = 0; {counter} < {self.value()} % 4; {counter}++)"
            )
            self.names.append(counter)
            leave = f"if {self.condition()} {self.pick('break', 'continue', 'return')};"
            parts = [
                self.nested(statement, depth + 1),
                self.pick(leave, self.update()()),
            ]
            self.names.pop()
            self.random.shuffle(parts)
            return f"{head} {{ {' '.join(parts)} }}"
        otherwise = f" else {{ {self.update()()} }}" if kind == 3 else ""
        return f"if {self.condition()} {{ {self.nested(statement, depth + 1)} }}{otherwise}"

    def update(self):
        return self.pick(self.accumulation, self.least, self.greatest, self.merge)

    def text(self):
        statements = [
            self.accumulation,
            self.least,
            self.greatest,
            self.merge,
            self.update(),
        ]
        statements += [self.flaw] * self.is_flawed
        statements += [lambda: f"o += {self.value()};"] * self.has_output
        self.random.shuffle(statements)
        return " ".join(self.nested(each) for each in statements)


def kernel(seed):
    """It takes one line."""
    body = Body(seed)
    output = "out int o<>, " * body.has_output
    results = ", ".join(f"reduce {kind} {name}<>" for kind, name in RESULTS)
    return (
        f"kernel void k{seed}(int a<>, int b<>, {output}{results}) "
        f"{{ int x = instance().x, y = instance().y; {body.text()} }}\n"
    )


def comparison(seed):
    body = Body(seed)
    results = ", ".join(f"{kind}& {name}" for kind, name in RESULTS)
    output = "o, " * body.has_output
    text = re.sub(r"(then|append|offer)\(", r"\1OnHost(", body.text())
    return (
        f"compare({seed}, [](auto& a, auto& b, auto& o, auto&... r) {{ k{seed}(a, b, {output}r...); }},\n"
        f"  [](int a, int b, int x, int y, int& o, {results}) {{\n"
        f"    {text} }});\n"
    )


def refused(brcc, source, seeds):
    source.write_text(PRELUDE + "".join(map(kernel, seeds)))
    command = [*brcc, "--emit=ir", source]
    messages = subprocess.run(command, capture_output=True, text=True).stderr
    lines = re.findall(
        r":(\d+):\d+: error: (?:every update|outputs and|a result cannot)", messages
    )
    found = {seeds[int(line) - PRELUDE.count("\n") - 1] for line in lines}
    if any(not Body(seed).is_flawed for seed in found):
        sys.exit(
            f"a kernel with an odd number has no flaw, but was refused:\n{messages}"
        )
    return found


def main():
    parser = option_parser(__doc__, count=12)
    parser.add_argument("--flawed", action="store_true", help="takes only those seeds")
    options = parser.parse_args()
    brcc = brcc_command(options)
    seeds = range(options.first, options.first + options.count)
    seeds = [seed for seed in seeds if Body(seed).is_flawed or not options.flawed]
    with tempfile.TemporaryDirectory() as temporary:
        source = (options.keep or Path(temporary)) / f"results_{options.first}.br"
        # brcc stops after so many errors.
        batches = [seeds[start : start + 8] for start in range(0, len(seeds), 8)]
        left_out = set().union(*(refused(brcc, source, batch) for batch in batches))
        taken = [seed for seed in seeds if seed not in left_out]
        print(f"{len(left_out)} of {len(seeds)} kernels were refused", flush=True)
        source.write_text(
            f"{PRELUDE}{''.join(map(kernel, taken))}"
            f"int main() {{\n{''.join(map(comparison, taken))}return check::finish();\n}}\n"
        )
        return build_and_run(options, source, "-O0")


sys.exit(main())
