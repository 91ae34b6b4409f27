"""Random statements and whole kernels. A seed always gives the same one."""

import itertools
from random import Random

from expressions import Expressions, binary, number, swizzle
from tree import (
    FLOATS,
    INT,
    INTEGERS,
    LANES,
    SCALARS,
    STORAGE,
    Case,
    Node,
    Parameter,
    SubKernel,
    Type,
)


def block(statements):
    return Node("block", children=list(statements))


def joined_with_identity(operator, value):
    """An update that may be skipped starts from the identity, which absorbs -0 or a NaN."""
    text = {"+": "0", "*": "1", "min": "INFINITY", "max": "-INFINITY"}[operator]
    identity = Node("literal", Type(value.type.scalar), text)
    if operator in "+*":
        return binary(operator, value, identity)
    return Node("call", value.type, operator, [value, identity])


class Body:
    """Writes the statements of one kernel or sub-kernel."""

    def __init__(self, random, scalars, parameters, rank, sub_kernels=()):
        self.random = random
        self.e = Expressions(random, scalars)
        self.e.rank = rank
        self.e.sub_kernels = list(sub_kernels)
        self.parameters = parameters
        for parameter in parameters:
            if parameter.role == "gather":
                self.e.gathers.append(parameter)
            elif parameter.role not in ("scatter", "result"):
                self.e.variables += parameter.variables()
        self.names = (f"v{index}" for index in itertools.count())
        self.exits = []  # What may end the present block early.
        self.result = None

    def having(self, role):
        return [each for each in self.parameters if each.role == role]

    def assignment(self, name, type_, depth=2):
        lanes = "".join(
            self.random.sample(
                LANES[: type_.lanes], self.random.randint(1, type_.lanes)
            )
        )
        lanes = lanes if type_.lanes > 1 and self.random.random() < 0.4 else ""
        operators = ["", "+", "+", "-", "*", "/"]
        if type_.scalar in INTEGERS:
            operators += ["^", "^", "|", "<<", ">>", "%"]
        operator = self.random.choice(operators)
        make = self.e.integer if operator in ("^", "|", "<<", ">>") else self.e.any
        value = make(len(lanes) or type_.lanes, depth)
        return Node("assign", None, (name, type_, lanes, operator), [value])

    def writable(self):
        fixed = self.e.counters + [each.name for each in self.having("count")]
        return [each for each in self.e.variables if each[0] not in fixed]

    def declaration(self):
        name, type_ = next(self.names), self.e.type()
        if self.random.random() < 0.2:
            length = self.random.randint(2, 6)
            self.e.arrays.append((name, type_, length))
            return Node("array", None, (name, type_, length))
        value = self.e.any(type_.lanes, 2)
        for callee in self.e.sub_kernels:
            last = callee.parameters[-1]
            targets = [n for n, t in self.writable() if t == last.members[0]]
            if last.role == "output" and targets:
                type_ = callee.result
                value = self.e.invoke(callee, 1, [self.random.choice(targets)])
        self.e.variables.append((name, type_))
        return Node("declare", None, (name, type_), [value])

    def loop(self, budget):
        counter = next(self.names)
        bounds = [number(self.random.randint(1, 9))]
        bounds += [Node("variable", INT, each.name) for each in self.having("count")]
        bounds += [binary("&", self.e.of(INT, 1), number(7))]
        bound = self.random.choice(bounds)
        self.e.counters.append(counter)
        self.e.variables.append((counter, INT))
        body = self.nested(budget, ["break", "continue"])
        if self.random.random() < 0.75:
            loop = Node("for", None, counter, [bound, body])
        else:
            loop = Node("do", None, counter, [self.e.condition(), body])
        self.e.counters.pop()
        self.e.variables.pop()
        return loop

    def exit(self):
        kind = self.random.choice([*self.exits, *self.exits, "return"])
        values = [self.e.of(self.result, 1)] if kind == "return" and self.result else []
        return Node(
            "if",
            children=[
                self.e.condition(),
                block([Node(kind, children=values)]),
                block([]),
            ],
        )

    def statement(self, budget):
        roll = self.random.random()
        if budget > 1 and roll < 0.25:
            arms = [
                self.nested(budget - 1),
                self.nested(self.random.choice([0, budget // 2])),
            ]
            return Node("if", children=[self.e.condition(), *arms])
        if budget > 1 and roll < 0.5 and len(self.e.counters) < 2:
            return self.loop(budget - 1)
        if budget > 1 and roll < 0.55:
            breaks = tuple(self.random.random() < 0.6 for _ in range(3))
            selector = binary("&", self.e.of(INT, 1), number(3))
            return Node(
                "switch",
                None,
                breaks,
                [selector, *(self.nested(1, ["break"]) for _ in breaks)],
            )
        roll = self.random.random()
        if roll < (0.2 if self.exits else 0.04):
            return self.exit()
        if roll < 0.4 or not self.writable():
            return self.declaration()
        if roll < 0.6 and self.e.arrays:
            name, type_, length = self.random.choice(self.e.arrays)
            return Node(
                "store",
                None,
                (name, length),
                [self.e.subscript(0, 1), self.e.of(type_, 1)],
            )
        outputs = [v for p in self.having("output") for v in p.variables()]
        return self.assignment(
            *self.random.choice(self.writable() + outputs * 3),
            depth=self.random.randint(1, 2),
        )

    def statements(self, budget):
        made = []
        while budget > 0:
            share = self.random.randint(1, budget)
            made.append(self.statement(share))
            budget -= share if made[-1].kind in ("if", "for", "do", "switch") else 1
        return made

    def nested(self, budget, exits=()):
        saved = self.e.variables[:], self.e.arrays[:], self.exits
        self.exits = sorted({*self.exits, *exits})
        made = block(self.statements(budget))
        self.e.variables, self.e.arrays, self.exits = saved
        return made

    def scatter(self, array):
        """No two positions meet."""
        subscripts = []
        for axis in self.random.sample([0, 1], 2):
            own = swizzle(Node("instance", Type("int", 4)), LANES[axis])
            shifted = binary("+", own, number(self.random.randint(-2, 2)))
            subscripts.append(
                self.random.choice(
                    [shifted, binary("-", number(20), own), binary("*", own, number(2))]
                )
            )
        member = self.random.randrange(len(array.members))
        value = self.e.of(array.members[member].value, 1)
        write = Node("scatter", None, (array, member), [*subscripts, value])
        return Node("if", children=[self.e.condition(), block([write]), block([])])


class Generator:
    def __init__(self, seed):
        self.seed = seed
        self.random = Random(seed)
        self.scalars = self.random.choices(
            SCALARS + ["float", "float", "int"], k=self.random.randint(1, 3)
        )
        self.rank = self.random.choice([1, 1, 2, 2, 2, 2, 3, 4])
        self.parameters = []
        self.sub_kernels = []

    def type(self, scalars=None):
        return Expressions(self.random, scalars or self.scalars).type()

    def add(self, role, rank=0, members=None):
        if not members:
            is_stream = role != "constant"
            count = 1 + (is_stream and self.random.random() < 0.12)
            scalars = STORAGE if is_stream and self.random.random() < 0.07 else None
            members = [self.type(scalars) for _ in range(count)]
        self.parameters.append(
            Parameter(f"p{len(self.parameters)}", role, members, rank)
        )

    def add_sub_kernel(self):
        roles = ["input"] * self.random.randint(1, 2) + [
            "output"
        ] * self.random.randint(0, 1)
        own = [Parameter(f"a{i}", role, [self.type()]) for i, role in enumerate(roles)]
        parameters = [p for p in self.parameters if p.role == "gather"] + own
        body = Body(self.random, self.scalars, parameters, 0, self.sub_kernels)
        body.result = self.type()
        statements = body.statements(self.random.randint(0, 3))
        statements.append(Node("return", children=[body.e.of(body.result, 2)]))
        name = f"f{self.seed}_{len(self.sub_kernels)}"
        self.sub_kernels.append(
            SubKernel(name, body.result, parameters, block(statements))
        )

    def body(self, rank):
        return Body(self.random, self.scalars, self.parameters, rank, self.sub_kernels)

    def case(self, statements, reduction=None):
        return Case(
            self.seed,
            self.rank,
            self.parameters,
            self.sub_kernels,
            block(statements),
            reduction,
        )

    def map(self):
        for _ in range(self.random.choice([1, 1, 2])):
            self.add("output")
        if self.rank <= 2 and self.random.random() < 0.15:
            self.add("scatter", 2)
        body = self.body(self.rank)
        body.e.positioned = [
            p.name for p in body.having("input") + body.having("output")
        ]
        statements = body.statements(self.random.randint(0, 7))
        statements += map(body.scatter, body.having("scatter"))
        statements += [
            body.assignment(*v) for p in body.having("output") for v in p.variables()
        ]
        return self.case(statements)

    def accumulating(self):
        type_ = self.type([s for s in self.scalars if s in SCALARS[5:]] or ["int"])
        operators = ["+", "+", "*", "min", "max"] + (
            [] if type_.scalar in FLOATS else ["&", "|", "^"]
        )
        operator = self.random.choice(operators)
        self.add("input")
        self.add("result", members=[type_])
        body = self.body(self.rank)
        statements = body.statements(self.random.randint(0, 2))
        value = body.e.of(type_, 2)
        is_conditional = self.random.random() < 0.3
        if type_.scalar in FLOATS and (is_conditional or statements):
            value = joined_with_identity(operator, value)
        update = Node(
            "accumulate", None, (self.parameters[-1].name, type_, operator), [value]
        )
        if is_conditional:
            update = Node(
                "if", children=[body.e.condition(), block([update]), block([])]
            )
        return self.case([*statements, update], operator)

    def general(self):
        """It is not associative, so it shows the order in which values are joined."""
        type_ = self.type([s for s in self.scalars if s != "bool"] or ["int"])
        self.parameters = []
        self.add("input", members=[type_])
        self.add("result", members=[type_])
        given, result = (Node("variable", type_, p.name) for p in self.parameters)
        body = self.body(0)
        body.e.variables.append((result.text, type_))
        third = binary("/", binary("-", result, given), number(3))
        value = binary("+", binary("-", third, result), body.e.any(type_.lanes, 1))
        return self.case(
            [Node("assign", None, (result.text, type_, "", ""), [value])], "general"
        )

    def generate(self):
        roll = self.random.random()
        if roll < 0.05:
            return self.general()
        for role, chance in [("constant", 0.4), ("input", 0.7), ("input", 0.3)]:
            if self.random.random() < chance:
                self.add(role)
        if self.random.random() < 0.4:
            self.add("count", members=[INT])
        for _ in range(self.random.choice([0, 1, 1, 2])):
            self.add("gather", self.random.choice([1, 2, self.rank, self.rank]))
        for _ in range(self.random.choice([0, 0, 0, 1, 2])):
            self.add_sub_kernel()
        return self.accumulating() if roll < 0.2 else self.map()


def generate(seed):
    return Generator(seed).generate()
