"""Other types named half and bfloat16 beside Brook's: a program's own, and CUDA's."""

import shutil
from pathlib import Path

from workspace import BUILD, CXX, LINK, Workspace

OWN_STRUCT = """
kernel void widen(bfloat16 a<>, out int b<>) { b = a.bits + 1; }
int main(void) {
    bfloat16 host[1] = {{6}}, own<1>;
    short raw<1>;
    int result<1>, value;
    streamRead(raw, host);
    streamRead(own, &host[0].bits);
    widen(own, result);
    streamWrite(result, &value);
    return value;
}
"""
OWN_NUMBER = """
kernel void widen(bfloat16 a<>, out int b<>) { b = a + 1; }
int main(void) {
    bfloat16 host = 6, own<1>;
    int result<1>, value;
    streamRead(own, &host);
    widen(own, result);
    streamWrite(result, &value);
    return value;
}
"""

KERNELS = """
kernel void mix(half gain, half2 shift, half a<>, bfloat16 b<>, out half2 c<>) { c = gain * a + b + shift; }
reduce void total(half2 c<>, reduce half sum<>) { sum += c.x + c.y; }
"""
BROOKS = """#include <brook/brook.h>
#include <brook/core/bfloat16.h>
#include "kernels.h"
"""
CUDAS = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuda_runtime.h>\n"
CALLER = """
#ifdef __CUDACC__
__global__ void onDevice(half* a, half2* b) { *b = __half2half2(*a + *a); }
#endif
int main() {
    const __half three = __float2half(3);
    const __nv_bfloat16 five = __float2bfloat16(5);
    brook::Stream<half> a{1};
    brook::Stream<bfloat16> b{1};
    brook::Stream<__half2> c{1};
    brook::Stream<half4> unused{1};
    a.read(&three);
    b.read(&five);
    mix(half(2.0f), __floats2half2_rn(1, 2), a, brook::Stream<__nv_bfloat16>(b), c);
    half sum;
    total(c, sum);
    __half2 pair;
    c.write(&pair);
    const float2 both = __half22float2(pair);
    return both.x == 12 && both.y == 13 ? (int)(float)sum : 1;
}
"""


class OwnBfloat16(Workspace):
    def test_that_kernels_use(self):
        self.write("own.h", "namespace my { struct bfloat16 { short bits; }; }\n")
        for source in (
            "struct bfloat16 { short bits; };" + OWN_STRUCT,
            '#include "own.h"\nusing namespace my;' + OWN_STRUCT,
            "typedef unsigned short bfloat16;" + OWN_NUMBER,
        ):
            self.write("main.br", source)
            self.brcc("--run", "main.br", status=7, CXXFLAGS="-O0")

    def test_from_a_header_that_brcc_does_not_find(self):
        self.write("far/own.h", "class bfloat16 { public: int get() { return 7; } };\n")
        self.write(
            "main.br", "#include <own.h>\nint main() { return bfloat16().get(); }"
        )
        self.brcc("--run", "main.br", status=7, CXXFLAGS="-O0 -Ifar")


class CudasHeaders(Workspace):
    def test_come_before_or_after_brooks(self):
        if not shutil.which("nvcc"):
            self.skipTest("there is no nvcc")
        headers = Path(shutil.which("nvcc")).resolve().parents[1] / "include"
        self.write("kernels.br", KERNELS)
        self.brcc("kernels.br")
        self.command(CXX, "-c", f"-I{BUILD}/include", "kernels.cpp")
        strict = ["-Wall", "-Wextra", "-Werror", "-idirafter", headers]
        for includes in BROOKS + CUDAS, CUDAS + BROOKS:
            self.write("main.cpp", includes + CALLER)
            self.command(CXX, *strict, "main.cpp", "kernels.o", *LINK)
            self.command("./a.out", status=25)
            self.write("main.cu", includes + CALLER)
            rpath = ["-Xlinker", f"-rpath,{BUILD}/lib"]
            plain = [word for word in LINK if not word.startswith("-Wl")]
            self.command("nvcc", "main.cu", "kernels.o", *plain, *rpath)
            self.command("./a.out", status=25)
