"""A kernel's parameters as those of a Python function."""

from __future__ import annotations

import enum
import keyword
import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import inspect

# In the order of the extension's Signature::Option.
OPTIONS = ("shape", "domain", "axis", "keepdims")


class Kind(enum.IntEnum):
    """As brook_parameter_kind."""

    CONSTANT = 0
    INPUT = 1
    ITERATOR = 2
    OUTPUT = 3
    GATHER = 4
    SCATTER = 5
    PACKED = 6
    RESULT = 7

    @property
    def can_be_made(self) -> bool:
        return self in (Kind.OUTPUT, Kind.PACKED, Kind.RESULT)


DECLARATIONS = {
    Kind.CONSTANT: "{}",
    Kind.INPUT: "{}<>",
    Kind.ITERATOR: "iter {}<>",
    Kind.OUTPUT: "out {}<>",
    Kind.GATHER: "{}",
    Kind.SCATTER: "out {}",
    Kind.PACKED: "vout {}<>",
    Kind.RESULT: "reduce {}<>",
}


class Parameter(NamedTuple):
    name: str
    kind: Kind
    rank: int
    type: str

    @property
    def python_name(self) -> str:
        return self.name + "_" * keyword.iskeyword(self.name)

    def declared(self, name: str) -> str:
        text = DECLARATIONS[self.kind].format(f"{self.type} {name}".strip())
        return text + "[]" * self.rank


class Signature:
    """Outputs are passed by name, unless they follow all other parameters.

    So arguments that are given in the kernel's own order never land elsewhere.
    """

    def __init__(self, name: str, parameters: list[Parameter]) -> None:
        self.name = name
        self.parameters = parameters
        places = range(len(parameters))
        self.required = [at for at in places if not parameters[at].kind.can_be_made]
        self.optional = [
            at for at in places if parameters[at].kind in (Kind.OUTPUT, Kind.RESULT)
        ]
        in_order = self.required + self.optional
        is_own_order = in_order == list(range(len(in_order)))
        self.positional = in_order if is_own_order else self.required

        self.keywords = {parameters[at].name: at for at in in_order}
        self.keywords |= {parameters[at].python_name: at for at in in_order}
        self.options = []
        for option in self._options():
            spelled = option
            while spelled in self.keywords:
                spelled += "_"
            self.keywords[spelled] = len(parameters) + OPTIONS.index(option)
            self.options.append(spelled)

    def _options(self) -> list[str]:
        kinds = {each.kind for each in self.parameters}
        is_map = bool(kinds & {Kind.OUTPUT, Kind.SCATTER})
        return (
            ["shape"] * is_map
            + ["domain"] * (Kind.OUTPUT in kinds)
            + ["axis", "keepdims"] * (Kind.RESULT in kinds)
        )

    def inspected(self) -> inspect.Signature:
        from inspect import Parameter as Python
        from inspect import Signature as PythonSignature

        shown = [
            Python(
                self.parameters[at].python_name,
                Python.POSITIONAL_OR_KEYWORD
                if at in self.positional
                else Python.KEYWORD_ONLY,
                default=Python.empty if at in self.required else None,
                annotation=self.parameters[at].declared(""),
            )
            for at in self.required + self.optional
        ]
        shown += [
            Python(each, Python.KEYWORD_ONLY, default=None) for each in self.options
        ]
        return PythonSignature(shown)

    def docstring(self, source: bytes) -> str:
        """The comment that stands right above the kernel, and then its declaration."""
        listed = ", ".join(each.declared(each.name) for each in self.parameters)
        comment = _comment_above(self.name, source.decode("utf-8-sig", "replace"))
        return f"{comment}\n\n{self.name}({listed})".lstrip()


def _comment_above(name: str, source: str) -> str:
    bare = re.escape(name.partition("<")[0].rpartition("::")[2])
    starts = list(re.finditer(rf"\b(?:kernel|reduce)\s+void\s+{bare}\s*\(", source))
    if len(starts) != 1:
        return ""  # Another namespace has a kernel of that name, or a macro makes it.
    *lines, _ = source[: starts[0].start()].replace("\r\n", "\n").split("\n")
    while lines and re.fullmatch(r"\s*(template\s*<.*>|Attribute\[.*\])\s*", lines[-1]):
        lines.pop()
    if lines and lines[-1].rstrip().endswith("*/"):
        before, _, comment = "\n".join(lines).rstrip()[:-2].rpartition("/*")
        if before.rpartition("\n")[2].strip():
            return ""  # It follows other code.
        return re.sub(r"(?m)^\s*\** ?", "", comment).strip()
    comment_lines: list[str] = []
    while lines and lines[-1].lstrip().startswith("//"):
        comment_lines.insert(0, lines.pop().strip().lstrip("/").removeprefix(" "))
    return "\n".join(comment_lines)
