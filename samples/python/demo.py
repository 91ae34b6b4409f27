"""Usage: demo.py numpy|torch. Calls Brook kernels on that library's arrays, with no copy.

The folder that holds brook_kernels.so must be on PYTHONPATH.
"""

import importlib
import sys
from typing import Any

kernels = importlib.import_module("brook_kernels")


class Result:
    """Lets a library take a capsule."""

    def __init__(self, capsule: object, device: tuple[int, int]) -> None:
        self.capsule, self.device = capsule, device

    def __dlpack__(self, **_: object) -> object:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device


def run(library: Any, x: Any, y: Any, queue: int) -> bool:
    """The arrays have 2 dimensions, and `queue` is the CUDA stream that made them."""
    expected = y * 1
    expected[1:, 3:] += 2 * x[1:, 3:]
    kernels.saxpy(2, x[1:, 3:].__dlpack__(), y[1:, 3:].__dlpack__(), queue)
    capsule = kernels.square(y.__dlpack__(), queue)
    squares = library.from_dlpack(Result(capsule, y.__dlpack_device__()))
    return bool((y == expected).all() and (squares == expected * expected).all())


def run_numpy(numpy: Any) -> bool:
    x, y = numpy.random.default_rng(1).random((2, 1000, 1000), dtype=numpy.float32)
    return run(numpy, x, y, 0)


def run_torch(torch: Any) -> bool:
    queue = torch.cuda.Stream()
    with torch.cuda.stream(queue):
        x, y = torch.rand(2, 8000, 8000, device="cuda")
        return run(torch, x, y, queue.cuda_stream)


if __name__ == "__main__":
    runs = {"numpy": run_numpy, "torch": run_torch}
    if len(sys.argv) != 2 or sys.argv[1] not in runs:
        sys.exit(__doc__)
    is_right = runs[sys.argv[1]](importlib.import_module(sys.argv[1]))
    print("ok" if is_right else "wrong")
    sys.exit(not is_right)
