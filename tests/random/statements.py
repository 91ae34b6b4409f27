"""Random statements."""

import itertools

from expressions import Expressions, binary, number, swizzle
from tree import (
    FLOAT,
    FLOATS,
    GROUP_JOINS,
    INT,
    INTEGERS,
    LANES,
    MOST_COLLECTIVES,
    WIDE_INTEGERS,
    Counting,
    Node,
    Type,
)


def block(statements):
    return Node("block", children=list(statements))


class Body:
    """Writes the statements of one kernel or sub-kernel."""

    def __init__(self, kernel, parameters, rank):
        self.random = kernel.random
        self.e = Expressions(kernel.random, kernel.scalars, kernel.is_regular)
        self.e.rank = rank
        self.e.sub_kernels = list(kernel.sub_kernels)
        self.parameters = parameters
        for parameter in parameters:
            if parameter.role == "gather":
                self.e.gathers.append(parameter)
            elif parameter.role not in ("scatter", "atomic", "packed", "result"):
                self.e.variables += parameter.variables()
        self.e.counts = [Node("variable", INT, p.name) for p in self.having("count")]
        self.numbers = itertools.count()
        self.exits = []  # What may end the present block early.
        self.result = None
        self.group_size = 0
        self.collectives = 0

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

    def outputs(self):
        return [v for p in self.having("output") for v in p.variables()]

    def writable(self):
        fixed = [each.text for each in self.e.counters + self.e.counts]
        fixed += [name for name, _ in self.e.walkers()]
        return [each for each in self.e.variables if each[0] not in fixed]

    def declaration(self):
        name, type_ = f"v{next(self.numbers)}", self.e.type()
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

    def walk(self):
        """Declares a walker, or moves one."""
        if self.e.walkers() and self.random.random() < 0.7:
            target = (
                *self.random.choice(self.e.walkers()),
                "",
                self.random.choice("+-"),
            )
            return Node("assign", None, target, [self.e.step()])
        start = self.e.affine(self.random.randrange(2))
        self.e.variables.append((f"w{next(self.numbers)}", start.type))
        return Node("declare", None, self.e.variables[-1], [start])

    def counting(self, name):
        pick = self.random.choice
        type_ = pick([INT, INT, INT, FLOAT])
        step = pick([1, 1, 1, 2, 3] + ([0.5, 1.25] if type_ == FLOAT else []))
        comparison = pick(["<", "<", "<", "<=", ">", ">="])
        return Counting(name, type_, pick([0, 0, 0, 1, -1, -2]), comparison, step)

    def loop(self, budget):
        counting = self.counting(f"v{next(self.numbers)}")
        is_counted = self.e.is_regular or self.random.random() < 0.75
        type_ = counting.type if is_counted else INT
        bounds = [number(self.random.randint(1, 9)), *self.e.counts * 3]
        if not self.e.is_regular:
            bounds.append(binary("&", self.e.of(INT, 1), number(7)))
        self.e.counters.append(Node("variable", type_, counting.name))
        self.e.variables.append((counting.name, type_))
        body = self.nested(budget, [] if self.e.is_regular else ["break", "continue"])
        if self.e.is_regular and self.outputs():
            body.children.append(
                self.assignment(*self.random.choice(self.outputs()), 1)
            )
        if is_counted:
            loop = Node("for", None, counting, [self.random.choice(bounds), body])
        else:
            loop = Node("do", None, counting.name, [self.e.condition(), body])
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

    def collective(self):
        """Declares a variable whose value comes from the members of the group."""
        kind = self.random.choice(["total", "prefix", "shuffle", "shared"])
        moves = kind in ("shuffle", "shared")
        # The corpus checks the order in which floats are joined.
        scalar = self.random.choice(WIDE_INTEGERS + (FLOATS if moves else []))
        name, type_ = (
            f"v{next(self.numbers)}",
            Type(scalar, self.random.choice([1, 1, 2])),
        )
        operator = self.random.choice(list(GROUP_JOINS))
        member = binary("%", self.e.of(INT, 1), number(self.group_size + 2))
        operands = [self.e.of(type_, 1), *([member] if moves else [])]
        self.collectives += 1
        self.e.variables.append((name, type_))
        return Node(
            "collective",
            None,
            (name, type_, kind, operator, self.collectives - 1),
            operands,
        )

    def cooperation(self):
        """One statement for each way in which this kernel's positions work together."""
        made = [
            Node(
                "atomic", None, p, [self.e.subscript(0, 1), self.e.of(p.members[0], 1)]
            )
            for p in self.having("atomic")
        ]
        made += [
            Node("push", None, p, [self.e.of(p.members[0], 1)])
            for p in self.having("packed")
        ]
        if (
            self.group_size
            and not self.e.counters
            and self.collectives < MOST_COLLECTIVES
        ):
            made.append(self.collective())
            target = (*self.random.choice(self.outputs()), "", "+")
            value = swizzle(
                Node("variable", *self.e.variables[-1][::-1]), "x" * target[1].lanes
            )
            made.append(Node("assign", None, target, [value]))
        return made

    def statement(self, budget):
        roll = self.random.random()
        if budget > 1 and roll < (0.05 if self.e.is_regular else 0.25):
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
        if self.e.rank and self.random.random() < (0.3 if self.e.is_regular else 0.05):
            return self.walk()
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
        return self.assignment(
            *self.random.choice(self.writable() + self.outputs() * 3),
            depth=self.random.randint(1, 2),
        )

    def statements(self, budget):
        made = []
        while budget > 0:
            share = self.random.randint(1, budget)
            cooperates = (
                self.group_size or self.having("atomic") or self.having("packed")
            )
            if cooperates and self.random.random() < 0.3:
                made += self.cooperation()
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
