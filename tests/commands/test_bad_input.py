"""Sources and surroundings that brcc must refuse cleanly, or take in its stride."""

from workspace import BRCC, BUILD, CXX, KERNEL, LINK, Workspace

LOADER = """#include <dlfcn.h>
#include <stdio.h>
int main() {
    for (int turn = 0; turn < 3; turn++) {
        void* module = dlopen("./module.so", RTLD_NOW);
        printf("%g ", ((float (*)())dlsym(module, "work"))());
        dlclose(module);
    }
}
"""
MODULE = """float kept<2000000>;
extern "C" float work() {
    float value = 21, s<1>;
    streamRead(s, &value);
    twice(s, kept);
    streamWrite(kept.domain(0, 1), &value);
    twice(kept, kept);
    return value;
}
"""


class Sources(Workspace):
    def limited(self, limit, *words):
        script = f'ulimit {limit}; exec "$@"'
        return self.command("sh", "-c", script, "sh", BRCC, *words, status=1).stderr

    def test_utf_16_is_named(self):
        self.write("outer.br", '#include "foo.br"\n')
        for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
            self.write("foo.br", KERNEL.encode(encoding))
            self.assertIn(
                "is in UTF-16 or UTF-32", self.brcc("foo.br", status=1).stderr
            )
        self.assertIn("UTF-32", self.brcc("outer.br", status=1).stderr)

    def test_limits_are_met_within_four_gibibytes(self):
        calls = "kernel float f0(float x) { return x * x; }\n" + "".join(
            f"kernel float f{n + 1}(float x) {{ return f{n}(f{n}(x)); }}\n"
            for n in range(40)
        )
        macros = "#define M0 a + a\n" + "".join(
            f"#define M{n + 1} M{n} + M{n}\n" for n in range(40)
        )
        deep = "(" * 100_000 + "a" + ")" * 100_000
        for source, message in [
            (KERNEL.replace("* a", f"* {deep}"), "nest at most 200 deep"),
            (calls, "more than 1000000 operations"),
            (macros + KERNEL.replace("* a", "* M40"), "at most 10000000 tokens"),
            ('#include "foo.br"\n' * 2, "nested too deeply"),
        ]:
            self.write("foo.br", source)
            text = self.limited("-v 4194304; ulimit -t 60", "foo.br")
            self.assertRegex(text, rf"foo.br:\d+:\d+: error: .*{message}")

    def test_a_full_disk_leaves_the_earlier_output(self):
        self.write("foo.br", KERNEL)
        outputs = ["foo.cpp", "foo.h", "foo_gpu.h"]
        for name in outputs:
            self.write(name, "earlier")
        message = self.limited("-f 8; trap '' XFSZ", "foo.br")
        self.assertIn("cannot write 'foo_gpu.h': File too large", message)
        self.assertEqual(self.files(), ["foo.br", *outputs])
        self.assertEqual({self.read(name) for name in outputs}, {"earlier"})

    def test_a_folder_that_takes_no_file_is_named(self):
        self.write("foo.br", KERNEL)
        message = self.brcc("-o", "/proc/foo", "foo.br", status=1).stderr
        self.assertIn("cannot write '/proc/foo.h'", message)


class Modules(Workspace):
    def test_the_runtime_may_be_loaded_and_closed_with_work_queued(self):
        self.write("module.br", KERNEL + MODULE)
        self.write("loader.cpp", LOADER)
        self.brcc("module.br")
        self.command(CXX, "loader.cpp")
        static = [f"-I{BUILD}/include", BUILD / "lib/libbrook.a"]
        for link in (LINK, static):
            self.command(
                CXX, "-shared", "-fPIC", "-o", "module.so", "module.cpp", *link
            )
            self.assertEqual(self.command("./a.out").stdout, "42 42 42 ")
