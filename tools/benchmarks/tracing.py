"""Times whole programs with and without BRT_TRACE, on the back end that BRT_RUNTIME names.

Usage: tracing.py ROUNDS PROGRAM...
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def milliseconds_for(program: Path, folder: str, **variables: str) -> float:
    environment = os.environ | variables
    start = time.perf_counter()
    subprocess.run(
        [program], check=True, cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    return 1000 * (time.perf_counter() - start)


def report(program: Path, rounds: int, folder: str) -> tuple[float, float]:
    milliseconds_for(program, folder)  # It fills the kernel cache.
    pairs = [
        (
            milliseconds_for(program, folder),
            milliseconds_for(program, folder, BRT_TRACE="trace.json"),
        )
        for _ in range(rounds)
    ]
    plain, traced = (statistics.median(times) for times in zip(*pairs))
    print(f"| {program.name} | {plain:.1f} | {traced:.1f} | {traced / plain - 1:.1%} |")
    return plain, traced


def main(rounds: int, programs: list[str]) -> None:
    print("| Program | Plain, ms | Traced, ms | Cost |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        pairs = [report(Path(each).resolve(), rounds, folder) for each in programs]
    plain, traced = (sum(times) for times in zip(*pairs))
    print(f"| all | {plain:.1f} | {traced:.1f} | **{traced / plain - 1:.1%}** |")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
