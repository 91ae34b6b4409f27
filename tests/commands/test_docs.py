"""Compiles each `brook` block of the docs, and runs those that an `output` block follows."""

import re
import shutil

from workspace import BUILD, CXX, FORMAT, KERNEL, MAIN, ROOT, Workspace

EXAMPLE = re.compile(r"```brook\n(.*?)```\n(?:\s*```output\n(.*?)```)?", re.DOTALL)

CALLER = """#include <stdio.h>
int main() {
    float x[2] = {1, 2}, y[2] = {10, 20};
    run(2, 3, x, y);
    printf("%g %g", y[0], y[1]);
}
"""


def block(page, language, start=""):
    text = (ROOT / "docs" / page).read_text()
    return re.search(f"```{language}\n({start}.*?)```", text, re.DOTALL)[1]


class Docs(Workspace):
    def test_examples(self):
        pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        examples = [e for page in pages for e in EXAMPLE.findall(page.read_text())]
        self.assertTrue(examples)
        for source, output in examples:
            with self.subTest(source):
                self.write("example.br", source)
                if "main(" in source:
                    status = int("/* The exit status is 1" in source)
                    result = self.brcc("-Werror", "--run", "example.br", status=status)
                    self.assertEqual(result.stderr + result.stdout, output)
                else:
                    self.brcc("-Werror", "--emit=ir", "example.br")

    def test_the_tutorials_job_in_brook_and_opencl(self):
        source = block("tutorial.md", "brook", "kernel void saxpy")
        self.write("job.br", source + CALLER)
        self.assertEqual(self.output_of("job.br"), "13 26")
        self.write("job.cpp", block("tutorial.md", "opencl") + CALLER)
        self.command(CXX, "job.cpp", "-l:libOpenCL.so.1")
        self.assertEqual(self.command("./a.out").stdout, "13 26")

    def test_the_examples_in_cuda(self):
        if not shutil.which("nvcc"):
            self.skipTest("there is no nvcc")
        access = (
            "#include <brook/interop.h>\n__global__ void myKernel(float*) {}\n"
            "void f(brook::stream s, cudaStream_t cudaStream, int blocks, int threads)"
        ) + block("interop.md", "cpp")
        self.write("job.cu", block("tutorial.md", "cuda") + access)
        self.command("nvcc", "-c", f"-I{BUILD}/include", "job.cu")

    def test_the_makefile(self):
        self.write("Makefile", block("building.md", "make"))
        self.write("foo.br", KERNEL + MAIN)
        self.command(
            "make",
            "foo",
            PATH=f"{BUILD}/bin:/usr/bin",
            PKG_CONFIG_PATH=f"{BUILD}/lib/pkgconfig",
        )
        result = self.command("./foo", LD_LIBRARY_PATH=f"{BUILD}/lib")
        self.assertEqual(result.stdout, "42\n")

    def test_the_makefile_for_a_module(self):
        self.write("Makefile", block("modules.md", "make"))
        self.write("foo.br", KERNEL)
        self.command("make", PATH=f"{BUILD}/bin:/usr/bin")
        self.assertEqual(self.files(), ["Makefile", "foo.br", "foo.brm", "foo.d"])
        self.assertIn(f"libbrook.so.{FORMAT}`", (ROOT / "docs/modules.md").read_text())

    def test_the_example_in_c(self):
        self.write("twice.br", block("c-api.md", "brook"))
        self.write("main.c", block("c-api.md", "c"))
        script = block("c-api.md", "sh").replace("cc main.c", "cc $STRICT main.c")
        static = script.replace(
            "--libs brook)", "--libs --static brook) -static -lstdc++"
        )
        for commands in (script, static):
            result = self.command(
                "sh",
                "-ec",
                commands,
                STRICT="-std=c99 -pedantic -Wall -Wextra -Werror",
                PATH=f"{BUILD}/bin:/usr/bin",
                PKG_CONFIG_PATH=f"{BUILD}/lib/pkgconfig",
                LD_LIBRARY_PATH=f"{BUILD}/lib",
                BRT_RUNTIME="cpu",
            )
            self.assertEqual(result.stdout, "6\n")

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            links = re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text())
            for path, anchor in links:
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    text = re.sub(r"[^\w\s#-]", "", target.read_text().lower())
                    self.assertIn(f"#-{anchor}\n", text.replace(" ", "-"), page.name)
