"""Usage: scaling.py BUILD [regular expression for the rows]

Times programs on ranks and beyond a device's memory, each beside its peer. $MPIRUN names MPICH's
launcher, if that is not mpirun.mpich.
"""

import math
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BUILD = Path(sys.argv[1]).resolve()
CORES = len(os.sched_getaffinity(0))
LOOPS = str(BUILD / "benchmarks/bench_scaling")


class Run(NamedTuple):
    seconds: float
    answer: float | None


def run(*command: str, **variables: str) -> Run:
    output = subprocess.run(
        command,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    if nas := re.search(r"seconds: (\S+).*residual: (\S+),", output, re.DOTALL):
        return Run(float(nas[1]), float(nas[2]))
    numbers = [float(word) for word in output.split()]
    return Run(numbers[0], numbers[1] if len(numbers) > 1 else None)


def launcher(ranks: int) -> list[str]:
    mpirun = os.environ.get("MPIRUN", "mpirun.mpich")
    return [mpirun, "-n", str(ranks), *(["-bind-to", "core"] if ranks == CORES else [])]


def on_ranks(ranks: int, back_end: str, *command: str) -> Run:
    return run(
        *launcher(ranks), str(BUILD / "bin/brrun"), *command, BRT_RUNTIME=back_end
    )


def against_one_process(ranks: int, back_end: str, *command: str) -> tuple[Run, Run]:
    return on_ranks(ranks, back_end, *command), run(*command, BRT_RUNTIME=back_end)


def against_hand_written() -> tuple[Run, Run]:
    by_hand = run(*launcher(CORES), str(BUILD / "benchmarks/jacobi_by_hand"), "8192")
    return on_ranks(CORES, "cpu", LOOPS, "jacobi", "8192"), by_hand


def beyond_memory() -> tuple[Run, Run]:
    """Two streams go in and one comes out, each as large as the limit."""
    size = 32768
    limit = size * size * 4
    command = (LOOPS, "chain", str(size))
    ours = run(*command, BRT_RUNTIME="cuda", BRT_MEMORY_LIMIT=str(limit))
    link = run(str(BUILD / "benchmarks/bench_link"), str(2 * limit), str(limit))
    return ours, Run(link.seconds, run(*command, BRT_RUNTIME="cuda").answer)


def on_cores(*command: str) -> tuple[str, Callable[[], tuple[Run, Run]]]:
    return f"{CORES} threads", lambda: against_one_process(CORES, "cpu", *command)


ROWS: dict[str, tuple[str, Callable[[], tuple[Run, Run]]]] = {
    "Jacobi with a test each step, 8192²": on_cores(LOOPS, "jacobi", "8192"),
    "25-point wave, 512³": on_cores(LOOPS, "wave", "512"),
    "conjugate gradients, 4096²": on_cores(LOOPS, "gradients", "4096"),
    "NAS MG, class C": on_cores(str(BUILD / "tests/programs/nas_mg"), "C"),
    "Jacobi, against MPI": ("written by hand", against_hand_written),
    "GPU: 5-point time loop, 32768², on 4 ranks": (
        "one process",
        lambda: against_one_process(4, "cuda", LOOPS, "diffusion", "32768"),
    ),
    "GPU: a chain over three times the limit": ("the link", beyond_memory),
}


def main() -> None:
    has_gpu = (
        subprocess.run(
            [BUILD / "bin/brinfo"],
            env=os.environ | {"BRT_RUNTIME": "cuda"},
            stdout=subprocess.DEVNULL,
            check=False,
        ).returncode
        == 0
    )
    print("| Work | Brook, ms | Peer | Peer, ms | Speed |\n|---|--:|---|--:|--:|")
    for name, (peer, measure) in ROWS.items():
        if not re.search("".join(sys.argv[2:]), name) or (
            "GPU" in name and not has_gpu
        ):
            continue
        ours, theirs = measure()
        if not math.isclose(ours.answer or math.nan, theirs.answer or math.nan):
            sys.exit(f"{name}: Brook has {ours.answer}, and its peer {theirs.answer}")
        times = f"{1000 * ours.seconds:.4g} | {peer} | {1000 * theirs.seconds:.4g}"
        speed = theirs.seconds / ours.seconds
        print(f"| {name} | {times} | **{speed:.2f}** |", flush=True)


if __name__ == "__main__":
    main()
