"""What BrookGPU's and Brook+'s programs and makefiles rely on."""

from workspace import BUILD, CXX, KERNEL, LINK, MAIN, Workspace


class Headers(Workspace):
    def test_each_compiles_alone_in_the_oldest_and_newest_standard(self):
        headers = [
            path for path in (BUILD / "include/brook").iterdir() if path.is_file()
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

    def test_stream_is_the_template_whichever_header_comes_first(self):
        use = """using namespace brook;
            Stream<float>* unqualified;
            brook::Stream<float>* qualified = unqualified;
            stream plain = *qualified;"""
        for name, headers in {
            "gpu_first": ["brook.hpp", "Stream.h"],
            "gpu_first_then_all": ["brt.hpp", "brook.h", "algorithms.h"],
            "plus_first": ["brook.h", "brook.hpp"],
        }.items():
            includes = "".join(f"#include <brook/{header}>\n" for header in headers)
            self.write(f"{name}.cpp", includes + use)
        self.write(
            "gpu_alone.cpp",
            "#include <brook/brt.hpp>\nbrook::Stream* inner = brook::stream();",
        )
        sources = self.files()
        for standard in ["98", "17"]:
            self.command(CXX, f"-std=c++{standard}", "-fsyntax-only", LINK[0], *sources)

    def test_a_program_may_have_its_own_copy_of_cputhread_h(self):
        self.write(
            "own.h",
            "#ifndef _CPU_THREAD_H_\n#define _CPU_THREAD_H_\nclass CPUThread {};\n#endif\n",
        )
        own, ours = '#include "own.h"\n', "#include <brook/brook.h>\n"
        for includes in [own + ours, ours + own]:
            self.write("main.cpp", includes + "CPUThread thread;")
            self.command(CXX, "-fsyntax-only", "main.cpp", LINK[0])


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

    def test_streams_among_templates_and_other_declarators(self):
        self.write(
            "foo.br",
            KERNEL
            + """#include <cstdint>
            template <int N> constexpr int factorial = N * factorial<N - 1>;
            template <> constexpr int factorial<0> = 1;
            namespace space { struct Body { float x, y; }; }
            typedef float Any<>;
            #if 0
            float unused<2> = {1, 2};
            #endif
            int main() {
                float (*root)(float) = sqrtf, value{9}, s<factorial<1> >;
                ::space::Body bodies<2, 3>;
                std::uint8_t bytes<factorial<3>, 2>;
                static struct { int a[3]; } records<5>, record;
                value = root(value);
                streamRead(s, &value);
                Any shared = s;
                twice(shared, shared);
                streamWrite(s, &value);
                printf("%g %zu %zu", value, bodies.size(), bytes.size());
                printf(" %u %zu", records->getElementSize(), sizeof record);
            }""",
        )
        self.assertEqual(self.output_of("foo.br"), "6 6 12 12 12")

    def test_an_initializer_on_a_stream_is_refused_at_its_line(self):
        self.write("foo.br", "int main() {\n    float m<4> = {1, 2, 3, 4};\n}\n")
        self.assertRegex(
            self.brcc("--run", "foo.br", status=1).stderr,
            r"foo.br:2:.*stream 'm' cannot have an initializer list",
        )

    def test_kernels_as_old_applications_write_them(self):
        constants = "".join(f"float c{n}, " for n in range(23))
        self.write(
            "foo.br",
            f"""reduce kernel void add(float a<>, reduce float r<>) {{ r += a; }}
            kernel void mixed({constants} float one<>, float g[][], unsigned mask,
                              out float o<>, out float s[]) {{
                float2 p = indexof o.yx;
                unsigned top = (mask & 0x80000000) >> 31;
                o = g[p.x][1] * one + c22 + top;
                s[(int)p.x] = p.x;
            }}
            main() {{
                float data[4] = {{1, 2, 3, 4}}, total;
                float g<2, 2>, one<1>, o<2, 1>, s<2>;
                streamRead(g, data);
                streamRead(one, data + 2);
                mixed({"0, " * 22} 100, one, g, 0xffffffff, o, s);
                add(o, total);
                printf("%g ", total);
                streamPrint(s);
            }}""".replace("\n", "\r\n"),
        )
        self.assertEqual(self.output_of("foo.br"), "220 0.00 1.00 \n")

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


class Makefiles(Workspace):
    def make(self, *words, **options):
        return self.command("make", f"BROOKDIR={BUILD}", *words, **options)

    def test_common_mk_builds_each_kind_of_source_and_follows_headers(self):
        self.write(
            "Makefile",
            "EXECUTABLE = demo\nFILES = main kernels parts/show\n"
            "LIBRARIES = $(RUNTIME_LIBS)\nBRCCFLAGS = -p ps20\n"
            "include $(BROOKDIR)/common.mk\nbuilt/main.o: built/api.hpp\n",
        )
        self.write("api.brh", "kernel void twice(float a<>, out float b<>);\n")
        self.write(
            "kernels.bri", '#include "factor.h"\n' + KERNEL.replace("2", "FACTOR")
        )
        self.write("factor.h", "#define FACTOR 2\n")
        self.write("parts/show.c", '#include <stdio.h>\nvoid show() { puts("is"); }\n')
        self.write(
            "main.br",
            '#include "built/api.hpp"\nvoid show();\n'
            + MAIN.replace("printf", "show(); printf"),
        )
        self.write("demo.gold", "is\n42\n")
        self.make("-j2")
        self.assertEqual(self.command("env", "-i", "bin/demo").stdout, "is\n42\n")
        self.assertEqual(self.make("regression").stdout, "demo passed\n")

        self.write("factor.h", "#define FACTOR 3\n")
        rebuilt = self.make().stdout
        self.assertIn("kernels.bri", rebuilt)
        self.assertNotIn("show.c", rebuilt)
        self.assertIn("> 63", self.make("regression", status=2).stdout)
        self.make("clean")
        self.assertNotIn("built", self.files())

    def test_common_mk_builds_folders_and_libraries(self):
        rules = "include $(BROOKDIR)/common.mk\n"
        self.write("Makefile", f"SUBDIRS = lib app\n{rules}app: lib\n")
        self.write("lib/k.br", KERNEL)
        self.write(
            "lib/Makefile", f"ROOTDIR = ..\nSTATIC_LIBRARY = k\nFILES = k\n{rules}"
        )
        self.write("app/main.br", "void twice(float a<>, float b<>);\n" + MAIN)
        self.write(
            "app/Makefile",
            "ROOTDIR = ..\ninclude $(BROOKDIR)/config/DetectOS.mk\n"
            "EXECUTABLE = demo\nFILES = main\nLDFLAGS = -L../bin\n"
            f"LIBRARIES = k $(RUNTIME_LIBS)\n{rules}",
        )
        self.make("release")
        self.assertEqual(self.command("bin/demo").stdout, "42\n")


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

        self.write(
            "made/Makefile",
            "EXECUTABLE = foo\nFILES = foo\nLIBRARIES = $(RUNTIME_LIBS)\n"
            f"vpath %.br ..\ninclude {root}/common.mk\n",
        )
        self.assertIn("\n42\n", self.command("make", "-C", "made", "run").stdout)

    def test_the_build_tree(self):
        self.serves_as_brookroot(BUILD)

    def test_the_installed_tree(self):
        self.command("cmake", "--install", BUILD, "--prefix", self.folder / "root")
        self.serves_as_brookroot(self.folder / "root")
