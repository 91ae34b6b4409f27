"""Runs brcc and what it builds as a user would, in a fresh folder."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BROOK_BUILD"])
BRCC = BUILD / "bin/brcc"
CXX = os.environ.get("CXX", "c++")
FORMAT = int(
    re.search(r"FORMAT (\d+)", (ROOT / "include/brook/core/format.h").read_text())[1]
)
LINK = [f"-I{BUILD}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lbrook"]

KERNEL = "kernel void twice(float a<>, out float b<>) { b = 2 * a; }\n"
MAIN = """#include <stdio.h>
int main(void) {
    float value = 21, s<1>;
    streamRead(s, &value);
    twice(s, s);
    streamWrite(s, &value);
    printf("%g\\n", value);
    return 0;
}
"""


class Workspace(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    @classmethod
    def shared_program(cls, name, source, **variables):
        """Builds a program that lasts for all tests of the class."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        program = Path(folder.name) / name
        subprocess.run(
            [BRCC, "--exe", "-o", program, Path(__file__).parent / source],
            cwd=folder.name,
            env=os.environ | variables,
            check=True,
        )
        return program

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, name):
        return (self.folder / name).read_text()

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def command(self, *words, status=0, **variables):
        result = subprocess.run(
            words,
            cwd=self.folder,
            env={**os.environ, "BRT_CACHE_DIR": f"{BUILD}/tests/cache", **variables},
            capture_output=True,
            text=True,
            errors="replace",
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def brcc(self, *words, **options):
        return self.command(BRCC, *words, **options)

    def output_of(self, *words, **variables):
        return self.brcc("--run", *words, **variables).stdout
