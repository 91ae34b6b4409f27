"""`y = 2 * x + bias` in the other kernel languages. Each needs its own package."""

# mypy: allow-untyped-decorators

from collections.abc import Callable
from typing import Any

from timing import Way


def in_warp(ones: Any, place: str) -> Way:
    import warp as wp

    floats: Any = wp.array(dtype=float)

    @wp.kernel
    def shift(x: floats, bias: floats, k: float, y: floats) -> None:
        i = wp.tid()
        y[i] = k * x[i] + bias[i]

    x, bias, y = (wp.array(ones, device=place) for _ in range(3))
    return Way(
        "Warp",
        lambda: wp.launch(shift, len(ones), [x, bias, 2.0, y], device=place),
        wp.synchronize,
        lambda _: y.numpy(),
    )


def in_numba(ones: Any, place: str) -> Way:
    return _in_numba_on_cuda(ones) if place == "cuda" else _in_numba_on_cpu(ones)


def _in_numba_on_cpu(ones: Any) -> Way:
    import numba

    # Its threads would make a small call slower.
    @numba.njit(parallel=len(ones) > 1 << 16)
    def shift(x: Any, bias: Any, k: float, y: Any) -> None:
        for i in numba.prange(len(y)):
            y[i] = numba.float32(k) * x[i] + bias[i]

    x, bias, y = (ones.copy() for _ in range(3))
    return Way("Numba", lambda: shift(x, bias, 2.0, y), lambda: None, lambda _: y)


def _in_numba_on_cuda(ones: Any) -> Way:
    from numba import cuda, float32

    @cuda.jit
    def shift(x: Any, bias: Any, k: float, y: Any) -> None:
        i = cuda.grid(1)
        if i < len(y):
            y[i] = float32(k) * x[i] + bias[i]

    x, bias, y = (cuda.to_device(ones) for _ in range(3))
    launch = shift[len(ones) // 256, 256]
    return Way(
        "Numba",
        lambda: launch(x, bias, 2.0, y),
        cuda.synchronize,
        lambda _: y.copy_to_host(),
    )


def in_triton(ones: Any, place: str) -> Way:
    global tl  # Triton looks names up in the module.
    import torch
    import triton
    import triton.language as tl

    # Triton would take annotations for a part of the kernel.
    @triton.jit
    def shift(x, bias, k, y, length):  # type: ignore[no-untyped-def]
        i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
        inside = i < length
        tl.store(y + i, k * tl.load(x + i, inside) + tl.load(bias + i, inside), inside)

    x, bias, y = (torch.tensor(ones, device=place) for _ in range(3))
    launch = shift[(triton.cdiv(len(ones), 1024),)]
    return Way(
        "Triton",
        lambda: launch(x, bias, 2.0, y, len(ones)),
        torch.cuda.synchronize,
        lambda _: y.cpu().numpy(),
    )


def in_torch_compile(ones: Any, place: str) -> Way:
    import torch

    shift = torch.compile(lambda x, bias: 2 * x + bias, dynamic=False)
    x, bias = (torch.tensor(ones, device=place) for _ in range(2))
    return Way(
        "torch.compile",
        lambda: shift(x, bias),
        torch.cuda.synchronize,
        lambda y: y.cpu().numpy(),
    )


PEERS: dict[str, list[Callable[[Any, str], Way]]] = {
    "cpu": [in_warp, in_numba],
    "cuda": [in_warp, in_numba, in_triton, in_torch_compile],
}
