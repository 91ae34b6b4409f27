"""Compiling and loading modules, and finding what they have by name."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from . import _brook, _types
from ._brook import Type
from ._compiler import Source
from ._generic import Generic
from ._kernel import Kernel

Path = str | os.PathLike[str]


def _own_types_in(type: Type | None) -> Iterator[Type]:
    """Its structs and arrays, which only a module can name."""
    if type:
        yield from _own_types_in(type.element)
        for _, _, field in type.fields:
            yield from _own_types_in(field)
        if type.fields or type.name.endswith(("]", ">")):
            yield type


class _Scope:
    """Has what lies in one namespace as its attributes."""

    _module: Module
    _prefix = ""

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_ipython_", "_repr_")):
            raise AttributeError(name)
        try:
            found = self._module[self._prefix + name]
        except KeyError as error:
            raise AttributeError(error.args[0]) from None
        setattr(self, name, found)
        return found

    def __dir__(self) -> list[str]:
        inside = (
            name.removeprefix(self._prefix)
            for name in self._module._names()
            if name.startswith(self._prefix)
        )
        return sorted(
            {name.partition("::")[0] for name in inside if not set("<[") & set(name)}
        )


class _Namespace(_Scope):
    def __init__(self, module: Module, prefix: str) -> None:
        self._module = module
        self._prefix = prefix


class Module(_Scope):
    """The kernels of one source, with the structs that they take, and their namespaces.

    Each is an attribute, and also an item, as in `module["physics::step"]`.
    """

    def __init__(self, data: bytes, source: Source | None) -> None:
        self._module = self
        self._data = data
        self._source = source
        self._records = {each.name: each for each in _brook.load_module(data)}
        self._own_types = {
            own.name: own
            for record in self._records.values()
            for *_, type in record.parameters
            for own in _own_types_in(type)
        }
        _types.owners |= dict.fromkeys(self._own_types.values(), self)
        self._found: dict[str, Any] = {}

    @functools.cached_property
    def _generics(self) -> dict[str, Any]:
        # Finding them takes another run of brcc, which most sources can be spared.
        source = self._source
        if not source or not (source.includes or b"template" in source.text):
            return {}
        import json

        return {each["name"]: each for each in json.loads(source.generics())}

    def _is_plain(self, name: str) -> bool:
        """A generic kernel is listed under its own name too, beside its instances."""
        return name in self._records and not any(
            other.startswith(name + "<") for other in self._records
        )

    def _names(self) -> list[str]:
        return [
            *filter(self._is_plain, self._records),
            *self._own_types,
            *self._generics,
        ]

    def __getitem__(self, name: str) -> Any:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def _find(self, name: str) -> Any:
        text = self._source.text if self._source else b""
        if self._is_plain(name):
            return Kernel(self._records[name], self, text)
        if name in self._own_types:
            return self._own_types[name]
        if name in self._generics:
            return Generic(self._generics[name], self, text)
        if any(each.startswith(name + "::") for each in self._names()):
            return _Namespace(self, name + "::")
        raise KeyError(
            f"the module has no kernel '{name}' that the host can call, and no such "
            f"struct among their parameters; it has {', '.join(self._names()) or 'none'}"
        )

    def _instance(self, generic: str, arguments: tuple[str, ...]) -> Kernel:
        name = f"{generic}<{', '.join(arguments)}>"
        if name not in self._found and name not in self._records:
            assert self._source
            module = Module(self._source.instance(name), self._source)
            # brcc has its own spelling of a type, such as that behind a typedef.
            made = [each for each in module._records if each.startswith(generic + "<")]
            new = [each for each in made if each not in self._records] or made
            if len(new) > 1:
                raise TypeError(f"spell {name} as one of {', '.join(made)}")
            self._found[name] = module[new[0]]
        kernel: Kernel = self[name]
        return kernel

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self._data, self._source)

    def __repr__(self) -> str:
        return f"<brook.Module with {', '.join(self._names()) or 'no kernels'}>"


def _options_of(
    defines: Mapping[str, object] | None, include_dirs: Sequence[Path], fast_math: bool
) -> list[str]:
    if isinstance(include_dirs, (str, os.PathLike)):
        raise TypeError("'include_dirs' must be a list of folders")
    options = [f"-I{os.path.abspath(folder)}" for folder in include_dirs]
    for name, value in (defines or {}).items():
        text = str(int(value) if isinstance(value, bool) else value)
        if not name.isidentifier() or "\n" in text or "\r" in text or value is None:
            raise ValueError(f"'defines' cannot give {name!r} the value {value!r}")
        options.append(f"-D{name}={text}")
    return options + ["--fast-math"] * bool(fast_math)


def compile(
    source: str | bytes,
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[Path] = (),
    fast_math: bool = False,
) -> Module:
    """Compiles Brook's source text, unless the cache has it. Raises CompileError.

    `#include` searches `include_dirs`, and then the working folder.
    """
    is_path = isinstance(source, str) and source.endswith(".br") and "\n" not in source
    if is_path or not isinstance(source, (str, bytes)):
        raise TypeError("compile() takes the text of a source; load() takes a path")
    text = (
        source.encode(errors="surrogateescape") if isinstance(source, str) else source
    )
    options = _options_of(defines, include_dirs, fast_math)
    if b"include" in text:
        options.append(f"-I{os.getcwd()}")
    given = Source("source.br", text, options)
    return Module(given.module(), given)


def load(
    path: Path,
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[Path] = (),
    fast_math: bool = False,
) -> Module:
    """The same for a source file. It also takes a .brm file from `brcc --module`."""
    path = os.path.abspath(path)
    with open(path, "rb") as file:
        data = file.read()
    options = _options_of(defines, include_dirs, fast_math)
    if not path.endswith(".brm"):
        source = Source(path, data, options)
        return Module(source.module(), source)
    if options:
        raise ValueError(f"{path} is compiled already, so it takes no options")
    try:
        return Module(data, None)
    except _brook.Error as error:
        raise _brook.Error(f"{path}: {error}") from None
