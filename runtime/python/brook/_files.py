"""The standard library: .npy files, and PNG and JPEG pictures."""

from __future__ import annotations

import os
from typing import Any

from . import _brook, _devices
from ._devices import Device
from ._stream import Stream
from ._types import type_from


def _name_of(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError(f"{path!r} has a null character")
    return name


def load_stream(
    path: str | os.PathLike[str],
    type: Any = None,
    *,
    device: Device | str | None = None,
) -> Stream:
    """A new stream with the file's shape, and its own type unless one is given."""
    wanted = None if type is None else type_from(type)
    place = _devices.device(device)._handle
    return Stream._of(_brook.load_file(_name_of(path), place, wanted))


def save(
    path: str | os.PathLike[str], values: Any, type: Any = None, *, quality: int = 90
) -> None:
    """The name's ending chooses the format. An array of colours needs a type, as "uchar3"."""
    call = _brook.LibraryCall("save")
    call.input("values", values, None if type is None else type_from(type))
    call.run([quality], data=_name_of(path))
