"""Times brcc on three files, beside the host compiler on what brcc writes.

Usage: compile_time.py BRCC
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 3


def long_source(line_count: int) -> str:
    """Kernels of 50 lines, which differ so that nothing can be shared."""
    lines: list[str] = []
    while len(lines) < line_count:
        number = len(lines)
        lines += [
            f"kernel void k{number}(float a<>, float b[], int n, out float o<>) {{",
            "    float t = a;",
            "    int i;",
        ]
        for step in range(number, number + 9):
            lines += [
                f"    t = t * {step}.5f + a;",
                f"    if (t > {step}.0f) t = t - a * a;",
                f"    t += abs(t - {step}.25f);",
                f"    t = a < {step}.0f ? t : t * 0.5f;",
                f"    t -= a * {step}.75f;",
            ]
        lines += ["    for (o = t, i = 0; i < n; i++) o += b[i];", "}"]
    return "\n".join(lines) + "\n"


def seconds_for(*command: str | Path) -> float:
    samples = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        subprocess.run(command, check=True)
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def report(brcc: str, name: str, source: Path, folder: Path) -> None:
    ours = seconds_for(brcc, "-o", folder / "out", source)
    compiler = os.environ.get("CXX", "g++")
    output = folder / "out.cpp"
    host = seconds_for(
        compiler, "-O2", "-c", f"-I{ROOT}/include", f"-o{output}.o", output
    )
    lines = len(source.read_text().splitlines())
    print(f"| {name} | {lines} | {ours:.2f} | {host:.2f} | **{host / ours:.2f}** |")


def main(brcc: str) -> None:
    print("| File | Lines | brcc, s | `g++ -O2`, s | Speed |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report(brcc, "small: saxpy.br", ROOT / "samples/saxpy.br", folder)
        report(brcc, "typical: nbody.br", ROOT / "samples/nbody.br", folder)
        for line_count in (500, 5000):
            source = folder / "long.br"
            source.write_text(long_source(line_count))
            report(brcc, "kernels only", source, folder)


if __name__ == "__main__":
    main(sys.argv[1])
