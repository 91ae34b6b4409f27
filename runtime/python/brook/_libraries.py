"""What differs between the libraries whose arrays Brook takes. The extension calls these."""

from __future__ import annotations

import functools
import math
import numbers
import sys
from typing import Any

from . import _brook, _host_memory, _stream
from ._brook import DeviceHandle, Protocol, StreamHandle, Type
from ._types import dtype_name, item_and_axes
from ._values import bytes_of, host_array_of

Shape = tuple[int, ...]
LEGACY_CUDA_STREAM = 1  # In DLPack's numbering. It is the one in which Brook works.


class Library:
    """Any that speaks DLPack. Its calls give Streams."""

    protocol = Protocol.DLPACK
    is_mutable = False  # As in the extension's arrays.h.
    is_writable = True

    def widest_integer(self) -> str:
        return "long"

    def export(self, array: Any) -> tuple[object, int]:
        """A DLPack capsule, and the CUDA stream in which its values become ready."""
        is_on_host = array.__dlpack_device__()[0] in (1, 3)
        return _capsule_of(array, None if is_on_host else LEGACY_CUDA_STREAM), 0

    def adopt(self, handle: StreamHandle) -> Any:
        """A result that Brook has allocated."""
        return _stream.Stream._of(handle)

    def convert(
        self, value: Any, type: Type, subject: str, model: Any, device: DeviceHandle
    ) -> Any:
        """A number or a list as an array beside `model`, which is on that device."""
        array = host_array_of(value, type, subject)
        _, axes = item_and_axes(type)
        if (
            array.dtype != type.dtype.base
            or array.shape[array.ndim - len(axes) :] != axes
        ):
            raise TypeError(f"{subject} {_stream.why_unsuitable(array, type)}")
        return self.adopt_host_array(array, type, device)

    def adopt_host_array(self, array: Any, type: Type, device: DeviceHandle) -> Any:
        handle = StreamHandle.zeros(device, *_brook.describe(array, type))
        handle.assign(array)
        return _stream.Stream._of(handle)

    def packed(self, array: Any) -> Any:
        """A new copy in row-major order."""
        import numpy

        return numpy.from_dlpack(array).copy()

    def expand(self, array: Any, rank: int, shape: Shape) -> Any:
        """A copy in which the first `rank` axes have been broadcast to that shape."""
        import numpy

        return NumPy().expand(numpy.from_dlpack(array), rank, shape)

    def written(self, array: Any, copy: Any) -> None:
        """Follows a call that wrote the array, or wrote `copy` in its place."""
        import numpy

        numpy.from_dlpack(array)[...] = copy


def _capsule_of(array: Any, stream: int | None) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        return array.__dlpack__(stream=stream)


def _dtype_name_in(library: str, type: Type) -> str:
    name = dtype_name(item_and_axes(type)[0])
    if name is None:
        raise TypeError(
            f"{library} has no arrays of the struct {type.name}; "
            "use NumPy's arrays or brook.Stream"
        )
    return name


def _shared(from_dlpack: Any, handle: StreamHandle, dtype: Any) -> Any:
    """DLPack has an element that is an array or a matrix as its bytes."""
    array = from_dlpack(_stream.Stream._of(handle))
    shape = handle.shape + item_and_axes(handle.type)[1]
    if array.dtype == dtype and array.shape == shape:
        return array
    return array.view(dtype).reshape(shape)


class Streams(Library):
    protocol = Protocol.STREAM

    def expand(self, array: Any, rank: int, shape: Shape) -> Any:
        whole = NumPy().expand(array.numpy(), rank, shape)
        return self.adopt_host_array(whole, array.type, array._handle.device)


class NumPy(Library):
    protocol = Protocol.BUFFER
    is_mutable = True

    def __init__(self) -> None:
        import numpy

        self.module: Any = numpy
        self.dtype_of = functools.cache(lambda type: type.dtype)

    def make(self, model: Any, shape: Shape, type: Type, is_zeroed: bool) -> Any:
        dtype = self.dtype_of(type)
        if is_zeroed:
            return self.module.zeros(shape, dtype)
        size = math.prod(shape) * dtype.itemsize
        if size < _host_memory.FEWEST_BYTES:
            return self.module.empty(shape, dtype)
        return self.module.ndarray(shape, dtype, _host_memory.borrow(size))

    def adopt(self, handle: StreamHandle) -> Any:
        return super().adopt(handle).numpy()

    def convert(
        self, value: Any, type: Type, subject: str, model: Any, device: DeviceHandle
    ) -> Any:
        return host_array_of(value, type, subject)

    def packed(self, array: Any) -> Any:
        return array.copy(order="C")

    def expand(self, array: Any, rank: int, shape: Shape) -> Any:
        return self.packed(self.module.broadcast_to(array, shape + array.shape[rank:]))

    def written(self, array: Any, copy: Any) -> None:
        array[...] = copy

    def permuted(self, array: Any, order: Shape) -> Any:
        """A view, in which the axes of an element stay last."""
        return array.transpose(*order, *range(len(order), array.ndim))

    def has_no_views(self, array: Any) -> bool:
        """For an array to which there is no other reference. Here a view would hold one."""
        return True


class CuPy(NumPy):
    protocol = Protocol.DLPACK

    def __init__(self) -> None:
        self.module = sys.modules["cupy"]

    def export(self, array: Any) -> tuple[object, int]:
        with array.device:
            queue = self.module.cuda.get_current_stream().ptr
            return _capsule_of(array, queue or LEGACY_CUDA_STREAM), queue

    def make(self, model: Any, shape: Shape, type: Type, is_zeroed: bool) -> Any:
        make = self.module.zeros if is_zeroed else self.module.empty
        with model.device:
            return make(shape + item_and_axes(type)[1], _dtype_name_in("CuPy", type))

    def adopt(self, handle: StreamHandle) -> Any:
        dtype = _dtype_name_in("CuPy", handle.type)
        return _shared(self.module.from_dlpack, handle, dtype)

    def convert(
        self, value: Any, type: Type, subject: str, model: Any, device: DeviceHandle
    ) -> Any:
        array = host_array_of(value, type, subject)
        with model.device:
            if array.ndim == 0:  # A CUDA graph can capture this, and not a transfer.
                return self.module.full((), array.item(), array.dtype)
            return self.module.asarray(array)


class Torch(Library):
    protocol = Protocol.TORCH
    is_mutable = True

    def __init__(self) -> None:
        self.module: Any = sys.modules["torch"]
        self.dtype_and_axes = functools.cache(
            lambda type: (
                getattr(self.module, _dtype_name_in("PyTorch", type)),
                item_and_axes(type)[1],
            )
        )

    def plain(self, tensor: Any, subject: str, is_written: bool) -> Any:
        """A tensor whose memory holds all that there is to it."""
        if tensor.requires_grad and self.module.is_grad_enabled():
            raise ValueError(
                f"{subject} requires a gradient, which this call would lose; "
                "detach it, or use brook.torch.operator"
            )
        if tensor.is_neg() or tensor.is_conj():
            if is_written:
                raise ValueError(f"{subject} is written, but is a conjugated view")
            _brook.settle()
        return tensor.detach().resolve_neg().resolve_conj()

    def export(self, array: Any) -> tuple[object, int]:
        """For versions that lack DLPack's exchange API."""
        capsule = self.module.utils.dlpack.to_dlpack(array.detach())
        if not array.is_cuda:
            return capsule, 0
        return capsule, self.module.cuda.current_stream(array.device).cuda_stream

    def make(self, model: Any, shape: Shape, type: Type, is_zeroed: bool) -> Any:
        dtype, axes = self.dtype_and_axes(type)
        if model.is_cpu and not is_zeroed:
            size = math.prod(shape + axes) * dtype.itemsize
            if size >= _host_memory.FEWEST_BYTES:
                lent = self.module.frombuffer(_host_memory.borrow(size), dtype=dtype)
                # Unlike a view, this may be changed in place under autograd.
                return lent.new_empty(0).set_(lent.untyped_storage(), 0, shape + axes)
        make = model.new_zeros if is_zeroed else model.new_empty
        if shape and dtype is model.dtype:
            return make(
                *shape, *axes
            )  # A tuple or a keyword would cost PyTorch 1 µs more.
        return make(shape + axes, dtype=dtype)

    def adopt(self, handle: StreamHandle) -> Any:
        dtype, _ = self.dtype_and_axes(handle.type)
        return _shared(self.module.from_dlpack, handle, dtype)

    def convert(
        self, value: Any, type: Type, subject: str, model: Any, device: DeviceHandle
    ) -> Any:
        dtype, axes = self.dtype_and_axes(type)
        if isinstance(value, numbers.Real) and "fixed" not in type.name:
            # A CUDA graph can capture this, and not a transfer.
            bytes_of(value, type, subject)
            return model.new_full(axes, value, dtype=dtype)
        array = host_array_of(value, type, subject)
        return self.module.tensor(array, device=model.device)

    def packed(self, array: Any) -> Any:
        return array.clone(memory_format=self.module.contiguous_format)

    def expand(self, array: Any, rank: int, shape: Shape) -> Any:
        return self.packed(array.expand(shape + array.shape[rank:]))

    def written(self, array: Any, copy: Any) -> None:
        if copy is not None:
            array.copy_(copy)
        else:
            # So that autograd notices if it had saved the old values.
            self.module.autograd.graph.increment_version(array)

    def permuted(self, array: Any, order: Shape) -> Any:
        return array.permute(*order, *range(len(order), array.ndim))

    def has_no_views(self, array: Any) -> bool:
        # PyTorch has no public way to ask. Without these two, the array is stored.
        count_uses = getattr(self.module._C, "_storage_Use_Count", None)
        if count_uses is None or not hasattr(array, "_use_count"):
            return False
        storage = array.untyped_storage()
        # The storage's users are the tensor and that object, which only we may hold.
        return bool(
            array._use_count() == 1
            and count_uses(storage._cdata) == 2
            and sys.getrefcount(storage) <= 3
        )


class Jax(Library):
    is_writable = False

    def __init__(self) -> None:
        self.module: Any = sys.modules["jax"]

    def widest_integer(self) -> str:
        return "long" if self.module.config.jax_enable_x64 else "int"

    def export(self, array: Any) -> tuple[object, int]:
        if isinstance(array, self.module.core.Tracer):
            raise TypeError("Brook cannot be called on the values that JAX traces")
        return super().export(array)

    def adopt(self, handle: StreamHandle) -> Any:
        name = _dtype_name_in("JAX", handle.type)
        if self.module.dtypes.canonicalize_dtype(name) != name:
            raise TypeError(f"JAX would narrow a result of {name}; set jax_enable_x64")
        return _shared(self.module.dlpack.from_dlpack, handle, name)

    def packed(self, array: Any) -> Any:
        return self.module.numpy.copy(array)

    def expand(self, array: Any, rank: int, shape: Shape) -> Any:
        return self.module.numpy.broadcast_to(array, shape + array.shape[rank:])


@functools.cache
def library_of(kind: type) -> Library | None:
    """Gives None for a type that is no array. It imports none of the libraries."""

    def is_a(module: str, name: str) -> bool:
        return issubclass(kind, getattr(sys.modules.get(module), name, ()))

    if is_a("numpy.ma", "MaskedArray"):
        raise TypeError(
            "Brook would ignore the mask of a masked array; pass its filled()"
        )
    if issubclass(kind, _stream.Stream):
        return Streams()
    if is_a("numpy", "ndarray"):
        return NumPy()
    if is_a("torch", "Tensor"):
        return Torch()
    if is_a("cupy", "ndarray"):
        return CuPy()
    if is_a("jax", "Array") or is_a("jax.core", "Tracer"):
        return Jax()
    is_array = hasattr(kind, "__dlpack__") and not is_a("numpy", "generic")
    return Library() if is_array else None
