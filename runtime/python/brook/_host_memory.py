"""Memory for large new arrays on the host.

The system takes several times as long to clear fresh pages as most kernels take to fill them, so
this memory is used again. It is also aligned, which lets a kernel's stores bypass the cache.
"""

from __future__ import annotations

import collections
import contextlib
import ctypes
import itertools
import mmap
import weakref

FEWEST_BYTES = 4 << 20
_MOST_KEPT_BYTES = 256 << 20
# If all arrays started alike in a huge page, their elements would compete for the caches' sets.
_OFFSETS = range(0, 16 * 5376, 5376)

_idle: collections.deque[mmap.mmap] = collections.deque(maxlen=4)
_offsets = itertools.cycle(_OFFSETS)


def _take(size: int) -> mmap.mmap:
    for mapping in tuple(_idle):
        if len(mapping) == size:
            with contextlib.suppress(ValueError):  # Another thread has taken it.
                _idle.remove(mapping)
                return mapping
    try:
        mapping = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    except (OSError, OverflowError) as error:
        raise MemoryError(f"there is no room for an array of {size} bytes") from error
    with contextlib.suppress(OSError):  # Not every system has them.
        mapping.madvise(mmap.MADV_HUGEPAGE)
    return mapping


def borrow(size: int) -> ctypes.Array[ctypes.c_char]:
    """A buffer whose bytes mean nothing. They go back when nothing refers to it."""
    mapping = _take(size + _OFFSETS.stop)
    buffer = (ctypes.c_char * size).from_buffer(mapping, next(_offsets))
    if size <= _MOST_KEPT_BYTES:
        weakref.finalize(buffer, _idle.append, mapping).atexit = False
    return buffer
