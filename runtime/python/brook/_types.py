"""Brook's types as NumPy's dtypes, and back."""

from __future__ import annotations

import functools
from typing import Any

from ._brook import Type, built_in_type

# The names are those of NumPy, PyTorch, CuPy and JAX alike.
SCALAR_OF_DTYPE = {
    "bool": "bool",
    "int8": "char",
    "uint8": "uchar",
    "int16": "short",
    "uint16": "ushort",
    "int32": "int",
    "uint32": "uint",
    "int64": "long",
    "uint64": "ulong",
    "float16": "half",
    "bfloat16": "bfloat16",
    "float32": "float",
    "float64": "double",
}
DTYPE_OF_SCALAR = {scalar: name for name, scalar in SCALAR_OF_DTYPE.items()} | {
    "fixed": "uint8",
    "shortfixed": "uint16",
}
PART_OF_COMPLEX = {"complex64": "float", "complex128": "double"}

# The structs and arrays of all loaded modules, each with its module. The latest come last.
owners: dict[Type, Any] = {}


@functools.cache
def item_and_axes(type: Type) -> tuple[Type, tuple[int, ...]]:
    """What an array of this type holds, and the last axes that it needs for an element."""
    if type.element is None or type.is_complex:
        return type, ()
    item, axes = item_and_axes(type.element)
    return item, (type.length, *axes)


def dtype_name(item: Type) -> str | None:
    """Gives None for a struct."""
    if item.is_complex:
        return f"complex{8 * item.size}"
    return None if item.fields else DTYPE_OF_SCALAR[item.name]


@functools.cache
def dtype_of(type: Type) -> Any:
    import numpy

    item, axes = item_and_axes(type)
    if axes:
        return numpy.dtype((dtype_of(item), axes))
    name = dtype_name(item)
    if name == "bfloat16":
        try:
            import ml_dtypes
        except ImportError:
            raise TypeError("NumPy needs the package ml_dtypes for bfloat16") from None
        return numpy.dtype(ml_dtypes.bfloat16)
    if name:
        return numpy.dtype(name)
    names, offsets, parts = zip(*type.fields)
    formats = [dtype_of(part) for part in parts]
    return numpy.dtype(
        {"names": names, "formats": formats, "offsets": offsets, "itemsize": type.size}
    )


def struct_of(dtype: Any, subject: str) -> Type:
    found = {}
    if getattr(dtype, "names", None):
        found = {
            each.name: each
            for each in list(owners)
            if each.fields and each.size == dtype.itemsize and dtype_of(each) == dtype
        }
        if len(found) == 1:
            return found.popitem()[1]
        which = f"each of {', '.join(found)}" if found else "no struct of a kernel's"
        raise TypeError(f"{subject} has the fields of {which}; name its type")
    raise TypeError(f"{subject} holds {dtype}, for which Brook has no type")


def type_from(given: Any) -> Type:
    """Takes a Type, Brook's name for one, or any library's dtype."""
    if isinstance(given, Type):
        return given
    if isinstance(given, str) or type(given).__module__ == "torch":
        name = str(given).removeprefix("torch.")
        return built_in_type(SCALAR_OF_DTYPE.get(name, name))
    import numpy

    dtype = numpy.dtype(given)
    if dtype.isnative and dtype.name in SCALAR_OF_DTYPE | PART_OF_COMPLEX:
        return type_from(dtype.name)
    return struct_of(dtype, "the dtype")
