"""Arrays that live on a device."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _brook, _devices, _libraries
from ._brook import StreamHandle, Type
from ._devices import Device
from ._types import dtype_name, item_and_axes, owners, type_from
from ._values import host_array_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

Shape = tuple[int, ...]
DLPACK_DEVICES = {"cuda": 2, "opencl": 4}
DLPACK_HOST = 1


def box_of(slices: Any, shape: Shape, subject: str) -> tuple[Shape, Shape]:
    """The first position and the extents of what the slices select."""
    given = list(slices) if isinstance(slices, tuple) else [slices]
    place = next((at for at, each in enumerate(given) if each is ...), len(given))
    given[place : place + 1] = []
    given[place:place] = [slice(None)] * (len(shape) - len(given))
    if len(given) != len(shape):
        raise IndexError(f"{subject} has too many slices for the shape {shape}")
    if not all(isinstance(each, slice) and each.step in (None, 1) for each in given):
        raise IndexError(f"{subject} must be slices with no step, as in [2:3, :]")
    ranges = [range(*each.indices(extent)) for each, extent in zip(given, shape)]
    return tuple(each.start for each in ranges), tuple(map(len, ranges))


def why_unsuitable(array: Any, type: Type) -> str:
    """Goes on from the name of a parameter of that type."""
    if isinstance(array, Stream):
        return f"must be a stream of {type.name}, not of {array.type.name}"
    item, axes = item_and_axes(type)
    wanted = dtype_name(item) or f"{item.name}, which is {item.dtype}"
    found = str(getattr(array, "dtype", "another type")).removeprefix("torch.")
    if not axes:
        return f"must be an array of {wanted}, not of {found}"
    return (
        f"has the type {type.name}, so it must be an array of {wanted} whose shape "
        f"ends in {axes}, not one of {found} with the shape {tuple(array.shape)}"
    )


def _as_array(data: Any, type: Type | None) -> Any:
    if _libraries.library_of(data.__class__):
        return data
    if type:
        return host_array_of(data, type, "Stream(): 'data'")
    import numpy

    return numpy.asarray(data)


def _unpickled(array: Any, name: str | None, module: Any) -> Stream:
    return Stream(array, module[name] if module else name)


class Stream:
    """A copy of `data` on a device. Calls on streams may be queued, and fused.

    `type` is that of an element, such as "float3", or a struct of a module.
    """

    __slots__ = ("_handle", "__weakref__")
    _handle: StreamHandle

    def __init__(
        self, data: Any, type: Any = None, *, device: Device | str | None = None
    ) -> None:
        wanted = None if type is None else type_from(type)
        array = _as_array(data, wanted)
        place = _devices.device(device)._handle
        self._handle = StreamHandle.zeros(place, *_brook.describe(array, wanted))
        self._handle.assign(array)

    @classmethod
    def zeros(
        cls,
        shape: int | Sequence[int],
        type: Any = "float",
        *,
        device: Device | str | None = None,
    ) -> Stream:
        """It takes no memory until it needs some."""
        place = _devices.device(device)._handle
        return cls._of(StreamHandle.zeros(place, type_from(type), shape))

    @classmethod
    def _of(cls, handle: StreamHandle) -> Stream:
        stream = cls.__new__(cls)
        stream._handle = handle
        return stream

    @property
    def shape(self) -> Shape:
        """In elements, so without an axis for the components of a vector."""
        return self._handle.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def type(self) -> Type:
        return self._handle.type

    @property
    def device(self) -> Device:
        return Device(self._handle.device)

    def numpy(self) -> NDArray[Any]:
        """Waits for its values, and gives a copy of them."""
        import numpy

        array = numpy.empty(self.shape, self.type.dtype)
        self._handle.download(array)
        return array

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def item(self) -> Any:
        """Its only number."""
        return self.numpy().item()

    def finish(self) -> None:
        """Waits until it has its values. Raises the failure of a call that was to write it."""
        self._handle.finish()

    def clear_failure(self) -> None:
        """Lets it be used again after a failure, with whatever values it has."""
        self._handle.clear_failure()

    def __getitem__(self, slices: Any) -> Stream:
        """A domain: a view of a box, through which the stream can be read and written."""
        first, extents = box_of(slices, self.shape, "a stream's subscript")
        if extents == self.shape:
            return self
        end = tuple(start + extent for start, extent in zip(first, extents))
        return self._of(self._handle.domain(first, end))

    def __setitem__(self, slices: Any, data: Any) -> None:
        """Takes an array of the domain's shape from any device, or one element for all."""
        target = self[slices]
        array = _as_array(data, self.type)
        if target.shape and _brook.describe(array, self.type)[1] == ():
            from ._elementwise import fill

            fill(target, array)
        else:
            target._handle.assign(array)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a stream of shape () has no length")
        return self.shape[0]

    def __iter__(self) -> Any:
        return iter(self.numpy())

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    # A loop may test a reduction's result. These wait, and compare as NumPy does.

    def __eq__(self, other: Any) -> Any:
        return self.numpy() == other

    def __ne__(self, other: Any) -> Any:
        return self.numpy() != other

    def __lt__(self, other: Any) -> Any:
        return self.numpy() < other

    def __le__(self, other: Any) -> Any:
        return self.numpy() <= other

    def __gt__(self, other: Any) -> Any:
        return self.numpy() > other

    def __ge__(self, other: Any) -> Any:
        return self.numpy() >= other

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("this needs a copy; numpy.from_dlpack shares the memory")
        return self.numpy() if dtype is None else self.numpy().astype(dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        device = self.device
        return DLPACK_DEVICES.get(device.back_end, DLPACK_HOST), device.index

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Shares its memory. From then on, its calls fuse only inside `brook.fuse()`."""
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError(f"the stream is on {self.device.name}")
        source = Stream(self, device=self.device) if copy else self
        # -1 asks for no ordering, and 1 is the stream in which Brook works.
        queue = stream if stream is not None and stream > 1 else 0
        return source._handle.export(queue, bool(max_version and max_version[0] >= 1))

    def __reduce__(self) -> tuple[Any, ...]:
        """It arrives on the device of new streams."""
        owner = owners.get(self.type)
        is_implied = self.type.is_complex and not owner
        return _unpickled, (self.numpy(), None if is_implied else self.type.name, owner)

    def __repr__(self) -> str:
        return f"<brook.Stream of {self.type.name}, shape {self.shape}, on {self.device.name}>"

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if not self.shape else format(str(self), spec)

    def __str__(self) -> str:
        return str(self.numpy())
