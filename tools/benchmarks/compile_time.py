"""Measures brcc: its time and bytes for whole files, and how its time grows with a kernel's size.

Usage: compile_time.py BRCC
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

sys.dont_write_bytecode = True

import compile_inputs  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 3

FILES = {
    "saxpy.br": (ROOT / "samples/saxpy.br").read_text(),
    "nbody.br": (ROOT / "samples/nbody.br").read_text(),
    "20 small stencils": compile_inputs.stencils(20),
    "24 kernels of 32 gathers": compile_inputs.gathers(24),
    "10 kernels of 50 lines": compile_inputs.arithmetic(10),
}

# What grows, its source, and the first of three counts, each twice the last.
GROWTHS: list[tuple[str, Callable[[int], str], int]] = [
    ("`switch` cases", compile_inputs.cases, 500),
    ("parameters", compile_inputs.parameters, 29),
    ("struct members", compile_inputs.members, 256),
    ("`groupSum` calls", compile_inputs.group_sums, 40),
]


class Seconds(NamedTuple):
    cpu: float  # User and system, of all threads and children.
    wall: float


def cpu_seconds_so_far() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_for(*command: str | Path) -> Seconds:
    """The least of several rounds, since other work on the machine only adds time."""
    samples = []
    for _ in range(ROUNDS):
        cpu, wall = cpu_seconds_so_far(), time.perf_counter()
        subprocess.run(command, check=True)
        samples.append(Seconds(cpu_seconds_so_far() - cpu, time.perf_counter() - wall))
    return Seconds(
        min(each.cpu for each in samples), min(each.wall for each in samples)
    )


def translate(brcc: str, text: str, folder: Path) -> Seconds:
    source = folder / "source.br"
    source.write_text(text)
    return seconds_for(brcc, "-o", folder / "out", source)


def report_files(brcc: str, folder: Path) -> None:
    print("| File | brcc, CPU s | brcc, wall s | Written, KB | `g++ -O2`, s |")
    print("|---|--:|--:|--:|--:|")
    compiler = os.environ.get("CXX", "g++")
    for name, text in FILES.items():
        ours = translate(brcc, text, folder)
        kilobytes = sum(path.stat().st_size for path in folder.glob("out*")) / 1000
        flags = ["-O2", "-c", f"-I{ROOT}/include", f"-o{os.devnull}"]
        host = seconds_for(compiler, *flags, folder / "out.cpp")
        cells = f"{ours.cpu:.2f} | {ours.wall:.2f} | {kilobytes:.0f} | {host.cpu:.2f}"
        print(f"| {name} | {cells} |", flush=True)


def report_growths(brcc: str, folder: Path) -> None:
    print("| One kernel with n | n | CPU s | at 2n | at 4n |\n|---|--:|--:|--:|--:|")
    for name, source_of, count in GROWTHS:
        times = [translate(brcc, source_of(count * n), folder) for n in (1, 2, 4)]
        cells = " | ".join(f"{each.cpu:.2f}" for each in times)
        print(f"| {name} | {count} | {cells} |", flush=True)


def main(brcc: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        report_files(brcc, Path(name))
        print()
        report_growths(brcc, Path(name))


if __name__ == "__main__":
    main(sys.argv[1])
