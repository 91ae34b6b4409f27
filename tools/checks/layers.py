"""Usage: layers.py [ROOT]

Fails if a file includes one of a later layer. docs/architecture.md says what each layer is for.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A file belongs to the longest of these folders that holds it, and may include that one and those
# before it.
LAYERS = [
    "include",
    "compiler/support",
    "compiler/module",
    "compiler/formulas",
    "compiler/ir",
    "compiler/analysis",
    "compiler/passes",
    "compiler/codegen/common",
    "compiler/codegen/gpu",
    "compiler/codegen/cpu",
    "compiler/codegen/cpu/llvm",
    "compiler/codegen/emit",
    "compiler/frontend/scan",
    "compiler/frontend/clang",
    "compiler/frontend/syntax",
    "compiler/frontend/check",
    "compiler/frontend",
    "compiler/host",
    "compiler/driver",
    "runtime/base",
    "runtime/device",
    "runtime/kernel",
    "runtime/launch",
    "runtime/graph",
    "runtime/slabs/serve",
    "runtime/slabs",
    "runtime/api",
    "runtime/compat",
    "runtime/algorithms",
    "runtime/python",
]
# libbrook links neither LLVM nor Clang.
ONLY_IN_BRCC = (
    "compiler/codegen/cpu/llvm",
    "compiler/frontend",
    "compiler/host",
    "compiler/driver",
)
SEARCHED = ["include", "compiler", "runtime"]
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.*?)[">]')


def layer_of(path: Path) -> str | None:
    holders = [layer for layer in LAYERS if path.is_relative_to(layer)]
    return max(holders, key=len) if holders else None


def may_include(layer: str, other: str) -> bool:
    if layer.startswith("runtime") and other.startswith(ONLY_IN_BRCC):
        return False
    return LAYERS.index(other) <= LAYERS.index(layer)


def included_layer(root: Path, source: Path, name: str) -> str | None:
    """Gives None for a header of the system's, or a generated one."""
    for folder in [source.parent, *(root / each for each in SEARCHED)]:
        if (folder / name).is_file():
            return layer_of((folder / name).resolve().relative_to(root))
    return None


def faults_in(root: Path, source: Path) -> Iterator[str]:
    path = source.relative_to(root)
    layer = layer_of(path)
    if layer is None:
        yield f"{path}: its folder is no layer"
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        found = INCLUDE.match(line)
        other = found and included_layer(root, source, found[1])
        if other and not may_include(layer, other):
            yield f"{path}:{number}: {layer} may not include {other}"


def main() -> None:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()
    faults = [
        fault
        for folder in SEARCHED
        for source in sorted((root / folder).rglob("*"))
        if source.suffix in (".h", ".hpp", ".cpp", ".br", ".brh")
        for fault in faults_in(root, source)
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
