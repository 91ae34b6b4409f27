"""What can be known of the CUDA path without a GPU."""

import shutil
import unittest

from workspace import ROOT, Workspace


@unittest.skipUnless(shutil.which("ptxas"), "there is no ptxas")
class Ptx(Workspace):
    def test_every_program_assembles(self):
        for source in [*ROOT.glob("samples/*.br"), *ROOT.glob("tests/corpus/*.br")]:
            with self.subTest(source.name):
                self.brcc("--emit=ptx", "-o", "kernels.ptx", source)
                self.command("ptxas", "-arch=sm_90", "-O1", "kernels.ptx")

    def test_a_streaming_kernel_moves_sixteen_bytes_and_is_not_contracted(self):
        ptx = self.brcc("--emit=ptx", ROOT / "samples/saxpy.br").stdout
        self.assertIn("ld.global.v4.", ptx)
        self.assertIn("st.global.v4.", ptx)
        self.assertNotIn("fma.", ptx)
