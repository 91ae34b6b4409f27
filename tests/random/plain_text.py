"""Writes a case in plain C++, one scalar at a time, with the rules of rules.h."""

import itertools

from expressions import TRUTH_OPERATORS, binary, swizzle
from tree import HALVES, LANES, Node, Type, common

OPERATORS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "over",
    "%": "modulo",
    "<<": "shiftedLeft",
    ">>": "shiftedRight",
}


def lanes_of(name, type_):
    return [f"{name.replace('.', '_')}_{lane}" for lane in range(type_.lanes)]


def converted(lanes, type_):
    lanes = (lanes + lanes[-1:] * 4)[: type_.lanes]
    return [f"to<{type_.scalar}>({lane})" for lane in lanes]


def first_field(parameter, member):
    return sum(each.lanes for each in parameter.members[:member])


def operation(operator, left, right):
    if operator in ("min", "max"):
        return f"plain::{operator}({left}, {right})"
    if operator in OPERATORS:
        return f"{OPERATORS[operator]}({left}, {right})"
    return f"({left} {operator} {right})"


class PlainText:
    def __init__(self, case):
        self.case = case
        self.numbers = itertools.count()
        self.lines = []
        self.targets = {}  # The labels of break, continue and return.
        self.callees = {each.name: each for each in case.sub_kernels}
        self.halves = {
            name: member.scalar
            for p in case.parameters
            for (name, _), member in zip(p.variables(), p.members)
            if member.scalar in HALVES
        }

    def index_of(self, name):
        return [each.name for each in self.case.parameters].index(name)

    def named(self, scalar, texts):
        names = [f"t{next(self.numbers)}" for _ in texts]
        self.lines += [f"{scalar} {name} = {text};" for name, text in zip(names, texts)]
        return names

    def value(self, node):
        return self.named(node.type.scalar, self.lanes(node))

    def binary(self, node, x):
        types = [child.type for child in node.children]
        both = common(*types) if node.text in TRUTH_OPERATORS else node.type
        if node.text in ("&&", "||"):
            both = node.type
        return [
            operation(node.text, *pair)
            for pair in zip(*(converted(each, both) for each in x))
        ]

    def across(self, node, x):
        if node.text in ("any", "all"):
            return (" || " if node.text == "any" else " && ").join(x[0])
        both = Type(node.type.scalar, len(x[0]))
        terms = [
            f"times({a}, {b})"
            for a, b in zip(converted(x[0], both), converted(x[-1], both))
        ]
        total = terms[0]
        for term in terms[1:]:
            total = f"plus({total}, {term})"
        return f"plain::sqrt({total})" if node.text == "length" else total

    def field(self, array, member, lane):
        scalar = array.members[member].scalar
        return f"<{scalar}>({self.index_of(array.name)}, {first_field(array, member) + lane}"

    def invoke(self, node, x):
        callee = self.callees[node.text[0]]
        inputs = [p.members[0] for p in callee.parameters if p.role == "input"]
        arguments = [lane for each in zip(x, inputs) for lane in converted(*each)]
        for name in node.text[1]:
            arguments += lanes_of(name, callee.parameters[-1].members[0])
        results = self.named(node.type.scalar, ["0"] * node.type.lanes)
        self.lines.append(f"{callee.name}({', '.join(['at', *arguments, *results])});")
        for name in node.text[1]:
            self.round_if_half(name, callee.parameters[-1].members[0])
        return results

    def lanes(self, node):
        x = [self.value(child) for child in node.children]
        count = range(node.type.lanes)
        match node.kind:
            case "literal":
                return [f"({node.type}){node.text}"]
            case "variable":
                return lanes_of(node.text, node.type)
            case "instance":
                return [f"at.position[{lane}]" for lane in count]
            case "indexof":
                return [
                    f"at.indexIn({self.index_of(node.text)})[{lane}]" for lane in count
                ]
            case "swizzle":
                return [x[0][LANES.index(letter)] for letter in node.text]
            case "cast" | "construct":
                return converted([lane for each in x for lane in each], node.type)
            case "unary":
                start = "negated" if node.text == "-" else node.text
                return [
                    f"{start}({lane})"
                    for lane in converted(
                        x[0], node.type if node.text != "!" else node.children[0].type
                    )
                ]
            case "binary":
                return self.binary(node, x)
            case "select":
                sides = [
                    converted(x[0], Type("bool", node.type.lanes)),
                    *(converted(each, node.type) for each in x[1:]),
                ]
                return [f"{a} ? {b} : {c}" for a, b, c in zip(*sides)]
            case "call":
                return [
                    f"plain::{node.text}({', '.join(lane)})"
                    for lane in zip(*(converted(each, node.type) for each in x))
                ]
            case "across":
                return [self.across(node, x)]
            case "lane":
                index = f"clamped(subscript({x[1][0]}), {len(x[0])})"
                return [
                    " : ".join(
                        [f"{index} == {i} ? {lane}" for i, lane in enumerate(x[0])]
                        + ["0"]
                    )
                ]
            case "element":
                name, length = node.text
                return [
                    f"{lane}[clamped(subscript({x[0][0]}), {length})]"
                    for lane in lanes_of(name, node.type)
                ]
            case "gather":
                subscripts = ", ".join(
                    f"subscript({lane})" for each in x for lane in each
                )
                return [
                    f"at.gathered{self.field(*node.text, lane)}, {{{subscripts}}})"
                    for lane in count
                ]
        return self.invoke(node, x)

    def set(self, targets, lanes):
        self.lines += [f"{target} = {lane};" for target, lane in zip(targets, lanes)]

    def round_if_half(self, name, type_):
        if name in self.halves:
            lanes = lanes_of(name, type_)
            self.set(lanes, [f"{self.halves[name]}({lane})" for lane in lanes])

    def assign(self, node):
        name, type_, letters, operator = node.text
        letters = letters or LANES[: type_.lanes]
        value = node.children[0]
        if operator:
            value = binary(
                operator, swizzle(Node("variable", type_, name), letters), value
            )
        targets = [lanes_of(name, type_)[LANES.index(letter)] for letter in letters]
        self.set(
            targets, converted(self.value(value), Type(type_.scalar, len(letters)))
        )
        self.round_if_half(name, type_)

    def labelled(self, kind, write):
        """Writes a block, to whose end statements of this kind jump."""
        outer, label = self.targets.get(kind), f"l{next(self.numbers)}"
        self.targets[kind] = label
        self.lines.append("{")
        write()
        self.lines.append(f"}} {label}:;")
        self.targets[kind] = outer

    def for_loop(self, node):
        loop, (bound, body) = node.text, node.children
        i, (first, end) = f"{loop.name}_0", loop.ends(self.value(bound)[0])
        self.lines.append(
            f"for ({loop.type} {i} = {first}; {i} {loop.comparison} {end}; {i} {loop.advance}) {{"
        )
        self.labelled("continue", lambda: self.statement(body))
        self.lines.append("}")

    def do_loop(self, node):
        i, (test, body) = f"{node.text}_0", node.children
        self.lines.append(f"for (int {i} = 0; {i} < 5;) {{")
        self.labelled("continue", lambda: self.statement(body))
        self.lines.append(f"++{i};")
        self.lines.append(f"if (!{self.value(test)[0]}) break;")
        self.lines.append("}")

    def switch(self, node):
        selector = self.value(node.children[0])[0]
        (first,) = self.named("int", [f"{selector} == 2 ? 0 : {selector} == 0 ? 2 : 1"])
        for index, (body, breaks) in enumerate(zip(node.children[1:], node.text)):
            self.lines.append(f"if ({first} <= {index}) {{")
            self.statement(body)
            self.lines.append(f"goto {self.targets['break']}; }}" if breaks else "}")

    def atomic(self, node):
        array, (index, value) = node.text, map(self.value, node.children)
        element = f"at.scattered{self.field(array, 0, 0)}, {{subscript({index[0]})}})"
        self.set([element], [operation(array.setting, element, value[0])])

    def push(self, node):
        lanes, limit = self.value(node.children[0]), node.text.setting or "INT32_MAX"
        scalar = node.text.members[0].scalar
        self.lines.append(f"at.push<{scalar}>({{{', '.join(lanes)}}}, {limit});")

    def collective(self, node):
        name, type_, kind, operator, site = node.text
        given, *member = map(self.value, node.children)
        scalar = type_.scalar
        if member:
            rest = member[0][0]
        else:
            joined = operation(operator, "a", "b")
            rest = f'nothing<{scalar}>("{operator}"), []({scalar} a, {scalar} b) {{ return {joined}; }}'
        self.set(
            [f"{scalar} {lane}" for lane in lanes_of(name, type_)],
            [
                f"at.group.{kind}({4 * site + i}, {lane}, {rest})"
                for i, lane in enumerate(given)
            ],
        )

    def statement(self, node):
        children = node.children
        match node.kind:
            case "block":
                self.lines.append("{")
                for child in children:
                    self.statement(child)
                self.lines.append("}")
            case "declare":
                name, type_ = node.text
                self.set(
                    [f"{type_.scalar} {lane}" for lane in lanes_of(name, type_)],
                    converted(self.value(children[0]), type_),
                )
            case "array":
                name, type_, length = node.text
                self.lines += [
                    f"{type_.scalar} {lane}[{length}] = {{}};"
                    for lane in lanes_of(name, type_)
                ]
            case "assign":
                self.assign(node)
            case "accumulate":
                self.set(lanes_of(*node.text[:2]), self.value(children[0]))
            case "store":
                index = (
                    f"clamped(subscript({self.value(children[0])[0]}), {node.text[1]})"
                )
                self.set(
                    [
                        f"{lane}[{index}]"
                        for lane in lanes_of(node.text[0], children[1].type)
                    ],
                    self.value(children[1]),
                )
            case "scatter":
                x, y, value = map(self.value, children)
                self.set(
                    [
                        f"at.scattered{self.field(*node.text, lane)}, {{{x[0]}, {y[0]}}})"
                        for lane in range(len(value))
                    ],
                    value,
                )
            case "atomic" | "push" | "collective":
                getattr(self, node.kind)(node)
            case "if":
                self.lines.append(f"if ({self.value(children[0])[0]})")
                self.statement(children[1])
                self.lines.append("else")
                self.statement(children[2])
            case "for":
                self.labelled("break", lambda: self.for_loop(node))
            case "do":
                self.labelled("break", lambda: self.do_loop(node))
            case "switch":
                self.labelled("break", lambda: self.switch(node))
            case _:
                for value in children:
                    self.set(lanes_of("returned", value.type), self.value(value))
                self.lines.append(f"goto {self.targets[node.kind]};")

    def fields(self, parameter):
        """Each lane's variable, that variable's type, and its place."""
        for member, (name, type_) in enumerate(parameter.variables()):
            for lane, variable in enumerate(lanes_of(name, type_)):
                yield (
                    variable,
                    type_.scalar,
                    f"at.own{self.field(parameter, member, lane)})",
                )

    def kernel(self, name, write_body, start=None):
        self.lines.append(f"void {name}(Position& at) {{")
        whole = [p for p in self.case.parameters if p.rank == 0 and p.role != "packed"]
        for parameter in whole:
            for variable, scalar, place in self.fields(parameter):
                first = start(scalar) if start and parameter.role == "result" else place
                self.lines.append(f"{scalar} {variable} = {first};")
        self.labelled("return", write_body)
        for parameter in whole:
            if parameter.role in ("output", "result"):
                self.lines += [
                    f"{place} = {variable};"
                    for variable, _, place in self.fields(parameter)
                ]
        self.lines.append("}")

    def reduction(self):
        """The first function gives a position's value, and the second joins `right` to it."""
        case = self.case
        result, type_ = case.parameters[-1].variables()[0]
        own = lanes_of(result, type_)
        right = [f"at.right<{type_.scalar}>({lane})" for lane in range(type_.lanes)]
        if case.reduction == "general":
            given = lanes_of(case.parameters[0].name, type_)
            self.kernel(f"k{case.seed}", lambda: self.set(own, given))
            self.kernel(
                f"join{case.seed}",
                lambda: (self.set(given, right), self.statement(case.body)),
            )
            return
        self.kernel(
            f"k{case.seed}",
            lambda: self.statement(case.body),
            lambda scalar: f'nothing<{scalar}>("{case.reduction}")',
        )
        self.kernel(
            f"join{case.seed}",
            lambda: self.set(
                own, [operation(case.reduction, *pair) for pair in zip(own, right)]
            ),
        )

    def text(self):
        for each in self.case.sub_kernels:
            declared = ["Position& at"]
            for p in each.parameters:
                mark = "&" if p.role == "output" else ""
                declared += [
                    f"{p.members[0].scalar}{mark} {lane}"
                    for lane in lanes_of(p.name, p.members[0])
                    if p.rank == 0
                ]
            declared += [
                f"{each.result.scalar}& {lane}"
                for lane in lanes_of("returned", each.result)
            ]
            self.lines.append(f"void {each.name}({', '.join(declared)}) {{")
            self.labelled("return", lambda: self.statement(each.body))
            self.lines.append("}")
        if self.case.reduction:
            self.reduction()
        else:
            self.kernel(f"k{self.case.seed}", lambda: self.statement(self.case.body))
        return "\n".join(self.lines) + "\n"


def row_of(case):
    described = "; ".join(
        f"{p.role} {p.rank} {' '.join(map(str, p.members))}" for p in case.parameters
    )
    join = f"plain::join{case.seed}" if case.reduction else "nullptr"
    return f'{{{case.seed}, {case.rank}, "{described}", launch{case.seed}, plain::k{case.seed}, {join}, {{{case.group[0]}, {case.group[1]}}}}},\n'


def plain_file(cases):
    return "".join(
        [
            '#include "rules.h"\nnamespace plain {\n',
            *(PlainText(case).text() for case in cases),
            "}\n",
            *(f"void launch{case.seed}(Arguments&);\n" for case in cases),
            "const plain::Case plain::cases[] = {\n",
            *map(row_of, cases),
            "{}};\n",
        ]
    )
