"""Usage: bench.py cpu|cuda FROM_CPP [start] [calls] [softmax]

Times the installed package beside C++ and its peers. FROM_CPP is the program that
`brcc --exe` makes of from_cpp.br. A peer that is missing or fails is left out.
"""

import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
from shift_peers import PEERS
from timing import Way, seconds_of

import brook

KERNELS = Path(__file__).with_name("kernels.br")
START = """
import time
start = time.perf_counter()
import brook
brook.compile("kernel void f(float x<>, float b<>, float k, out float y<>) { y = k * x + b; }").f
print(time.perf_counter() - start)
"""


def report(title: str, seconds: dict[str, float]) -> None:
    print(f"\n| {title} | µs |\n|---|--:|")
    for name, each in seconds.items():
        print(f"| {name} | {1e6 * each:.1f} |", flush=True)


def seconds_printed_by(command: list[str], **variables: str) -> float:
    return float(subprocess.check_output(command, env=os.environ | variables))


def time_start() -> None:
    rounds = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", START]
            rounds.append(
                [seconds_printed_by(command, BRT_CACHE_DIR=cache) for _ in "12"]
            )
    first, cached = map(min, zip(*rounds))
    report("`import brook`, and", {"a first compile": first, "a cached module": cached})


def our_shifts(ones: Any, place: str) -> Iterator[Way]:
    shift = brook.load(KERNELS).shift

    def ways(name: str, make: Any, finish: Any, values: Any) -> Iterator[Way]:
        x, bias, y = (make(ones) for _ in range(3))
        yield Way(name, lambda: shift(x, bias, 2, y=y), finish or y.finish, values)
        if finish:
            yield Way(f"{name}, new output", lambda: shift(x, bias, 2), finish, values)

    yield from ways(
        "Stream", lambda a: brook.Stream(a, device=place), None, numpy.array
    )
    if place == "cpu":
        yield from ways("NumPy", numpy.array, lambda: None, numpy.array)
    try:
        import torch
        from brook.torch import operator
    except ImportError:
        return
    finish = torch.cuda.synchronize if place == "cuda" else lambda: None

    def values(tensor: Any) -> Any:
        return tensor.cpu().numpy()

    yield from ways("PyTorch", lambda a: torch.tensor(a, device=place), finish, values)
    as_operator = operator(shift)
    x, bias = (torch.tensor(ones, device=place) for _ in range(2))
    yield Way("PyTorch operator", lambda: as_operator(x, bias, 2), finish, values)


def time_calls(place: str, from_cpp: str) -> None:
    for length, calls in ((1 << 10, 2000), (1 << (26 if place == "cuda" else 24), 10)):
        ones = numpy.ones(length, numpy.float32)
        ways = [w._replace(name=f"Brook: {w.name}") for w in our_shifts(ones, place)]
        for peer in PEERS[place]:
            try:
                way = peer(ones, place)
                way.call()
                ways.append(way)
            except Exception as error:
                print(f"{peer.__name__} is left out: {error!r}")
        seconds = {
            f"Brook: C++, {memory} memory": seconds_printed_by(
                [from_cpp, str(length), str(calls), memory], BRT_RUNTIME=place
            )
            for memory in ("own", "shared")
        }
        report(
            f"A call on {length} floats", seconds | seconds_of(ways, calls, 3 * ones)
        )


def time_softmax(place: str) -> None:
    import torch

    def ours(fast_math: bool) -> Any:
        m = brook.load(KERNELS, fast_math=fast_math)

        @brook.fuse()
        def softmax(x: Any) -> Any:
            largest = m.rowMax(x, axis=1, keepdims=True)
            return m.divide(x, largest, m.sumExp(x, largest, axis=1, keepdims=True))

        return softmax

    functions = {
        "Brook": ours(False),
        "Brook, fast_math": ours(True),
        "torch.softmax": lambda x: torch.softmax(x, 1),
        "torch.compile": torch.compile(lambda x: torch.softmax(x, 1), dynamic=False),
    }
    finish = torch.cuda.synchronize if place == "cuda" else lambda: None
    for columns in (4096, 64):
        x = torch.randn((1 << 26) // columns, columns, device=place)
        ways = [
            Way(
                name,
                functools.partial(each, x),
                finish,
                lambda y: y[::97].cpu().numpy(),
            )
            for name, each in functions.items()
        ]
        rows = numpy.exp(x[::97].cpu().double().numpy())
        seconds = seconds_of(ways, 100, rows / rows.sum(1, keepdims=True))
        report(f"Softmax of {tuple(x.shape)}", seconds)


def main(place: str, from_cpp: str, *tables: str) -> None:
    print(brook.device(place).name)
    tables = tables or ("start", "calls") + ("softmax",) * (place == "cuda")
    if "start" in tables:
        time_start()
    if "calls" in tables:
        time_calls(place, from_cpp)
    if "softmax" in tables:
        time_softmax(place)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
