"""brcc --module, and the module that generated C++ embeds."""

import shutil

from workspace import CXX, FORMAT, KERNEL, LINK, MAIN, Workspace

WAVE = "kernel void twice(float a<>, out float b<>) { b = 2 * a + fmod(a, 3.0f); }\n"


class ModuleFiles(Workspace):
    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def test_needs_no_compiler_and_leaves_one_file(self):
        self.write("foo.br", WAVE + MAIN)
        (self.folder / "tmp").mkdir()
        self.brcc("--module", "foo.br", PATH="", TMPDIR="tmp")
        self.assertEqual(self.files(), ["foo.br", "foo.brm", "tmp"])
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        header = b"\x89BRM\r\n\x1a\n" + FORMAT.to_bytes(4, "little")
        self.assertTrue(self.bytes_of("foo.brm").startswith(header))

    def test_the_same_source_gives_the_same_bytes(self):
        self.write("foo.br", WAVE)
        for name in ("one", "other"):
            self.brcc("--module", "-o", name, "foo.br")
        self.assertEqual(self.bytes_of("one"), self.bytes_of("other"))

    def test_replaces_only_a_module_and_only_with_a_whole_one(self):
        self.write("foo.br", KERNEL)
        self.write("notes.txt", "mine")
        for name in ("notes.txt", "foo.br"):
            self.brcc("--module", "-o", name, "foo.br", status=1)
        self.assertEqual(
            [self.read("notes.txt"), self.read("foo.br")], ["mine", KERNEL]
        )
        self.brcc("--module", "foo.br")
        first = self.bytes_of("foo.brm")
        self.write("foo.br", KERNEL.replace("2", "missing"))
        self.brcc("--module", "foo.br", status=1)
        self.assertEqual(self.bytes_of("foo.brm"), first)
        self.write("foo.br", WAVE)
        self.brcc("--module", "foo.br")
        self.assertNotEqual(self.bytes_of("foo.brm"), first)
        self.assertEqual(self.files(), ["foo.br", "foo.brm", "notes.txt"])

    def test_writes_a_rule_for_make(self):
        self.write("factor.h", "#define FACTOR 2\n")
        self.write("foo.br", '#include "factor.h"\n' + KERNEL.replace("2", "FACTOR"))
        for _ in range(2):
            self.brcc("--module", "-MD", "foo.br")
        self.assertRegex(self.read("foo.d"), r"(?s)^foo\.brm:.*factor\.h")


class Embedding(Workspace):
    def generate(self):
        self.write("foo.br", WAVE + MAIN)
        self.brcc("foo.br")

    def test_code_of_another_format_does_not_compile(self):
        self.generate()
        text = self.read("foo.cpp")
        self.write("foo.cpp", text.replace(f"FORMAT != {FORMAT}", "FORMAT != 1"))
        result = self.command(CXX, "-fsyntax-only", "foo.cpp", LINK[0], status=1)
        self.assertIn("Rerun brcc", result.stderr)

    def test_a_damaged_module_is_an_error(self):
        self.generate()
        before, mark, after = self.read("foo_gpu.h").partition('"iUJSTQ0KGg')
        changed = after[:100] + ("B" if after[100] == "A" else "A") + after[101:]
        self.write("foo_gpu.h", before + mark + changed)
        self.command(CXX, "foo.cpp", *LINK)
        self.assertIn(
            "the code generated from foo.br is damaged: its checksum is wrong; rerun brcc",
            self.command("./a.out", status=1).stderr,
        )

    def test_vector_code_reaches_the_math_library_however_it_is_linked(self):
        self.generate()
        static = ["-static", *LINK, "-lz", "-pthread"]
        for compiler, *flags in [
            (CXX, "-no-pie", "-masm=intel", "-Wl,--gc-sections", *LINK),
            (CXX, "-O2", "-flto", *static),
            ("clang++-19", "-masm=intel", "-fuse-ld=lld-19", *LINK),
        ]:
            with self.subTest(flags):
                self.command(compiler, "foo.cpp", *flags)
                self.assertEqual(
                    self.command("./a.out", BRT_RUNTIME="cpu").stdout, "42\n"
                )

    def test_a_debugger_names_vector_code_and_finds_its_caller(self):
        if not shutil.which("gdb"):
            self.skipTest("there is no gdb")
        self.generate()
        self.command(CXX, "foo.cpp", *LINK)
        steps = ["rbreak ^brook_twice", "run", "nexti 40", "backtrace"]
        result = self.command(
            "gdb",
            "-batch",
            *(word for step in steps for word in ("-ex", step)),
            "./a.out",
            BRT_RUNTIME="cpu",
            BRT_CPU_ISA="x86-64",
            BRT_FUSION="0",
        )
        self.assertRegex(result.stdout, r"(?s)#0 .* in brook_twice_.* in main ")
