"""Random expressions. They have no side effects."""

from tree import FLOAT, FLOATS, INT, INTEGERS, LANES, SCALARS, Node, Type, common

BITS = {"char": 8, "short": 16, "int": 32, "long": 64}
EDGES = {
    "float": "0.0f -0.0f 0.5f -2.5f 0.1f 1e-45f 1.1754944e-38f 3.4028235e38f "
    "16777216.0f 2147483648.0f -2147483904.0f 4294967296.0f INFINITY -INFINITY NAN",
    "double": "0.0 -0.0 0.5 0.1 4.9e-324 1.7976931348623157e308 9007199254740993.0 "
    "9223372036854775808.0 2147483647.5 -2147483648.5 INFINITY NAN",
}
NUMBER_FUNCTIONS = {"abs": 1, "sign": 1, "min": 2, "max": 2, "clamp": 3}
FLOAT_FUNCTIONS = {
    **dict.fromkeys("sqrt fabs floor ceil trunc round frac rsqrt saturate".split(), 1),
    **{"fmod": 2, "step": 2, "fma": 3, "lerp": 3, "smoothstep": 3},
}
OTHER_FUNCTIONS = {
    **dict.fromkeys("rint nearbyint logb".split(), 1),
    **dict.fromkeys("fdim nextafter remainder atan2 hypot pow".split(), 2),
    **dict.fromkeys("exp exp2 expm1 log log2 log10 log1p cbrt erf erfc".split(), 1),
    **dict.fromkeys("sin cos tan asin acos atan tgamma lgamma".split(), 1),
    **dict.fromkeys("sinh cosh tanh asinh acosh atanh".split(), 1),
}
BORDERS = ["wrap", "mirror"]
BIT_FUNCTIONS = {"popcount": 1, "clz": 1, "ctz": 1, "rotate": 2, "mul_hi": 2}
TRUTH_OPERATORS = ["<", "<=", ">", ">=", "==", "!=", "&&", "||"]


def number(value):
    return Node("literal", INT, str(value))


def fraction(value):
    return Node("literal", FLOAT, str(value))


def binary(operator, left, right):
    both = common(left.type, right.type)
    if operator in TRUTH_OPERATORS:
        both = Type("bool", both.lanes)
    elif operator in ("<<", ">>"):
        both = Type(common(left.type).scalar, both.lanes)
    return Node("binary", both, operator, [left, right])


def swizzle(vector, lanes):
    return Node("swizzle", Type(vector.type.scalar, len(lanes)), lanes, [vector])


def cast(type_, value):
    return value if value.type == type_ else Node("cast", type_, None, [value])


class Expressions:
    def __init__(self, random, scalars, is_regular=False):
        self.random = random
        self.scalars = scalars  # Few, so that not every value is converted.
        self.is_regular = is_regular  # Many gathers, and few that are wild.
        self.variables = []
        self.counters = []
        self.counts = []  # The constants that are small enough to bound a loop.
        self.arrays = []
        self.gathers = []
        self.sub_kernels = []
        self.positioned = []  # The streams that indexof may name.
        self.rank = 0  # Zero where there is no position.

    def type(self):
        lanes = self.random.choice([1, 1, 1, 1, 2, 3, 4])
        return Type(self.random.choice(self.scalars), lanes)

    def literal(self, scalar):
        pick = self.random.choice
        if scalar in FLOATS:
            plain = str(self.random.randint(-40, 40) / pick([1, 4, 8]))
            is_edge = self.random.random() < 0.25
            text = pick(EDGES[scalar].split()) if is_edge else plain
        else:
            bits = BITS.get(scalar.removeprefix("u"), 1)
            edge = (1 << pick([bits - 1, bits, self.random.randrange(bits)])) - pick(
                [0, 1]
            )
            small = self.random.randint(-9, 33)
            text = hex(pick([small, small, edge]) % (1 << bits)) + "UL"
        return Node("literal", Type(scalar), text)

    def with_lanes(self, value, lanes):
        if value.type.lanes == lanes and self.random.random() < 0.7:
            return value
        if self.random.random() < 0.1:
            return cast(Type(value.type.scalar, lanes), value)
        chosen = self.random.choices(LANES[: value.type.lanes], k=lanes)
        return swizzle(value, "".join(chosen))

    def coordinate(self, axis):
        if self.positioned and self.random.random() < 0.2:
            stream = self.random.choice(self.positioned)
            return swizzle(Node("indexof", Type("float", 4), stream), LANES[axis])
        return swizzle(Node("instance", Type("int", 4)), LANES[axis])

    def walkers(self):
        """The variables that start as subscripts, and move in steps."""
        return [each for each in self.variables if each[0].startswith("w")]

    def step(self):
        pick = self.random.choice
        whole = number(self.random.randint(-2, 3))
        part = fraction(pick([-0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1.0, 1.5, 0.7]))
        return pick([whole] * 5 + [part] + [pick(self.counts or [whole])])

    def affine(self, axis):
        """A sum of multiples of the position, counters and walkers."""
        pick, roll = self.random.choice, self.random.random
        terms = [self.coordinate(axis % self.rank)]
        if self.walkers() and roll() < 0.4:
            name, type_ = pick(self.walkers())
            terms = [Node("variable", type_, name)]
        if self.counters:
            counter = pick(self.counters)
            terms = pick([terms, [counter], [*terms, counter]])
        if roll() < 0.2:
            factor = pick([number(pick([-1, 2, 3, 4])), *self.counts])
            scaled = [binary("*", terms[0], factor)] * 3
            scaled += [binary("<<", cast(INT, terms[0]), number(pick([1, 2])))]
            terms[0] = pick([*scaled, Node("unary", terms[0].type, "-", [terms[0]])])
        if roll() < 0.1:
            terms.append(self.coordinate(pick([0, 1])))
        terms += [self.step() for _ in range(pick([0, 1, 1, 1, 2]))]
        total = terms[0]
        for term in terms[1:]:
            total = binary(pick("++-"), total, term)
            if total.type == FLOAT and roll() < 0.25:
                total = pick([cast(INT, total), Node("call", FLOAT, "floor", [total])])
        return total

    def subscript(self, axis, depth):
        if self.rank and self.random.random() > (0.02 if self.is_regular else 0.25):
            index = self.affine(axis)
            if index.type != INT or self.random.random() > 0.15:
                return index
            length = self.random.choice(
                [number(self.random.randint(0, 70)), *self.counts]
            )
            border = self.random.choice(BORDERS)
            return Node("call", INT, border, [index, cast(INT, length)])
        wild = self.any(1, self.random.choice([-1, -1, depth - 1]))
        narrow = binary("%", wild, number(self.random.randint(5, 60)))
        return self.random.choice([wild, narrow, narrow])

    def gather(self, depth):
        array = self.random.choice(self.gathers)
        turn = self.random.random() < 0.2
        subscripts = [self.subscript(axis + turn, depth) for axis in range(array.rank)]
        if array.rank > 1 and self.random.random() < 0.3:
            vector = Type(common(*(s.type for s in subscripts)).scalar, array.rank)
            lanes = [cast(Type(vector.scalar), each) for each in subscripts]
            subscripts = [Node("construct", vector, None, lanes)]
        member = self.random.randrange(len(array.members))
        return Node("gather", array.members[member].value, (array, member), subscripts)

    def leaf(self, depth):
        roll = self.random.random()
        if roll < (0.6 if self.is_regular else 0.2) and self.gathers and depth >= 0:
            return self.gather(depth)
        if roll < 0.3 and self.arrays and depth >= 0:
            name, type_, length = self.random.choice(self.arrays)
            return Node("element", type_, (name, length), [self.subscript(0, depth)])
        if roll > 0.93 and self.rank:
            return self.coordinate(self.random.randrange(4))
        if roll > 0.8 or not self.variables:
            return self.literal(self.random.choice(self.scalars))
        name, type_ = self.random.choice(self.variables + self.variables[-2:])
        return Node("variable", type_, name)

    def of(self, type_, depth):
        return cast(type_, self.any(type_.lanes, depth))

    def integer(self, lanes, depth):
        value = self.any(lanes, depth)
        if value.type.scalar in INTEGERS:
            return value
        return cast(Type(self.random.choice(INTEGERS[1:]), lanes), value)

    def floating(self, lanes, depth):
        value = self.any(lanes, depth)
        return (
            value if value.type.scalar in FLOATS else cast(Type("float", lanes), value)
        )

    def condition(self, lanes=1, depth=1):
        operator = self.random.choice(TRUTH_OPERATORS[:4] * 2 + TRUTH_OPERATORS)
        return binary(operator, self.any(lanes, depth), self.any(1, depth - 1))

    def call_on_integers(self, lanes, depth):
        name = self.random.choice([*BIT_FUNCTIONS, *BORDERS])
        keeps_type = name in ("rotate", "mul_hi")
        type_ = Type(self.random.choice(INTEGERS[1:]) if keeps_type else "int", lanes)
        count = BIT_FUNCTIONS.get(name, 2)
        arguments = [self.of(type_, depth - index) for index in range(count)]
        return Node("call", type_, name, arguments)

    def call(self, lanes, depth):
        roll = self.random.random()
        if roll < 0.15:
            return self.call_on_integers(lanes, depth)
        usual = [*NUMBER_FUNCTIONS] * 2 + [*FLOAT_FUNCTIONS]
        name = self.random.choice([*OTHER_FUNCTIONS] if roll < 0.35 else usual)
        make = self.any if name in NUMBER_FUNCTIONS else self.floating
        count = (NUMBER_FUNCTIONS | FLOAT_FUNCTIONS | OTHER_FUNCTIONS)[name]
        arguments = [make(lanes, depth - index) for index in range(count)]
        return Node("call", common(*(a.type for a in arguments)), name, arguments)

    def across_lanes(self, depth):
        lanes = self.random.randint(2, 4)
        name = self.random.choice(["any", "all", "dot", "length", "lane"])
        if name in ("any", "all"):
            return Node("across", Type("bool"), name, [self.condition(lanes, depth)])
        if name == "lane":
            vector = self.any(lanes, depth)
            index = binary("%", self.integer(1, 0), number(5))
            return Node("lane", Type(vector.type.scalar), None, [vector, index])
        first = (self.any if name == "dot" else self.floating)(lanes, depth)
        arguments = [first, self.any(lanes, 0)] if name == "dot" else [first]
        return Node(
            "across", Type(common(*(a.type for a in arguments)).scalar), name, arguments
        )

    def invoke(self, callee, depth, outputs=()):
        inputs = [p for p in callee.parameters if p.role == "input"]
        arguments = [self.any(p.members[0].lanes, depth) for p in inputs]
        return Node("invoke", callee.result, (callee.name, tuple(outputs)), arguments)

    def operation(self, lanes, depth):
        pick = self.random.choice
        kind = pick(
            ["arithmetic"] * 7
            + ["bits", "call"] * 3
            + ["select", "cast"] * 2
            + ["unary", "truth", "across", "construct", "invoke"]
            + ["arithmetic"] * (20 if self.is_regular else 0)
        )
        pure = [s for s in self.sub_kernels if s.parameters[-1].role != "output"]
        if kind == "invoke" and pure:
            return self.invoke(pick(pure), depth)
        if kind == "bits":
            sides = [self.integer(lanes, depth), self.integer(pick([1, lanes]), depth)]
            return binary(pick(["&", "|", "^", "<<", ">>"]), *sides)
        if kind == "call":
            return self.call(lanes, depth)
        if kind == "select":
            arms = [self.any(lanes, depth), self.any(lanes, depth - 1)]
            condition = self.condition(pick([1, lanes]), 0)
            return Node(
                "select", common(*(a.type for a in arms)), None, [condition, *arms]
            )
        if kind == "cast":
            return self.of(Type(pick(SCALARS), lanes), depth)
        if kind == "unary":
            operator = pick("-~!")
            operand = (self.integer if operator == "~" else self.any)(lanes, depth)
            result = Type("bool", lanes) if operator == "!" else common(operand.type)
            return Node("unary", result, operator, [operand])
        if kind == "truth":
            return self.condition(lanes, depth)
        if kind == "across":
            return self.across_lanes(depth)
        if kind == "construct" and lanes > 1:
            first = self.random.randint(1, lanes - 1)
            parts = [self.any(first, depth), self.any(lanes - first, depth)]
            return Node("construct", Type(pick(self.scalars), lanes), None, parts)
        sides = [self.any(lanes, depth), self.any(pick([1, lanes]), depth)]
        self.random.shuffle(sides)
        return binary(pick("+++---***/%"), *sides)

    def any(self, lanes, depth):
        """Of any scalar type."""
        if depth <= 0 or self.random.random() < 0.15:
            return self.with_lanes(self.leaf(depth), lanes)
        return self.with_lanes(self.operation(lanes, depth - 1), lanes)
