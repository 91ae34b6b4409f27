"""What can be known of the CUDA path without a GPU."""

import re
import shutil
import unittest

from workspace import BUILD, ROOT, Workspace


def ptx_built_from(source):
    target = BUILD / f"tests/generated/{source.parent.name}_{source.stem}"
    text = next(target.glob("*/*_gpu.h")).read_text().partition("FileImage file")[2]
    lines = re.findall(r'^"(.*)"', text.partition("announced")[0], re.MULTILINE)
    return "".join(lines).encode().decode("unicode_escape")


@unittest.skipUnless(shutil.which("ptxas"), "there is no ptxas")
class Ptx(Workspace):
    def test_every_program_assembles(self):
        sources = [*ROOT.glob("samples/*.br"), *ROOT.glob("tests/corpus/*.br")]
        for source in sources:
            with self.subTest(source.name):
                self.write("kernels.ptx", ptx_built_from(source))
                self.command("ptxas", "-arch=sm_90", "-O0", "kernels.ptx")

    def test_a_streaming_kernel_moves_sixteen_bytes_and_is_not_contracted(self):
        ptx = self.brcc("--emit=ptx", ROOT / "samples/saxpy.br").stdout
        self.assertIn("ld.global.v4.", ptx)
        self.assertIn("st.global.v4.", ptx)
        self.assertNotIn("fma.", ptx)
