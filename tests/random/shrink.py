"""Makes a failing case smaller for as long as it fails."""

import copy

from tree import Node

CANDIDATES_AT_ONCE = 24


def size_of(node):
    return sum(1 for _ in node.walk())


def mentions(node, name):
    return any(name in str(each.text) for each in node.walk())


def smaller_than(parent, index):
    """Lists of nodes that may take the place of this child."""
    node = parent.children[index]
    if node.type:
        if parent.kind == "scatter" and index < 2:
            return  # Other subscripts might race.
        if parent.kind == "for":
            yield [Node("literal", node.type, "2")] if node.children else [node]
            return
        for inner in list(node.walk())[1:]:
            if inner.type == node.type:
                yield [inner]
        one = Node("literal", type(node.type)(node.type.scalar), "1")
        yield [one if node.type.lanes == 1 else Node("cast", node.type, None, [one])]
    elif parent.kind == "block":
        later = Node("block", children=parent.children[index + 1 :])
        declares = node.kind in ("declare", "array", "collective")
        is_needed = any(each.kind == "accumulate" for each in node.walk()) or (
            node.kind == "return" and node.children
        )
        if not is_needed and not (declares and mentions(later, node.text[0])):
            yield []
        if node.kind == "if":
            yield node.children[1].children


def candidates_of(case):
    """The most promising first."""
    nodes = [node for root in case.roots() for node in root.walk()]
    edits = []
    for place, parent in enumerate(nodes):
        for index, child in enumerate(parent.children):
            for replacement in smaller_than(parent, index):
                gain = size_of(child) - sum(map(size_of, replacement))
                if gain > 0:
                    edits.append((gain, place, index, replacement))
    for _, place, index, replacement in sorted(edits, key=lambda edit: -edit[0]):
        other = copy.deepcopy(case)
        parent = [node for root in other.roots() for node in root.walk()][place]
        parent.children[index : index + 1] = copy.deepcopy(replacement)
        yield other


def shrink(case, first_that_fails):
    """`first_that_fails` takes a list of cases, and gives one of them or None."""
    if case.reduction == "general":
        return case  # It is one statement, whose form makes it general.
    while True:
        candidates = list(candidates_of(case))
        starts = range(0, len(candidates), CANDIDATES_AT_ONCE)
        found = (
            first_that_fails(candidates[i : i + CANDIDATES_AT_ONCE]) for i in starts
        )
        smaller = next(filter(None, found), None)
        if not smaller:
            return case
        case = smaller
