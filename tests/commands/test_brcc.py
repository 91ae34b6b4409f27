import shutil

from workspace import BUILD, CXX, KERNEL, LINK, MAIN, Workspace

FILL = """int main() {
    brook::Stream<int> s{1};
    int value = 0;
    brook::fill(s, 7);
    s.write(&value);
    return value;
}
"""


class Translating(Workspace):
    def test_writes_three_files_for_any_compiler(self):
        self.write("foo.br", KERNEL + MAIN)
        self.brcc("foo.br")
        self.assertEqual(self.files(), ["foo.br", "foo.cpp", "foo.h", "foo_gpu.h"])
        strict = ["-Wall", "-Wextra", "-Werror"]
        for compiler, *flags in [
            (CXX, "-std=c++98", "-g", *strict),
            (CXX, "-std=c++2b", "-O2", "-flto", "-fPIC", *strict),
            ("clang++-19", "-O2", *strict),
        ]:
            with self.subTest(compiler=compiler, flags=flags):
                if not shutil.which(compiler):
                    self.skipTest(f"there is no {compiler}")
                self.command(compiler, *flags, "foo.cpp", *LINK)
                for back_end in ["cpu", "reference"]:
                    result = self.command("./a.out", BRT_RUNTIME=back_end)
                    self.assertEqual(result.stdout, "42\n")

    def test_the_hosts_flags_do_not_change_a_kernels_bits(self):
        kernel = (
            "kernel void twice(float a<>, out float b<>) { b = a + 1e9f - 1e9f; }\n"
        )
        self.write("foo.br", kernel + MAIN)
        flags = "-O3 -ffast-math -march=native -ffp-contract=fast"
        output = self.output_of("foo.br", CXXFLAGS=flags, BRT_RUNTIME="reference")
        self.assertEqual(output, "0\n")

    def test_an_error_leaves_the_old_output(self):
        self.write("foo.br", "kernel void k(out float o<>) { o = missing; }\n")
        self.write("foo.cpp", "earlier")
        messages = self.brcc("foo.br", status=1).stderr
        self.assertIn("foo.br:1:36: error: use of undeclared identifier", messages)
        self.assertEqual(self.files(), ["foo.br", "foo.cpp"])
        self.assertEqual(self.read("foo.cpp"), "earlier")

    def test_files_that_cannot_be_used_are_named(self):
        self.write("foo.br", KERNEL)
        for words, message in [
            (["none.br"], "cannot read 'none.br': No such file or directory"),
            (["-o", "none/foo", "foo.br"], "cannot write 'none/foo.h'"),
            (["--exe", "-o", "foo.br", "foo.br"], "would replace its source"),
            (["--emit=ir", "-o", "foo.br", "foo.br"], "would replace a source"),
        ]:
            self.assertIn(message, self.brcc(*words, status=1).stderr)
        self.assertEqual(self.files(), ["foo.br"])

    def test_keeps_a_header_that_the_source_includes(self):
        self.write("foo.h", "#define N 3\n")
        self.write("foo.br", '#include "foo.h"\n' + KERNEL)
        self.assertIn("no header is written", self.brcc("foo.br").stderr)
        self.assertEqual(self.read("foo.h"), "#define N 3\n")

    def test_does_not_hide_a_header_that_the_source_includes(self):
        self.write("foo.h", "static const int three = 3;\n")
        self.write(
            "foo.br", '#include "foo.h"\nint main() { return three - 3; }\n' + KERNEL
        )
        (self.folder / "built").mkdir()
        self.brcc("-o", "built/foo", "foo.br")
        self.command(CXX, "-I.", "built/foo.cpp", *LINK)
        self.command("./a.out")

    def test_writes_the_files_that_it_read_for_make(self):
        self.write("a $b#.h", '#include "inner.h"\n#include <missing.h>\n')
        self.write("inner.h", "")
        self.write("foo.br", '#include "a $b#.h"\n' + KERNEL)
        self.brcc("-MD", "foo.br")
        self.write("Makefile", "foo.cpp:\n\t@echo stale\ninclude foo.d\n")
        self.assertNotIn("stale", self.command("make").stdout)
        for changed in ("./a $b#.h", "./inner.h"):
            self.assertIn("stale", self.command("make", "-W", changed).stdout)

    def test_prints_each_form(self):
        self.write("foo.br", KERNEL)
        for form, mark in [
            ("ir", 'kernel "twice"'),
            ("cuda", "__global__"),
            ("opencl", "__kernel"),
            ("llvm", "fmul <"),
            ("cpp", '#line 1 "foo.br"'),
        ]:
            self.assertIn(mark, self.brcc(f"--emit={form}", "foo.br").stdout)

    def test_only_fast_math_contracts(self):
        self.write("foo.br", KERNEL)
        fast = self.brcc("--emit=llvm", "--fast-math", "foo.br").stdout
        self.assertIn("contract", fast)
        self.assertNotIn("contract", self.brcc("--emit=llvm", "foo.br").stdout)

    def test_help_and_version(self):
        self.assertIn("--emit=form", self.brcc("--help").stdout)
        self.assertRegex(self.brcc("--version").stdout, r"^brcc \d+\.\d+\.\d+\n$")


class Building(Workspace):
    def test_a_program_of_several_files_needs_no_environment(self):
        self.write("one/k.br", KERNEL)
        self.write("two/k.br", "void twice(float a<>, float b<>);\n" + MAIN)
        self.write("c.cpp", "#ifndef __OPTIMIZE__\n#error not optimised\n#endif\n")
        self.brcc("--exe", "-o", "prog", "one/k.br", "two/k.br", "c.cpp")
        self.assertEqual(self.command("env", "-i", "./prog").stdout, "42\n")

    def test_run_passes_arguments_and_status(self):
        main = "int main(int n, char** v) { puts(v[1]); return n; }"
        self.write("foo.br", "#include <stdio.h>\n" + main)
        result = self.brcc("--run", "foo.br", "--", "a b", "-x", status=3)
        self.assertEqual(result.stdout, "a b\n")
        self.assertEqual(self.files(), ["foo.br"])

    def test_a_host_error_names_the_line_of_the_source(self):
        self.write("foo.br", KERNEL + "\nint main() { return missing; }\n")
        self.assertIn("foo.br:3:", self.brcc("--exe", "foo.br", status=1).stderr)
        self.assertEqual(self.files(), ["foo.br"])

    def test_includes_and_macros_reach_kernels_and_host(self):
        self.write("lib/twice.h", "#pragma once\n" + KERNEL.replace("2", "FACTOR"))
        main = MAIN.replace("21", "FACTOR")
        self.write("foo.br", "#include <twice.h>\n#include <twice.h>\n" + main)
        self.assertEqual(self.output_of("-Ilib", "-DFACTOR=5", "foo.br"), "25\n")

    def test_the_runtimes_headers_may_be_on_the_include_path(self):
        kernel = KERNEL.replace("2 * a", "float2(2 * a, 0).x")
        self.write("foo.br", "#include <brook/brook.hpp>\n" + kernel + MAIN)
        self.assertEqual(self.output_of(f"-I{BUILD}/include", "foo.br"), "42\n")

    def test_a_file_as_people_save_it(self):
        text = ("// caf\xe9\n" + KERNEL + MAIN).rstrip().replace("\n", "\r\n")
        name = 'my files/1 "odd" na.me\'s.br'
        self.write(name, b"\xef\xbb\xbf" + text.encode("latin-1"))
        self.assertEqual(self.output_of(name), "42\n")


class Library(Workspace):
    def test_only_its_users_load_it(self):
        self.write("plain.br", KERNEL + MAIN)
        filled = MAIN.replace("streamRead(s, &value)", "brook::fill(s, 4)")
        self.write("user.br", "#include <brook/algorithms.h>\n" + KERNEL + filled)
        self.brcc("--exe", "plain.br")
        self.brcc("--exe", "user.br", CXXFLAGS="-std=c++98 -Wall -Wextra -Werror")
        self.assertEqual(self.command("./user").stdout, "8\n")
        self.assertIn("brook_algorithms", self.command("ldd", "user").stdout)
        self.assertNotIn("brook_algorithms", self.command("ldd", "plain").stdout)

    def test_a_static_program_takes_only_its_families(self):
        self.write("main.cpp", "#include <brook/algorithms.h>\n" + FILL)
        archives = [BUILD / "lib/libbrook_algorithms.a", BUILD / "lib/libbrook.a"]
        self.command(CXX, f"-I{BUILD}/include", "main.cpp", *archives)
        self.command("./a.out", status=7)
        symbols = self.command("nm", "a.out").stdout
        self.assertIn("brookFill", symbols)
        self.assertNotIn("brookPlaceTiles", symbols)

    def test_ndebug_turns_asserts_off(self):
        self.write("foo.br", KERNEL.replace("{", "{ assert(a < 0);") + MAIN)
        self.assertIn(
            "foo.br:1: assert(a < 0) failed", self.brcc("--run", "foo.br").stderr
        )
        self.assertEqual(self.output_of("-DNDEBUG", "foo.br"), "42\n")


class Devices(Workspace):
    def test_a_missing_back_end_is_an_error_and_no_substitute(self):
        self.write("foo.br", KERNEL + MAIN)
        hidden = {"BRT_RUNTIME": "opencl", "OCL_ICD_VENDORS": str(self.folder)}
        result = self.brcc("--run", "foo.br", **hidden)
        self.assertEqual(result.stdout, "21\n")
        self.assertEqual(result.stderr.count("\n"), 1)
        self.assertIn("the opencl back end is missing: ", result.stderr)
        listing = self.command(BUILD / "bin/brinfo", status=1, **hidden).stdout
        self.assertRegex(listing, r"opencl\n  missing: \w+")

    def test_brinfo_names_the_default(self):
        listing = self.command(BUILD / "bin/brinfo", BRT_RUNTIME="reference").stdout
        self.assertTrue(listing.endswith("default: reference: scalar C++\n"), listing)

    def test_brcc_works_without_nvrtc(self):
        self.write("foo.br", KERNEL + MAIN)
        self.assertEqual(self.output_of("foo.br", BRT_NVRTC="none.so"), "42\n")
        result = self.brcc("--emit=ptx", "foo.br", status=1, BRT_NVRTC="none.so")
        self.assertIn("NVRTC was not found", result.stderr)
