"""What the scripts share that write one program, and run it on several back ends."""

import argparse
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
SKIPPED = 77


def option_parser(description, count):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("back_ends", nargs="*", help="as tests/on_back_end takes")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=count, help="of kernels")
    parser.add_argument("--keep", type=Path, help="a folder for the program")
    return parser


def brcc_command(options):
    return [
        options.build.resolve() / "bin/brcc",
        f"-I{HERE}",
        f"-I{HERE.parent / 'corpus'}",
    ]


def build_and_run(options, source, optimization, *brcc_options):
    """Gives the script's exit status."""
    executable = source.with_suffix("")
    flags = {
        "CXXFLAGS": f"{optimization} -w -s -fwrapv -std=c++17",
        "BRT_NVRTC": "none",
    }
    command = [*brcc_command(options), *brcc_options, "--exe", "-o", executable, source]
    subprocess.run(command, env=os.environ | flags, check=True)
    brinfo = options.build.resolve() / "bin/brinfo"
    statuses = set()
    for back_end in options.back_ends:
        print(back_end, flush=True)
        command = [HERE.parent / "on_back_end", brinfo, back_end, executable]
        statuses.add(subprocess.run(command).returncode)
    return 1 if statuses - {0, SKIPPED} else SKIPPED if statuses == {SKIPPED} else 0
