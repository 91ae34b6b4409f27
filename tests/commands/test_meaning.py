"""Where kernels and host code are compiled apart, they must still read one text alike."""

from workspace import CXX, LINK, Workspace

GET = "kernel void get(out int o<>) { o = VALUE; }\n"
SHOW = """int main(void) {
    int s<1>, value;
    get(s);
    streamWrite(s, &value);
    printf("%d %d on line %d\\n", value, VALUE, __LINE__);
}
"""


class Conditionals(Workspace):
    def host_errors(self, *flags, status=1):
        self.brcc("a.br")
        return self.command(
            CXX, "-fsyntax-only", "a.cpp", LINK[0], *flags, status=status
        ).stderr

    def test_see_the_macros_of_the_c_library(self):
        self.write(
            "a.br",
            "#include <stdint.h>\n#include <errno.h>\n"
            "#if SIZE_MAX > 0xffffffff && BYTE_ORDER == LITTLE_ENDIAN && defined(M_PI) && EDOM\n"
            "#define VALUE CHAR_BIT\n#else\n#define VALUE 0\n#endif\n" + GET + SHOW,
        )
        self.assertEqual(self.output_of("a.br"), "8 8 on line 13\n")
        self.assertEqual(self.output_of("a.br", "-I/usr/include"), "8 8 on line 13\n")

    def test_stop_a_host_compiler_that_takes_another_arm(self):
        for text in [
            "#ifdef WIDE\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n" + GET,
            "#ifndef WIDE\nconst int VALUE = 1;\n#else\nconst int VALUE = 2;\n#endif\n"
            + GET,
            "#define VALUE 1\n#if WIDE\n#undef VALUE\n#define VALUE 2\n#endif\n" + GET,
            "#if WIDE\n#define N 2\n#elif 1\n#define N 1\n#endif\n#define VALUE (N + 1)\n"
            + GET,
            "kernel void get(out int o<>) {\no = 1;\n#ifdef WIDE\no = 2;\n#endif\n}\n",
            "#ifdef WIDE\n#pragma pack(1)\n#endif\nstruct S { char c; int i; };\n"
            "#define VALUE sizeof(S)\n" + GET,
            '#ifndef WIDE\n#include "value.h"\n#endif\n' + GET,
            '#include "choice.h"\n' + GET,
        ]:
            with self.subTest(text):
                self.write("value.h", "#define VALUE 1\n")
                self.write(
                    "choice.h", "#pragma once\n#ifndef WIDE\n#define VALUE 1\n#endif\n"
                )
                self.write("a.br", text)
                self.assertRegex(
                    self.host_errors("-DWIDE"), r"\.(br|h):\d+.*brcc took another arm"
                )

    def test_leave_the_hosts_own_alone(self):
        self.write(
            "value.h", "#ifndef VALUE_H\n#define VALUE_H\n#define VALUE 1\n#endif\n"
        )
        self.write(
            "a.br",
            '#include "value.h"\n#ifdef WIDE\n#define OTHER 2\n#endif\n'
            + GET
            + "#ifdef WIDE\n#define o 3\n#endif\n",
        )
        self.assertEqual(
            self.host_errors("-DWIDE", "-include", "value.h", status=0), ""
        )

    def test_agree_when_both_get_the_option(self):
        self.write(
            "a.br",
            "#line 50\n#ifndef VALUE /*\n*/\n#define VALUE 1\n#endif\n" + GET + SHOW,
        )
        self.assertEqual(self.output_of("a.br", "-DVALUE=4"), "4 4 on line 59\n")


class Formats(Workspace):
    def test_narrow_as_the_hosts_do(self):
        show = r'printf("%hhd %hhx %hu %.12f\n", n + 200, n - 1, n - 1, 1.0 / (n + 3));'
        self.write(
            "a.br",
            f"kernel void show(int n<>) {{ {show} }}\n"
            f"int main() {{ int s<1>, n = 0; show(s); {show} }}\n",
        )
        self.assertEqual(self.output_of("a.br"), "-56 ff 65535 0.333333333333\n" * 2)


class Linkage(Workspace):
    def test_keeps_static_kernels_apart(self):
        for number, (before, after) in enumerate(
            [("static", ""), ("namespace {", "}")] * 2
        ):
            self.write(
                f"m{number}.br",
                f"{before} kernel void get(out int o<>) {{ o = {number}; }} {after}\n"
                f"int run{number}() {{ int s<1>, x; get(s); streamWrite(s, &x); return x; }}\n",
            )
        self.write(
            "main.cpp",
            "#include <stdio.h>\nint run0(), run1(), run2(), run3();\n"
            'int main() { printf("%d %d %d %d", run0(), run1(), run2(), run3()); }\n',
        )
        sources = [f"m{number}.br" for number in range(4)]
        self.assertEqual(
            self.output_of(*sources, "main.cpp", CXXFLAGS="-O0"), "0 1 2 3"
        )

    def test_a_brookgpu_header_declares_kernels_with_the_names_of_std(self):
        self.write("a.brh", "reduce void max(float a<>, reduce float r<>);\n")
        self.brcc("a.brh")
        self.write("a.br", "reduce void max(float a<>, reduce float r<>) { r += a; }\n")
        self.write(
            "main.cpp",
            """#include "a.hpp"
            #include <brook/Stream.h>
            using namespace std;
            int main() {
                float values[2] = {3, 4};
                brook::Stream<float> a{2}, r{1};
                a.read(values);
                max(a, r);
                r.write(values);
                cout << values[0] << max(vector<int>{1}, vector<int>{2})[0];
            }""",
        )
        self.assertEqual(self.output_of("a.br", "main.cpp", CXXFLAGS="-O0"), "72")

    def test_declares_kernels_and_types_in_their_namespaces(self):
        self.write(
            "a.br",
            """#include <cstdint>
            namespace shapes { struct Box { std::uint8_t tag = 2; float side; }; }
            namespace first { using namespace shapes;
                struct Pair { Box a, b; };
                kernel void get(Pair p, out float o<>) { o = p.a.tag * p.b.side; } }
            namespace second { kernel void get(out float o<>) { o += 1; } }
            """,
        )
        self.write(
            "main.cpp",
            """#include "a.h"
            #include <stdio.h>
            int main() {
                brook::Stream<float> s{1};
                first::Pair pair;
                pair.b.side = 10;
                first::get(pair, s);
                second::get(s);
                s.write(&pair.a.side);
                printf("%g", pair.a.side);
            }""",
        )
        self.assertEqual(self.output_of("a.br", "main.cpp", CXXFLAGS="-O0"), "21")
