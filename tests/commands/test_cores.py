"""brcc compiles one file on all the cores that it may use."""

import os
import signal
import subprocess
import time

from workspace import BRCC, BUILD, Workspace


def stencils(count):
    return "".join(
        f"""kernel void stencil{n}(float a[][], out float o<>) {{
    int x = instance().x, y = instance().y;
    o = a[y][x - 1] + a[y + 1][x] * {n};
}}
"""
        for n in range(count)
    )


# NVRTC takes less trouble over this one, perhaps while another thread compiles the stencils.
HUGE = (
    "kernel void huge(float a<>, float t[], out float o<>) {\n"
    + "".join(f"o = o * a + t[a * {n}];\n" for n in range(150))
    + "}\n"
)


class Cores(Workspace):
    def test_the_output_is_the_same_on_one_core(self):
        self.write("many.br", stencils(6) + HUGE)
        found = list(BUILD.glob("nvrtc/13/nvidia/*/lib/libnvrtc.so.*"))
        nvrtc = {"BRT_NVRTC": found[0]} if found else {}
        self.brcc("many.br", **nvrtc)
        on_all = self.read("many_gpu.h")
        core = str(min(os.sched_getaffinity(0)))
        self.command("taskset", "-c", core, BRCC, "many.br", **nvrtc)
        self.assertTrue(self.read("many_gpu.h") == on_all)

    def test_an_interrupt_while_it_compiles_leaves_no_file(self):
        self.write("many.br", stencils(200))
        scratch = self.folder / "tmp"
        scratch.mkdir()
        environment = {**os.environ, "TMPDIR": str(scratch)}
        with subprocess.Popen(
            [BRCC, "many.br"], cwd=self.folder, env=environment
        ) as brcc:
            while not os.listdir(scratch) and brcc.poll() is None:
                time.sleep(0.01)
            brcc.terminate()
        self.assertEqual(brcc.returncode, -signal.SIGTERM)
        self.assertEqual(self.files(), ["many.br", "tmp"])
        self.assertEqual(os.listdir(scratch), [])
