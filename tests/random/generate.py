"""Random kernels. A seed always gives the same one."""

from dataclasses import replace
from random import Random

from expressions import Expressions, binary, number
from statements import Body, block
from tree import (
    ATOMICS,
    FLOATS,
    INT,
    SCALARS,
    STORAGE,
    WIDE_INTEGERS,
    Case,
    Node,
    Parameter,
    SubKernel,
    Type,
)


def joined_with_identity(operator, value):
    """An update that may be skipped starts from the identity, which absorbs -0 or a NaN."""
    text = {"+": "0", "*": "1", "min": "INFINITY", "max": "-INFINITY"}[operator]
    identity = Node("literal", Type(value.type.scalar), text)
    if operator in "+*":
        return binary(operator, value, identity)
    return Node("call", value.type, operator, [value, identity])


class Generator:
    def __init__(self, seed):
        self.seed = seed
        self.random = Random(seed)
        self.scalars = self.random.choices(
            SCALARS + ["float", "float", "int"], k=self.random.randint(1, 3)
        )
        self.rank = self.random.choice([1, 1, 2, 2, 2, 2, 3, 4])
        # It is like a stencil or a product of matrices, and so may run in tiles.
        self.is_regular = self.rank <= 2 and self.random.random() < 0.35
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
        body = Body(self, parameters, 0)
        body.result = self.type()
        statements = body.statements(self.random.randint(0, 3))
        statements.append(Node("return", children=[body.e.of(body.result, 2)]))
        name = f"f{self.seed}_{len(self.sub_kernels)}"
        self.sub_kernels.append(
            SubKernel(name, body.result, parameters, block(statements))
        )

    def body(self, rank):
        return Body(self, self.parameters, rank)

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
        if self.rank <= 2 and not self.is_regular and self.random.random() < 0.2:
            self.add("scatter", 2)
        body = self.body(self.rank)
        body.e.positioned = [
            p.name for p in body.having("input") + body.having("output")
        ]
        statements = body.statements(
            self.random.randint(0, 2 if self.is_regular else 7)
        )
        if self.is_regular and self.random.random() < 0.6:
            statements.append(body.loop(self.random.randint(0, 2)))
        statements += map(body.scatter, body.having("scatter"))
        statements += [body.assignment(*each) for each in body.outputs()]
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
        """It shows the order in which values are joined: floats round, and an odd integer starts
        the sum afresh."""
        type_ = self.type([s for s in self.scalars if s != "bool"] or ["int"])
        self.parameters = []
        self.add("input", members=[type_])
        self.add("result", members=[type_])
        given, result = (Node("variable", type_, p.name) for p in self.parameters)
        total = binary("+", result, given)
        if type_.scalar in FLOATS:
            value = binary("+", total, number(self.random.randint(1, 3)))
        else:
            is_odd = binary("&", given, number(1))
            value = Node("select", total.type, None, [is_odd, given, total])
        return self.case(
            [Node("assign", None, (result.text, type_, "", ""), [value])], "general"
        )

    def cooperating(self):
        """A map with groups, and with atomics or pushes."""
        self.add("output")
        roll = self.random.random()
        if roll < 0.3:
            self.add("packed", members=[self.type()])
            self.parameters[-1].setting = self.random.choice(["", 1, 3])
        elif roll < 0.7:
            self.add("atomic", 1, [Type(self.random.choice(WIDE_INTEGERS))])
            self.parameters[-1].setting = self.random.choice(list(ATOMICS))
        group = (0, 0)
        if roll > 0.55:
            boxes = [(8, 4), (5, 3)] if self.rank == 2 else []
            group = self.random.choice(
                [(1, 1), (7, 1), (32, 1), (64, 1), (100, 1), *boxes]
            )
        body = self.body(self.rank)
        body.group_size = group[0] * group[1]
        statements = body.statements(self.random.randint(2, 7))
        statements += body.cooperation()
        statements += [body.assignment(*each) for each in body.outputs()]
        return replace(self.case(statements), group=group)

    def generate(self):
        roll = self.random.random()
        if roll < 0.05:
            return self.general()
        for role, chance in [("constant", 0.4), ("input", 0.7), ("input", 0.3)]:
            if self.random.random() < chance:
                self.add(role)
        if self.random.random() < (0.8 if self.is_regular else 0.4):
            self.add("count", members=[INT])
        for _ in range(self.random.choice([1, 2] if self.is_regular else [0, 1, 1, 2])):
            self.add("gather", self.random.choice([1, 2, self.rank, self.rank]))
        for _ in range(0 if self.is_regular else self.random.choice([0, 0, 1, 2])):
            self.add_sub_kernel()
        if roll > 0.8:
            return self.cooperating()
        return self.accumulating() if roll < 0.2 else self.map()


def generate(seed):
    return Generator(seed).generate()
