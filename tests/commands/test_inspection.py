"""The debugger, the profilers' view of kernels, brinfo, and a device that goes wrong."""

import json
import os
import re
import shutil

from workspace import BUILD, CXX, KERNEL, LINK, MAIN, Workspace

BRINFO = BUILD / "bin/brinfo"

DEBUGGED = """typedef struct { float2 at; int kind; } Item;
kernel float halved(float a) {
    return a / 2;
}
kernel void work(float a<>, out float b<>) {
    Item t1 = {float2(a, 7), 3};
    float weights[2] = {halved(a + 10), 5};
    for (int i = 0; i < 2; i++)
        b += weights[i] * t1.at.x + t1.at.y;
    b += t1.kind + a;
}
""" + MAIN.replace("twice", "work")

# What NVTX calls when NVTX_INJECTION64_PATH names a library.
TOOL = """#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
static int push(const char* name) { return printf("<%s>", name); }
static int pop() { return printf("</>"); }
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tableOf) {
    NvtxFunctionTable table;
    unsigned size;
    ((const NvtxExportTableCallbacks*)tableOf(NVTX_ETID_CALLBACKS))
        ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
"""

CUDA_CALLER = """#include "k.h"
int main() {
    brook::Stream<double> r{1};
    double results[2];
    first({0, 0, 100}, {0, 20}, {0, 0, 0, 3}, r);
    r.write(&results[0]);
    second(brook::Stream<int>{1}, {0, 0, 100}, {0, 20}, {0, 0, 0, 3}, r);
    r.write(&results[1]);
    printf("%g %g", results[0], results[1]);
}
"""


class Tools(Workspace):
    def test_gdb_stops_on_a_line_and_prints_variables(self):
        if not shutil.which("gdb"):
            self.skipTest("there is no gdb")
        self.write("foo.br", DEBUGGED)
        self.brcc("-g", "--exe", "foo.br")
        steps = ["break foo.br:3", "run", "print a", "delete", "break foo.br:9"]
        steps += ["continue", "print a", "print t1", "print weights", "continue"]
        steps += ["print i", "print b", "set var b = 0", "delete", "continue"]
        options = [word for step in steps for word in ("-ex", step)]
        gdb = ["gdb", "--batch", "--nx", *options, "./foo"]
        text = self.command(*gdb, BRT_RUNTIME="reference").stdout
        self.assertRegex(text, r"brook_work.* at .*foo.br:9\n9\s+b \+= weights")
        self.assertEqual(
            re.findall(r"^\$\d+ = (?:.*: )?(.*)", text, re.MULTILINE),
            ["31", "21", "{at = {x = 21, y = 7}, kind = 3}", "{15.5, 5}", "1", "353.5"],
        )
        self.assertIn("\n136\n", text)

    def test_vector_code_has_symbols_with_sizes_for_perf(self):
        self.write("foo.br", KERNEL + MAIN)
        self.brcc("--exe", "foo.br")
        symbols = self.command("readelf", "--syms", "--wide", "foo").stdout
        self.assertRegex(symbols, r" [1-9]\d+ FUNC .* brook_twice_general\w*_256")

    def test_nvtx_ranges_name_kernels(self):
        headers = os.environ["NVTX_HEADERS"]
        if headers.endswith("NOTFOUND"):
            self.skipTest("there is no NVTX header")
        self.write("tool.cpp", TOOL)
        self.command(CXX, "-shared", "-fPIC", f"-I{headers}", "tool.cpp")
        self.write("foo.br", KERNEL + MAIN)
        tool = {"NVTX_INJECTION64_PATH": str(self.folder / "a.out")}
        text = self.output_of("foo.br", BRT_RUNTIME="cpu", **tool)
        self.assertIn(
            "<kernel 'twice'><twice></></><streamWrite><download></></>", text
        )

    def test_the_check_names_an_element_that_differs_from_reference(self):
        self.write("foo.br", KERNEL + MAIN)
        self.brcc("foo.br")
        code = self.read("foo_gpu.h")
        self.assertIn("2.0f", code)
        self.write("foo_gpu.h", code.replace("2.0f", "3.0f"))
        self.command(CXX, "foo.cpp", *LINK)
        result = self.command("./a.out", BRT_RUNTIME="cpu", BRT_CHECK="1")
        self.assertEqual(result.stdout, "42\n")
        self.assertRegex(
            result.stderr,
            r"^brook: check: foo.br:1: kernel 'twice': 'b\[0\]' is 42 on cpu: .*"
            r", but 63 on reference\n$",
        )


class Profile(Workspace):
    SOURCE = """kernel void red(float u[][], out float next<>) {
    int x = instance().x, y = instance().y;
    if ((x + y) % 2 == 0) next = u[y][x + 1];
}
kernel void rows(int n, float a[][], out float sum<>) {
    for (int k = instance().x; k < n; k++) sum += a[0][k];
}
int main(int count, char** arguments) {
    float u<64, 64>, sum<64>;
    if (count > 1) red(u, u.domain(int2(0, 0), int2(32, 64))); else red(u, u);
    rows(count > 1 ? 65 : 64, u, sum);
    return 0;
}
"""

    def test_names_schedules_what_refused_them_and_hidden_copies(self):
        self.write("k.br", self.SOURCE)
        self.brcc("--exe", "-o", "k", "k.br")
        variables = {"BRT_PROFILE": "1", "BRT_RUNTIME": "cpu"}
        whole = self.command("./k", **variables).stderr
        if "tiles" not in whole:
            self.skipTest("this processor has only the general variant")
        self.assertRegex(whole, r"\d+%  red +k.br:1 +tiles\n")
        self.assertRegex(whole, r"  rows +k.br:5 +scalar\n")
        self.assertNotRegex(whole, r"%  (hidden )?copy")
        part = self.command("./k", "domain", **variables).stderr
        self.assertRegex(part, "hidden copy for red +k.br:1 +'u' overlaps the output")
        self.assertIn("not scalar, since the sizes leave room for a subscript", part)


class BesideCuda(Workspace):
    def test_cudas_vectors_reach_a_kernel(self):
        if not shutil.which("nvcc"):
            self.skipTest("there is no nvcc")
        constants = "double3 a, double2 b, double4 c, out double r<>"
        body = "{ r = a.z + b.y + c.w; }\n"
        generic = f"template <typename T> kernel void second(T t<>, {constants}) {body}"
        instance = "template kernel void second<int>(...);\n"
        kernels = f"kernel void first({constants}) {body}" + generic
        self.write("k.br", kernels + instance)
        self.write("main.cu", CUDA_CALLER)
        self.brcc("k.br")
        self.command("nvcc", "-c", f"-I{BUILD}/include", "main.cu")
        self.command("nvcc", "main.o", "k.cpp", *LINK[:2], "-lbrook")
        result = self.command("./a.out", LD_LIBRARY_PATH=f"{BUILD}/lib")
        self.assertEqual(result.stdout, "123 123")


class Brinfo(Workspace):
    def back_ends(self, *options, **variables):
        facts = json.loads(self.command(BRINFO, "--json", *options, **variables).stdout)
        return {back_end["name"]: back_end for back_end in facts["backEnds"]}

    def test_json_lists_every_back_end(self):
        back_ends = self.back_ends()
        self.assertEqual(list(back_ends), ["cuda", "opencl", "cpu", "reference"])
        (device,) = back_ends["reference"]["devices"]
        self.assertEqual((device["adapter"], device["name"]), (0, "scalar C++"))

    def test_check_runs_each_device_and_advises_on_the_missing(self):
        back_ends = self.back_ends("--check", OCL_ICD_VENDORS=str(self.folder))
        self.assertTrue(back_ends["cpu"]["devices"][0]["works"])
        self.assertIn("pocl-opencl-icd", back_ends["opencl"]["advice"])

    def test_check_tells_of_a_device_that_fails(self):
        devices = self.back_ends()["opencl"]["devices"]
        if not any(device["name"].startswith("pthread") for device in devices):
            self.skipTest("there is no PoCL")
        broken = {"POCL_EXTRA_BUILD_FLAGS": "-Di32=(", "POCL_CACHE_DIR": self.folder}
        text = self.command(BRINFO, "--check", status=1, **broken).stdout
        self.assertRegex(text, r"(?s)fails: kernel 'brinfo.*advice: update this device")

    def test_an_unknown_option_is_named(self):
        self.assertIn("'--jason'", self.command(BRINFO, "--jason", status=1).stderr)
