"""Usage: demo.py numpy|torch. Calls Brook kernels on that library's arrays, with no copy.

The folder that holds brook_kernels.so must be on PYTHONPATH.
"""

import importlib
import sys
from typing import Any

kernels = importlib.import_module("brook_kernels")


class Result:
    """A Brook stream, which a library's from_dlpack can take and a kernel can be given again."""

    def __init__(self, stream: object, device: tuple[int, int], queue: int) -> None:
        self.stream, self.device, self.queue = stream, device, queue

    def __dlpack__(self, *, max_version: Any = None, **_: object) -> object:
        is_versioned = max_version is not None and max_version[0] >= 1
        return kernels.export(self.stream, is_versioned, self.queue)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device


def capsule_of(array: Any) -> object:
    """Only a versioned tensor can stand for a read-only array, but old libraries give none."""
    try:
        return array.__dlpack__(max_version=(1, 0))
    except TypeError:
        return array.__dlpack__()


def square(x: Any, queue: int) -> Result:
    return Result(kernels.square(capsule_of(x), queue), x.__dlpack_device__(), queue)


def run(library: Any, x: Any, y: Any, queue: int) -> bool:
    """The arrays have 3 dimensions, and `queue` is the CUDA stream that made them."""
    expected = y * 1
    expected[:, ::2, 3:] += 2 * x[:, ::2, 3:]
    kernels.saxpy(2, capsule_of(x[:, ::2, 3:]), capsule_of(y[:, ::2, 3:]), queue)
    squares = expected * expected
    fourth_powers = library.from_dlpack(square(square(y, queue), queue))
    return bool((y == expected).all() and (fourth_powers == squares * squares).all())


def run_numpy(numpy: Any) -> bool:
    x, y = numpy.random.default_rng(1).random((2, 10, 101, 1000), dtype=numpy.float32)
    if numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0":
        # From then on NumPy passes read-only arrays, and those that from_dlpack has made.
        x = numpy.from_dlpack(square(x, 0))
        x.flags.writeable = False
    return run(numpy, x, y, 0)


def run_torch(torch: Any) -> bool:
    queue = torch.cuda.Stream()
    with torch.cuda.stream(queue):
        x, y = torch.rand(2, 8, 1001, 8000, device="cuda")
        return run(torch, x, y, queue.cuda_stream)


if __name__ == "__main__":
    runs = {"numpy": run_numpy, "torch": run_torch}
    if len(sys.argv) != 2 or sys.argv[1] not in runs:
        sys.exit(__doc__)
    is_right = runs[sys.argv[1]](importlib.import_module(sys.argv[1]))
    print("ok" if is_right else "wrong")
    sys.exit(not is_right)
