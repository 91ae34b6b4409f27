"""Usage: alone.py BUILD

Fails unless each source compiles with no other before it. A unity build hides a missing include,
and any build hides one in a header that no source includes first.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^#include ["<](.*)[">]', re.MULTILINE)

Commands = dict[Path, list[str]]


def commands_in(build: Path) -> tuple[Commands, Commands]:
    """Without their files: those of sources in a unit, and those of all the others."""
    united: Commands = {}
    single: Commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        words = shlex.split(entry["command"])
        command = words[: words.index("-o")]
        if source.parent.name == "Unity":
            united |= {
                Path(name): command for name in INCLUDE.findall(source.read_text())
            }
        elif source.suffix == ".cpp" and not source.is_relative_to(build):
            single[source] = command
    return united, single


def headers_beside(sources: Commands) -> Commands:
    """Those that no source includes first. Each takes the command of the nearest source."""
    proven = set()
    for source in sources:
        for name in INCLUDE.findall(source.read_text())[:1]:
            proven |= {folder / name for folder in [*source.parents, ROOT / "include"]}

    def nearest(header: Path) -> Path:
        place = (
            ROOT / "runtime/api" if header.is_relative_to(ROOT / "include") else header
        )
        return max(sources, key=lambda each: len(os.path.commonpath([each, place])))

    return {
        header: sources[nearest(header)]
        for folder in ("include", "compiler", "runtime")
        for header in (ROOT / folder).rglob("*.h*")
        if header not in proven
    }


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    united, single = commands_in(build)
    files = united | headers_beside(united | single)
    # The compiler warns of `#pragma once` in a file that it is given directly.
    empty = build / "empty.cpp"
    empty.write_text("")

    def compiles(path: Path) -> bool:
        check = [*files[path], "-fsyntax-only", "-include", str(path), str(empty)]
        return subprocess.run(["ccache", *check]).returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = zip(files, pool.map(compiles, files))
        failed = [f"{path} does not compile alone" for path, ok in results if not ok]
    sys.exit("\n".join(failed) or None)


if __name__ == "__main__":
    main()
