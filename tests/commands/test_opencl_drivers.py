"""What differs between the OpenCL drivers that run on a CPU."""

import json

from workspace import BUILD, Workspace

BRINFO = BUILD / "bin/brinfo"

LOCAL_ARRAYS = """#include <stdio.h>
#define COUNT_IN_ARRAY(length) \\
    int counts[length]; \\
    for (int i = 0; i < n; i++) counts[(i * 7 + instance().x) % length] += i + 1; \\
    int count = counts[(instance().x + 7) % length];
kernel void alone(int n, out int b<>) { COUNT_IN_ARRAY(32768) b = count; }
Attribute[GroupSize(256, 1, 1)]
kernel void together(int n, out int b<>) { COUNT_IN_ARRAY(1024) b = groupSum(count); }
reduce void sum(int n<>, reduce int total<>) { COUNT_IN_ARRAY(16384) total += count; }
int main(void) {
    int b<512>, c<512>, total = 0, values[512] = {0};
    alone(3, b);
    sum(b, total);
    printf("%d\\n", total);
    together(3, c);
    streamWrite(c, values);
    printf("%d\\n", values[0]);
    return 0;
}
"""

COMPILES_AT_EXIT = """kernel void one(out float b<>) { b = 1; }
kernel void two(out float b<>) { b = 2; }
struct Late {
    ~Late() { two(s); s.finish(); }
    brook::Stream<float> s;
} late;
int main(void) { one(late.s = brook::Stream<float>(brook::Shape(4))); late.s.finish(); }
"""


class Pocl(Workspace):
    def setUp(self):
        super().setUp()
        pocl = self.pocl()
        if not pocl:
            self.skipTest("there is no PoCL")
        self.device = {"BRT_RUNTIME": "opencl", "BRT_ADAPTER": str(pocl["adapter"])}

    def pocl(self, *options, **variables):
        facts = json.loads(self.command(BRINFO, "--json", *options, **variables).stdout)
        devices = [
            each for back_end in facts["backEnds"] for each in back_end["devices"]
        ]
        return next(
            (each for each in devices if each["name"].startswith("pthread")), None
        )

    def test_local_arrays_stay_within_any_stack(self):
        self.write("arrays.br", LOCAL_ARRAYS)
        self.brcc("--exe", "-o", "arrays", "arrays.br")
        for kibibytes in ("8192", "2048"):
            result = self.command(
                "sh", "-c", f"ulimit -s {kibibytes}; ./arrays", **self.device
            )
            self.assertEqual((result.stdout, result.stderr), ("1024\n512\n", ""))
        result = self.command(
            "sh", "-c", "ulimit -s 1024; ./arrays || true", **self.device
        )
        self.assertRegex(result.stdout, "^1024\n")
        self.assertRegex(
            result.stderr, "kernel 'together': .* on their stacks; raise ulimit -s"
        )

    def test_compiling_after_the_compilers_end_is_an_error(self):
        self.write("late.br", COMPILES_AT_EXIT)
        self.brcc("--exe", "-o", "late", "late.br")
        result = self.command("sh", "-c", "./late; test $? -lt 128", **self.device)
        self.assertIn("the OpenCL driver has shut down", result.stderr)

    def test_brinfo_finds_its_arithmetic_exact(self):
        device = self.pocl("--check")
        self.assertTrue(device["works"])
        self.assertNotIn("differences", device)

    def test_brinfo_says_what_differs(self):
        careless = {
            "POCL_EXTRA_BUILD_FLAGS": "-cl-finite-math-only -cl-no-signed-zeros"
        }
        text = self.command(BRINFO, "--check", **careless).stdout
        self.assertRegex(text, "pthread.*: runs, but its arithmetic differs\n")
        self.assertIn("float a * 0 gives 0 in place of -0, for a = -3", text)
