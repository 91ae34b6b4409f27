"""What can be known of the CUDA path without a GPU."""

import base64
import contextlib
import re
import shutil
import unittest
import zlib

from workspace import BUILD, ROOT, Workspace

PRELUDE_USERS = """
const float table[3] = {1, 2, 4};
kernel void map(float4 a<>, double2 b<>, uchar4 c<>, out float4 r<>) {
    r = min(pow(a, a), table[c.x]) + float(max(pow(b.x, b.y), fmod(b.x, b.y)));
}
kernel void collect(long a<>, out long l[], out float f[], out double d[]) {
    atomicAdd(l[0], a); atomicMin(l[1], a); atomicXor(l[2], a);
    atomicAdd(f[0], a); atomicAdd(d[0], a); atomicMax(d[1], a);
}
Attribute[GroupSize(64, 1, 1)]
kernel void inGroups(int a<>, out int b<>) { b = groupSum(a); }
reduce void sum(float a<>, reduce float total<>) { total += a; }
"""


def ptx_built_from(source):
    """Each piece of PTX, which is a zlib stream among the embedded module's records."""
    target = BUILD / f"tests/generated/{source.parent.name}_{source.stem}"
    text = next(target.glob("*/*_gpu.h")).read_text().partition("FileImage file")[2]
    lines = re.findall(r'^"(.*)"', text.partition("announced")[0], re.MULTILINE)
    module = memoryview(base64.b64decode("".join(lines) + "=="))
    for start in re.finditer(rb"\x78\x9c", module):
        with contextlib.suppress(zlib.error):
            piece = zlib.decompressobj().decompress(module[start.start() :])
            if b".target sm_" in piece:
                yield piece


needs_ptxas = unittest.skipUnless(shutil.which("ptxas"), "there is no ptxas")


class Ptx(Workspace):
    def assemble(self, ptx):
        self.write("kernels.ptx", ptx)
        self.command("ptxas", "-arch=sm_90", "-O0", "kernels.ptx")

    @needs_ptxas
    def test_every_program_assembles(self):
        sources = [*ROOT.glob("samples/*.br"), *ROOT.glob("tests/corpus/*.br")]
        for source in sources:
            with self.subTest(source.name):
                pieces = list(ptx_built_from(source))
                self.assertTrue(pieces)
                for piece in pieces:
                    self.assemble(piece)

    def test_each_nvrtc_compiles_what_the_prelude_offers(self):
        self.write("all.br", PRELUDE_USERS)
        for major in (11, 12, 13):
            with self.subTest(major):
                found = list(BUILD.glob(f"nvrtc/{major}/nvidia/*/lib/libnvrtc.so.*"))
                if not found:
                    self.skipTest(f"tools/test has not installed NVRTC {major}")
                for options in ([], ["--fast-math"]):
                    ptx = self.brcc(
                        "--emit=ptx", *options, "all.br", BRT_NVRTC=found[0]
                    ).stdout
                    self.assertIn(f"release {major}.", ptx)
                    if shutil.which("ptxas"):
                        self.assemble(ptx)

    @needs_ptxas
    def test_a_streaming_kernel_moves_sixteen_bytes_and_is_not_contracted(self):
        ptx = self.brcc("--emit=ptx", ROOT / "samples/saxpy.br").stdout
        self.assertIn("ld.global.v4.", ptx)
        self.assertIn("st.global.v4.", ptx)
        self.assertNotIn("fma.", ptx)

    def test_a_huge_kernel_keeps_its_arithmetic_and_its_arguments_in_place(self):
        found = list(BUILD.glob("nvrtc/13/nvidia/*/lib/libnvrtc.so.*"))
        if not found:
            self.skipTest("tools/test has not installed NVRTC 13")
        steps = "".join(f"o = o * a + t[a * {n}];\n" for n in range(150))
        self.write(
            "huge.br", f"kernel void k(float a<>, float t[], out float o<>) {{{steps}}}"
        )
        ptx = self.brcc("--emit=ptx", "huge.br", BRT_NVRTC=found[0]).stdout
        # The driver may contract an operation that names no rounding.
        self.assertNotRegex(ptx, r"fma\.|(add|mul)\.f32")
        self.assertNotIn(".local", ptx)
