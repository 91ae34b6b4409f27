"""Devices, and the choice of the one for new streams."""

from __future__ import annotations

import contextvars
import itertools
from collections.abc import Iterator

from . import _brook
from ._brook import DeviceHandle, Error

BACK_ENDS = ("cuda", "opencl", "cpu", "reference")

# Those of the open `with` statements, the innermost last.
_chosen: contextvars.ContextVar[tuple[Device, ...]] = contextvars.ContextVar(
    "brook.device", default=()
)


class Device:
    """Comes from `brook.device`. Inside `with device:`, new streams live on it."""

    def __init__(self, handle: DeviceHandle) -> None:
        self._handle = handle

    @property
    def name(self) -> str:
        """As in "cuda: NVIDIA H100"."""
        return self._handle.name

    @property
    def back_end(self) -> str:
        return self.name.partition(":")[0]

    @property
    def index(self) -> int:
        """Its number among the devices of its back end. Several have that of the first."""
        return list(_devices_of(self.back_end)).index(Device(self._handle.home))

    def finish(self) -> None:
        """Runs its queued calls whose outputs nothing has read, and waits for it."""
        self._handle.finish()

    def __enter__(self) -> Device:
        _chosen.set((*_chosen.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _chosen.set(_chosen.get()[:-1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and hash(self) == hash(other)

    def __hash__(self) -> int:
        return self._handle.address

    def __repr__(self) -> str:
        return f"<brook.Device {self.name}>"


def _devices_of(back_end: str) -> Iterator[Device]:
    for index in itertools.count():
        try:
            yield Device(_brook.find_device(back_end, index))
        except Error:
            return


def devices() -> list[Device]:
    """All that this machine has. `brinfo` says why one is missing."""
    return [each for back_end in BACK_ENDS for each in _devices_of(back_end)]


def device(which: Device | str | None = None) -> Device:
    """The one that is named as in "cpu" or "cuda:1", or else that of new streams."""
    if isinstance(which, Device):
        return which
    if which is None:
        chosen = _chosen.get()
        return chosen[-1] if chosen else Device(_brook.default_device())
    back_end, colon, index = str(which).partition(":")
    if back_end not in BACK_ENDS or (colon and not index.isdecimal()):
        raise ValueError(
            f"{which!r} names no device; use one of {', '.join(BACK_ENDS)}, "
            "or add a number, as in 'cuda:1'"
        )
    return Device(_brook.find_device(back_end, int(index or 0)))


def finish() -> None:
    """Finishes the work of the device that new streams live on."""
    device().finish()


def profile() -> str:
    """The table of all kernels and transfers so far. It needs BRT_PROFILE=1."""
    table = _brook.profile()
    if table is None:
        raise Error("there is no profile; set BRT_PROFILE=1 before Brook is first used")
    return table
