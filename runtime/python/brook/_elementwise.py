"""The standard library: functions that go element by element."""

from __future__ import annotations

from typing import Any

from ._brook import LibraryCall
from ._types import type_from
from ._values import bytes_of, plain


def _numbers(function: str, **given: Any) -> list[float]:
    numbers = []
    for name, value in given.items():
        numbers.append(plain(value, f"{function}(): '{name}'"))
        kinds, what = (
            ((int,), "an integer") if name == "seed" else ((int, float), "a number")
        )
        if not isinstance(numbers[-1], kinds):
            raise TypeError(f"{function}(): '{name}' must be {what}, not {value!r}")
    return numbers


def fill(out: Any, value: Any) -> Any:
    """Every element of `out` becomes the value."""
    call = LibraryCall("fill")
    type = call.output("out", out, None, None)
    return call.run(data=bytes_of(value, type, "fill(): 'value'"))


def iota(out: Any, first: float = 0, step: float = 1, axis: int | None = None) -> Any:
    """Writes `first + step * i`, where i counts all elements, or those along one axis."""
    call = LibraryCall("iota")
    call.output("out", out, None, None)
    return call.run(_numbers("iota", first=first, step=step), axis)


def uniform(
    out: Any, seed: int, low: float | None = None, high: float | None = None
) -> Any:
    """Writes random numbers in [low, high): by default [0, 1), or all of an integer type."""
    call = LibraryCall("uniform")
    call.output("out", out, None, None)
    limits = {} if low is None and high is None else {"low": low, "high": high}
    return call.run(_numbers("uniform", seed=seed, **limits))


def normal(out: Any, seed: int, mean: float = 0, deviation: float = 1) -> Any:
    """Writes normally distributed numbers."""
    call = LibraryCall("normal")
    call.output("out", out, None, None)
    return call.run(_numbers("normal", seed=seed, mean=mean, deviation=deviation))


def copy(values: Any, *, out: Any = None) -> Any:
    """A copy on the same device."""
    call = LibraryCall("copy")
    call.output("out", out, *call.input("values", values))
    return call.run()


def convert(values: Any, type: Any = None, *, out: Any = None) -> Any:
    """Converts each element to that type, or to that of `out`, as a cast in a kernel does."""
    if type is None and out is None:
        raise TypeError("convert() needs 'type' or 'out'")
    call = LibraryCall("convert")
    _, shape = call.input("values", values)
    call.output("out", out, None if type is None else type_from(type), shape)
    return call.run()
