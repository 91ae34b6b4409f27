"""Writes a case in Brook."""

from tree import ATOMICS, GROUP_JOINS

SUFFIXES = {"input": "<>", "output": "<>", "packed": "<>", "result": "<>"}
MARKS = {"output": "out ", "scatter": "out ", "atomic": "out ", "result": "reduce "}


def mark_of(parameter):
    if parameter.role == "packed":
        return f"vout[{parameter.setting}] "
    return MARKS.get(parameter.role, "")


def indented(lines):
    return ["    " + line for line in lines]


class BrookText:
    def __init__(self, case):
        self.case = case

    def element(self, array, member, subscripts):
        text = array.name + "".join(f"[{each}]" for each in reversed(subscripts))
        return f"{text}.m{member}" if len(array.members) > 1 else text

    def expression(self, node):
        x = [self.expression(child) for child in node.children]
        match node.kind:
            case "literal":
                return f"(({node.type}){node.text})"
            case "variable":
                return node.text
            case "instance":
                return "instance()"
            case "indexof":
                return f"indexof({node.text})"
            case "swizzle":
                return f"{x[0]}.{node.text}"
            case "cast":
                return f"(({node.type}){x[0]})"
            case "construct":
                return f"{node.type}({', '.join(x)})"
            case "unary":
                return f"({node.text}{x[0]})"
            case "binary":
                return f"({x[0]} {node.text} {x[1]})"
            case "select":
                return f"({x[0]} ? {x[1]} : {x[2]})"
            case "call" | "across":
                return f"{node.text}({', '.join(x)})"
            case "lane":
                return f"{x[0]}[{x[1]}]"
            case "element":
                return f"{node.text[0]}[{x[0]}]"
            case "gather":
                return self.element(*node.text, x)
        name, outputs = node.text
        arrays = [p.name for p in self.case.parameters if p.role == "gather"]
        return f"{name}({', '.join([*arrays, *x, *outputs])})"

    def collective(self, node, x):
        name, type_, kind, operator, _ = node.text
        if kind != "shared":
            function = "Shuffle" if kind == "shuffle" else GROUP_JOINS[operator]
            prefix = "Prefix" if kind == "prefix" else ""
            return [f"{type_} {name} = group{prefix}{function}({', '.join(x)});"]
        width, height = self.case.group
        return [
            f"shared {type_} {name}all[{width * height}];",
            f"{name}all[instanceInGroup().y * {width} + instanceInGroup().x] = {x[0]};",
            "syncGroup();",
            f"{type_} {name} = {name}all[{x[1]}];",
        ]

    def statement(self, node):
        x = [self.expression(child) for child in node.children if child.type]
        blocks = [self.statement(child) for child in node.children if not child.type]
        match node.kind:
            case "block":
                return indented(line for lines in blocks for line in lines)
            case "declare":
                return [f"{node.text[1]} {node.text[0]} = {x[0]};"]
            case "array":
                return [f"{node.text[1]} {node.text[0]}[{node.text[2]}];"]
            case "assign":
                name, _, lanes, operator = node.text
                return [f"{name}{'.' + lanes if lanes else ''} {operator}= {x[0]};"]
            case "accumulate":
                name, _, operator = node.text
                if operator in ("min", "max"):
                    return [f"{name} = {operator}({name}, {x[0]});"]
                return [f"{name} {operator}= {x[0]};"]
            case "store":
                return [f"{node.text[0]}[{x[0]}] = {x[1]};"]
            case "scatter":
                return [f"{self.element(*node.text, x[:2])} = {x[2]};"]
            case "atomic":
                array = node.text
                return [
                    f"atomic{ATOMICS[array.setting]}({array.name}[{x[0]}], {x[1]});"
                ]
            case "push":
                return [f"{node.text.name} = {x[0]};", f"push({node.text.name});"]
            case "collective":
                return self.collective(node, x)
            case "if":
                otherwise = ["} else {", *blocks[1]] if blocks[1] else []
                return [f"if ({x[0]}) {{", *blocks[0], *otherwise, "}"]
            case "for":
                loop, i = node.text, node.text.name
                first, end = loop.ends(x[0])
                start = f"{loop.type} {i} = {first}, {i}end = {end}"
                head = f"for ({start}; {i} {loop.comparison} {i}end; {i} {loop.advance}) {{"
                return [head, *blocks[0], "}"]
            case "do":
                i = node.text
                tail = f"}} while (++{i} < 5 && {x[0]});"
                return [f"int {i} = 0;", "do {", *blocks[0], tail]
            case "switch":
                lines = [f"switch ({x[0]}) {{"]
                for label, body, breaks in zip(
                    ["case 2", "default", "case 0"], blocks, node.text
                ):
                    lines += [f"{label}: {{", *body, "} break;" if breaks else "}"]
                return [*lines, "}"]
        return [" ".join([node.kind, *x]) + ";"]

    def type_of(self, parameter):
        if len(parameter.members) == 1:
            return str(parameter.members[0])
        return f"S{self.case.seed}{parameter.name}"

    def function(self, head, parameters, body, suffixes):
        declared = [
            f"{mark_of(p)}{self.type_of(p)} {p.name}{suffixes.get(p.role, '[]' * p.rank)}"
            for p in parameters
        ]
        return [f"{head}({', '.join(declared)}) {{", *self.statement(body), "}"]

    def kernels(self):
        case, lines = self.case, []
        for parameter in case.parameters:
            if len(parameter.members) > 1:
                members = "".join(
                    f"{m} m{i}; " for i, m in enumerate(parameter.members)
                )
                lines.append(
                    f"typedef struct {{ {members}}} {self.type_of(parameter)};"
                )
        for each in case.sub_kernels:
            lines += self.function(
                f"kernel {each.result} {each.name}", each.parameters, each.body, {}
            )
        head = f"{'reduce' if case.reduction else 'kernel'} void k{case.seed}"
        if case.group[0]:
            head = f"Attribute[GroupSize{case.group}] {head}"
        return (
            "\n".join(lines + self.function(head, case.parameters, case.body, SUFFIXES))
            + "\n"
        )

    def launch(self):
        seed = self.case.seed
        arguments = [
            f"*({p.members[0]}*)a.constants[{index}]"
            if p.role in ("constant", "count")
            else f"a.streams[{index}]"
            for index, p in enumerate(self.case.parameters)
        ]
        call = f"a.narrow(k{seed}); k{seed}({', '.join(arguments)});"
        return f"void launch{seed}(Arguments& a) {{ {call} }}\n"


def brook_file(cases):
    return "".join(BrookText(case).kernels() for case in cases)


def launches_file(cases):
    launches = "".join(BrookText(case).launch() for case in cases)
    return '#include "arguments.h"\n#include "kernels.h"\n' + launches
