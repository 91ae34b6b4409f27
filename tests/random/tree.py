"""The syntax of random kernels."""

from dataclasses import dataclass, field

# In the order of C's usual conversions.
INTEGERS = ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
FLOATS = ["float", "double"]
SCALARS = INTEGERS + FLOATS
HALVES = ["half", "bfloat16"]
STORAGE = [*HALVES, "fixed", "shortfixed"]
LANES = "xyzw"
WIDE_INTEGERS = INTEGERS[5:]
# The ends of the names of atomic functions and of those of groups, by operator.
ATOMICS = {"+": "Add", "min": "Min", "max": "Max", "&": "And", "|": "Or", "^": "Xor"}
GROUP_JOINS = {"+": "Sum", "*": "Product", "min": "Min", "max": "Max"}
MOST_COLLECTIVES = 4  # In one kernel. The harness has the same number.


@dataclass(frozen=True)
class Type:
    scalar: str
    lanes: int = 1

    def __str__(self):
        return self.scalar + (str(self.lanes) if self.lanes > 1 else "")

    @property
    def value(self):
        """What it computes in."""
        return Type("float", self.lanes) if self.scalar in STORAGE else self


INT = Type("int")
FLOAT = Type("float")


def common(*types):
    scalar = max(["int", *(each.scalar for each in types)], key=SCALARS.index)
    return Type(scalar, max(each.lanes for each in types))


@dataclass
class Node:
    """An expression if it has a type, and otherwise a statement."""

    kind: str
    type: Type = None
    text: object = None
    children: list = field(default_factory=list)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Counting:
    """A loop between `fixed` and a bound, which runs down if its comparison is > or >=."""

    name: str
    type: Type
    fixed: int
    comparison: str
    step: float

    def ends(self, bound):
        return (self.fixed, bound) if "<" in self.comparison else (bound, self.fixed)

    @property
    def advance(self):
        return f"{'+' if '<' in self.comparison else '-'}= {self.step}"


@dataclass
class Parameter:
    name: str
    # constant, count, input, output, gather, scatter, atomic, packed or result
    role: str
    members: list  # Types. With several, it is a struct.
    rank: int = 0
    # The operator of an atomic array, or the most pushes to a packed stream.
    setting: object = None

    def variables(self):
        if len(self.members) == 1:
            return [(self.name, self.members[0].value)]
        return [(f"{self.name}.m{i}", m.value) for i, m in enumerate(self.members)]


@dataclass
class SubKernel:
    name: str
    result: Type
    parameters: list
    body: Node


@dataclass
class Case:
    seed: int
    rank: int
    parameters: list
    sub_kernels: list
    body: Node
    reduction: str = None  # An operator, or "general".
    group: tuple = (0, 0)  # GroupSize's x and y.

    def roots(self):
        return [*(each.body for each in self.sub_kernels), self.body]
