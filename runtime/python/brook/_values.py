"""Python's numbers, sequences and dicts as elements of Brook's types.

A real number is rounded, as it is in C. No other conversion may change a value.
"""

from __future__ import annotations

import numbers
import operator
import struct
from collections.abc import Mapping
from typing import Any

from ._brook import Type, settle
from ._types import dtype_of, item_and_axes

INTEGER_CODES = {
    "bool": "?",
    "char": "b",
    "uchar": "B",
    "short": "h",
    "ushort": "H",
    "int": "i",
    "uint": "I",
    "long": "q",
    "ulong": "Q",
}
REAL_CODES = {"half": "e", "float": "f", "double": "d"}


def plain(value: Any, subject: str) -> Any:
    """Python's own number for a library's scalar, or its list for a small array."""
    if getattr(value, "requires_grad", False):
        raise TypeError(f"{subject} is a constant, so it cannot have a gradient")
    if hasattr(value, "shape") and not isinstance(value, numbers.Number):
        settle()  # A call in brook.fuse() may have yet to write it.
    names = getattr(getattr(value, "dtype", None), "names", None)
    if names and value.shape == ():
        return {name: value[name] for name in names}
    if names:
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _integer_bytes(value: Any, name: str, subject: str) -> bytes:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{subject} must be an integer, not {type(value).__name__}")
    code = INTEGER_CODES[name]
    try:
        data = struct.pack(code, operator.index(value))
        if struct.unpack(code, data)[0] == value:
            return data
    except struct.error:
        pass
    raise OverflowError(f"{subject} is {value}, which does not fit in {name}")


def _real_bytes(value: Any, name: str, subject: str) -> bytes:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{subject} must be a real number, not {type(value).__name__}")
    real = float(value)
    if name == "bfloat16":
        (bits,) = struct.unpack("I", _real_bytes(real, "float", subject))
        return struct.pack("H", (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)
    if name not in REAL_CODES:
        code, one = ("B", 255) if name == "fixed" else ("H", 65535)
        return struct.pack(code, int(min(max(0.0, real), 1.0) * one + 0.5))
    try:
        return struct.pack("=" + REAL_CODES[name], real)
    except OverflowError:
        return struct.pack("=" + REAL_CODES[name], real * float("inf"))


def _parts(value: Any, count: int, type: Type, subject: str) -> list[Any]:
    if isinstance(value, (list, tuple)) and len(value) == count:
        return list(value)
    raise TypeError(f"{subject} needs the {count} parts of {type.name}, not {value!r}")


def _struct_bytes(value: Any, type: Type, subject: str) -> bytes:
    names = [name for name, _, _ in type.fields]
    if isinstance(value, Mapping):
        if set(value) != set(names):
            raise TypeError(f"{subject} needs the fields {names}, not {list(value)}")
        value = [value[name] for name in names]
    data = bytearray(type.size)
    parts = _parts(value, len(names), type, subject)
    for (name, offset, field), part in zip(type.fields, parts):
        data[offset : offset + field.size] = bytes_of(part, field, f"{subject}.{name}")
    return bytes(data)


def bytes_of(value: Any, type: Type, subject: str) -> bytes:
    """One element. A number fills a vector."""
    value = plain(value, subject)
    is_pair = type.is_complex or (type.length == 2 and isinstance(value, complex))
    if is_pair and isinstance(value, numbers.Complex):
        value = (value.real, value.imag)
    if type.fields:
        return _struct_bytes(value, type, subject)
    if type.element:
        if isinstance(value, numbers.Real):
            value = [value] * type.length
        parts = _parts(value, type.length, type, subject)
        return b"".join(bytes_of(part, type.element, subject) for part in parts)
    if type.name in INTEGER_CODES:
        return _integer_bytes(value, type.name, subject)
    return _real_bytes(value, type.name, subject)


def host_array_of(value: Any, type: Type, subject: str) -> Any:
    """A NumPy array for a number, or for nested lists of elements."""
    import numpy

    if not isinstance(value, (numbers.Number, numpy.generic, list, tuple, range, dict)):
        array = numpy.asarray(
            value
        )  # It has a type of its own, which is not converted.
        if array.dtype.kind in "OSU":
            raise TypeError(
                f"{subject} must be an array, not {value.__class__.__name__}"
            )
        return array
    item, _ = item_and_axes(type)
    # A tuple is one struct, as it is to NumPy.
    nested = (list,) if item.fields and not item.is_complex else (list, tuple, range)
    shape = []
    values = [value]
    while values and all(isinstance(each, nested) for each in values):
        if len({len(each) for each in values}) > 1:
            raise ValueError(f"{subject} has lists of different lengths")
        shape.append(len(values[0]))
        values = [part for each in values for part in each]
    if not shape:
        data = bytearray(bytes_of(value, type, subject))
        return numpy.ndarray((), dtype_of(type), data)
    data = bytearray().join(bytes_of(each, item, subject) for each in values)
    return numpy.ndarray(shape, dtype_of(item), data)
