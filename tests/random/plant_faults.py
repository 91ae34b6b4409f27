#!/usr/bin/env python3
"""Shows that the random kernels bite: each fault below, planted in brcc, must give a wrong answer.

The sources stay as they are. A changed copy of one is linked ahead of the compiler's libraries.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BATCH = 25
MOST_KERNELS = 1000

# By source file: what it says, and what it is to say instead.
FAULTS = {
    "passes/simplify.cpp": (
        "Op::If && endsInLeave(block)) continue;",
        "Op::If && &block != &control.blocks[0]) continue;",
    ),
    "passes/define_edge_cases.cpp": (
        "b.sub(extent, b.i32(1))",
        "b.sub(extent, b.i32(2))",
    ),
    "passes/unroll.cpp": ("constantTerm() + count->step - 1)", "constantTerm())"),
    "analysis/divergence.cpp": ("if (isAwaited) blends_.insert(&store);", ""),
    "analysis/affine_forms.cpp": ("sign + (quarters >> 2);", "sign;"),
    "codegen/cpu/llvm/narrow_integers.cpp": ("!fitsUnsigned(range));", "false);"),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sources", nargs="*", default=FAULTS, help=", ".join(FAULTS))
parser.add_argument("--build", type=Path, default=ROOT / "build")
options = parser.parse_args()


def plant(source):
    right, wrong = FAULTS[source]
    text = (ROOT / "compiler" / source).read_text()
    if text.count(right) != 1:
        sys.exit(f"{source} no longer says this just once: {right}")
    (options.build / "tests/planted.cpp").write_text(text.replace(right, wrong))
    targets = ["brcc_with_fault", "brinfo", "random_harness"]
    command = ["cmake", "--build", options.build, "--target", *targets]
    subprocess.run(command, check=True, stdout=sys.stderr)


def first_wrong_answer():
    for first in range(1, MOST_KERNELS, BATCH):
        command = [HERE / "run", "--build", options.build, "--brcc", "brcc_with_fault"]
        command += ["--first", str(first), "--count", str(BATCH), "--no-shrink"]
        command += ["--timeout", "10"]  # A fault may keep a loop from ending.
        command += ["cpu/x86-64-v3", "cpu/x86-64-v3@0"]
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if result.returncode == 77:
            sys.exit("this needs a CPU with AVX2")
        if found := re.search(
            r"^seed \d+ fails on \S+: p\d+ has .*", result.stdout, re.MULTILINE
        ):
            return found[0]
    return None


def is_caught(source):
    plant(source)
    found = first_wrong_answer()
    print(f"{source}: {found or f'MISSED by {MOST_KERNELS} kernels'}", flush=True)
    return found is not None


sys.exit(0 if all([*map(is_caught, options.sources)]) else 1)
