"""What BrookGPU's and Brook+'s programs and makefiles rely on."""

from workspace import BUILD, CXX, KERNEL, LINK, MAIN, ROOT, Workspace


class Headers(Workspace):
    def test_each_compiles_alone_in_the_oldest_and_newest_standard(self):
        headers = [
            path for path in (ROOT / "include/brook").iterdir() if path.is_file()
        ]
        self.assertIn("stream.h", [path.name for path in headers])
        strict = [
            "-Wall",
            "-Wextra",
            "-Wfloat-equal",
            "-Werror",
            "-fsyntax-only",
            LINK[0],
        ]
        for standard in ["98", "2b"]:
            self.command(CXX, f"-std=c++{standard}", *strict, "-x", "c++", *headers)

    def test_both_apis_work_together_in_every_standard(self):
        self.write("k.br", KERNEL)
        self.brcc("k.br")
        self.write(
            "main.cpp",
            """#include <brook/brook.hpp>
            #include <brook/brook.h>
            #include "k.h"
            using namespace std;
            int main() {
                unsigned one = 1;
                vector<float> values(1, 21);
                brook::Stream<float> typed(1, &one);
                brook::stream plain = brook::stream::create<float>(1);
                typed.read(values);
                twice(typed, plain);
                streamPrint(plain);
            }""",
        )
        self.command(CXX, "-c", "k.cpp", LINK[0])
        for standard in ["98", "11", "14", "17", "20", "2b"]:
            self.command(CXX, f"-std=c++{standard}", "main.cpp", "k.o", *LINK)
            self.assertEqual(self.command("./a.out").stdout, "42.00 \n")


class HostCode(Workspace):
    def test_old_c(self):
        body = '{ int* n = (int*)calloc(1, 4); printf("%g", sqrt(*n + 4.0)); return; }'
        for head in ["main()", "void main(void)"]:
            self.write("foo.br", head + body)
            self.assertEqual(self.output_of("foo.br"), "2")

    def test_a_number_that_is_not_octal_is_read_as_brookgpu_read_it(self):
        self.write("foo.br", 'int main() { int n = 01093; printf("%d", n); }')
        result = self.brcc("--run", "foo.br")
        self.assertEqual(result.stdout, "8")
        self.assertIn("01093 is not octal", result.stderr)

    def test_windows_lines_missing_headers_and_odd_macros(self):
        self.write(
            "foo.br",
            '#line 7 "C:\\\\work\\\\foo.br"\n#include "later.h"\n'
            "#define BEGIN namespace n { template <class T> struct S {\n"
            "#define END }; }\nBEGIN END\n" + KERNEL + MAIN.replace("21", "LATER"),
        )
        self.brcc("-oout", "foo.br")
        self.write("later.h", "#define LATER 4\n")
        self.write("all.cpp", '#include "out.cpp"\n')
        self.command(CXX, "all.cpp", *LINK)
        self.assertEqual(self.command("./a.out").stdout, "8\n")

    def test_global_streams_pointers_and_members(self):
        self.write(
            "foo.br",
            KERNEL
            + """float global<1>;
            struct Holder { brook::stream later; };
            void point(float (**p)<>) { *p = &global; }
            void step(float (*p)<>) { twice(*p, *p); }
            int main() {
                float value = 5;
                float (*p)<>;
                Holder holder;
                point(&p);
                streamRead(global, &value);
                step(p);
                holder.later = global;
                streamPrint(holder.later);
            }""",
        )
        self.assertEqual(self.output_of("foo.br"), "10.00 \n")

    def test_a_prototype_by_hand_may_take_constants_by_reference(self):
        self.write("k.br", "kernel void set(float to, out float b<>) { b = to; }")
        self.write(
            "main.br",
            """void set(const float&, brook::stream);
            int main() { float s<1>; set(42, s); streamPrint(s); }""",
        )
        self.assertEqual(self.output_of("k.br", "main.br"), "42.00 \n")

    def test_the_sentinel_stream_needs_no_namespace(self):
        self.write("foo.br", "int main() { streamPrint(*sentinelStream(1)); }")
        self.assertEqual(self.output_of("foo.br"), "inf \n")

    def test_a_brook_header_declares_kernels(self):
        self.write("api.brh", "kernel void twice(float a<>, out float b<>);\n")
        self.write("k.br", KERNEL)
        self.write("main.br", '#include "api.hpp"\n' + MAIN)
        self.brcc("api.brh")
        self.assertEqual(self.output_of("k.br", "main.br"), "42\n")

    def test_a_file_that_has_been_through_cpp(self):
        self.write(
            "k.h",
            "#define SCALE(name, n) "
            + KERNEL.replace("twice", "name").replace("2", "n"),
        )
        self.write(
            "foo.bri", '#include <stdlib.h>\n#include "k.h"\nSCALE(twice, 2)\n' + MAIN
        )
        self.write("foo.br", self.command("cpp", "foo.bri").stdout)
        self.assertEqual(self.output_of("foo.br"), "42\n")
        self.write("foo.br", self.read("foo.br").replace("2 * a", "2 * z"))
        self.assertIn("foo.bri:3:", self.brcc("foo.br", status=1).stderr)


class Layout(Workspace):
    def serves_as_brookroot(self, root):
        self.write("foo.br", KERNEL + MAIN)
        sdk = root / "sdk"
        self.command(sdk / "bin/brcc_d", "-r", "-pp", "-o", "foo", "foo.br")
        self.command(CXX, "-c", "foo.cpp", f"-I{sdk}/include")
        for library in ["-lbrook", "-lbrook_d", "-lbrook_cal"]:
            self.command(CXX, "foo.o", f"-L{sdk}/lib", library)
            result = self.command("./a.out", LD_LIBRARY_PATH=str(sdk / "lib"))
            self.assertEqual(result.stdout, "42\n")

        self.command(root / "bin/brcc", "-k", "-p", "ps20", "-f", "cgc", "foo.br")
        libraries = ["-lbrook", "-logl", "-lcpu", "-lgpu"]
        self.command(CXX, "foo.cpp", f"-I{root}/include", f"-L{root}/bin", *libraries)
        self.assertEqual(self.command("env", "-i", "./a.out").stdout, "42\n")

    def test_the_build_tree(self):
        self.serves_as_brookroot(BUILD)

    def test_the_installed_tree(self):
        self.command("cmake", "--install", BUILD, "--prefix", self.folder / "root")
        self.serves_as_brookroot(self.folder / "root")
