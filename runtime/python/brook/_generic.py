from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from ._brook import Type
from ._kernel import Kernel
from ._libraries import library_of
from ._signature import Kind, Parameter, Signature
from ._stream import Stream
from ._types import type_from

if TYPE_CHECKING:
    import inspect

    from ._module import Module

TYPES_OF_NUMBERS = {bool: "bool", int: "long", float: "double", complex: "complex128"}


def _spelling_of(argument: Any) -> str:
    """As a template's argument."""
    if isinstance(argument, str):
        try:
            argument = type_from(argument)
        except ValueError:
            return str(argument)  # A type of the source's own.
    if hasattr(type(argument), "__index__"):
        return str(operator.index(argument))
    found: Type = type_from(argument)
    if found.is_complex:  # A float2 would multiply by components.
        return f"brook::Complex<{'float' if found.size == 8 else 'double'}>"
    return found.name


class Generic:
    """A generic kernel. It is compiled for the types of each call.

    `kernel["float4"]` and `kernel["int", 3]` name its first template arguments.
    """

    def __init__(
        self,
        listing: dict[str, Any],
        module: Module,
        source: bytes,
        named: tuple[str, ...] = (),
    ) -> None:
        self._listing = listing
        self._module = module
        self._source = source
        self._named = named
        parameters = [
            Parameter(
                each["name"],
                Kind(each["kind"]),
                each["rank"],
                each["type"] if isinstance(each["type"], str) else f"T{each['type']}",
            )
            for each in listing["parameters"]
        ]
        self._signature = Signature(listing["name"], parameters)
        self.__name__ = self.__qualname__ = listing["name"]
        self.__doc__ = self._signature.docstring(source)
        # The parameters that can settle a type, each with its place in a call. A constant
        # can be converted, so it has its say last.
        positional = self._signature.positional
        self._deciders = [
            (each["type"], positional.index(at) if at in positional else None, own)
            for is_constant in (False, True)
            for at, (each, own) in enumerate(zip(listing["parameters"], parameters))
            if isinstance(each["type"], int)
            and (own.kind == Kind.CONSTANT) == is_constant
        ]
        self._instances: dict[tuple[Any, ...], Kernel] = {}
        self._narrowed: dict[tuple[str, ...], Generic] = {}

    def __getitem__(self, arguments: Any) -> Kernel | Generic:
        given = arguments if isinstance(arguments, tuple) else (arguments,)
        named = self._named + tuple(map(_spelling_of, given))
        count = len(self._listing["arguments"])
        if len(named) > count:
            raise TypeError(f"{self.__name__} takes {count} template arguments")
        if len(named) == count:
            return self._module._instance(self.__name__, named)
        if named not in self._narrowed:
            narrowed = Generic(self._listing, self._module, self._source, named)
            self._narrowed[named] = narrowed
        return self._narrowed[named]

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._instance_for(*arguments, **keywords)(*arguments, **keywords)

    def _instance_for(self, /, *arguments: Any, **keywords: Any) -> Kernel:
        key: list[tuple[bool, Any]] = []
        for _, place, parameter in self._deciders:
            if place is not None and place < len(arguments):
                given = arguments[place]
            else:
                name = parameter.name
                given = keywords[name] if name in keywords else keywords.get(name + "_")
            if isinstance(given, Stream):
                key.append((True, given.type))
            else:
                kind: Any = type(given)
                key.append((bool(library_of(kind)), getattr(given, "dtype", kind)))
        found = self._instances.get(tuple(key))
        if found is None:
            found = self._module._instance(self.__name__, self._deduce(key))
            self._instances[tuple(key)] = found
        return found

    def _deduce(self, key: list[tuple[bool, Any]]) -> tuple[str, ...]:
        known = dict(enumerate(self._named))
        for arrays_only in (True, False):
            for (number, _, parameter), (is_array, kind) in zip(self._deciders, key):
                if number in known or is_array != arrays_only:
                    continue
                if isinstance(kind, type):
                    kind = TYPES_OF_NUMBERS.get(kind)
                try:
                    if kind is not None:
                        known[number] = _spelling_of(kind)
                except (TypeError, ValueError) as error:
                    subject = f"{self.__name__}(): '{parameter.name}'"
                    raise TypeError(f"{subject}: {error}") from None
        count = len(self._listing["arguments"])
        if len(known) < count:
            example = ", ".join(
                repr(known.get(at, "float")) if kind == "type" else known.get(at, "4")
                for at, kind in enumerate(self._listing["arguments"])
            )
            raise TypeError(
                f"{self.__name__}() cannot tell all its template arguments from this "
                f"call; name them, as in {self.__name__}[{example}](...)"
            )
        return tuple(known[at] for at in range(count))

    @property
    def __signature__(self) -> inspect.Signature:
        return self._signature.inspected()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._named:
            return operator.getitem, (self._module[self.__name__], self._named)
        return operator.getitem, (self._module, self.__name__)

    def __repr__(self) -> str:
        return f"<brook.Generic {self.__name__}>"
