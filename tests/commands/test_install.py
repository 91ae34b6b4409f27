"""The installed tree and the packages, each used from outside the checkout."""

import re
import shutil

from workspace import BUILD, CXX, FORMAT, KERNEL, MAIN, ROOT, Workspace

PROJECT = """cmake_minimum_required(VERSION 3.20)
project(User CXX)
find_package(Brook REQUIRED)
add_executable(user)
target_link_libraries(user m)
target_include_directories(user PRIVATE "my headers")
target_compile_definitions(user PRIVATE EXTRA=1)
brook_target_sources(user one/k.br two/k.br)
"""


class Installed(Workspace):
    def build(self, source, prefix, generator="Ninja"):
        search = f"-DCMAKE_PREFIX_PATH={prefix}"
        self.command("cmake", "-S", source, "-B", "out", "-G", generator, search)
        self.command("cmake", "--build", "out")

    def expect_a_working_tree(self, prefix):
        self.build(prefix / "share/doc/brook/samples/project", prefix)
        self.assertIn("9 on ", self.command("out/norm").stdout)
        self.assertIn(str(prefix), self.command("ldd", "out/norm").stdout)
        sample = prefix / "share/doc/brook/samples/saxpy.br"
        result = self.command(prefix / "bin/brcc", "--run", sample)
        self.assertTrue(result.stdout.endswith("ok\n"))

    def test_a_moved_tree(self):
        self.command("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        self.expect_a_working_tree(prefix)
        for page in ("brcc", "brinfo", "brrun"):
            text = (prefix / f"share/man/man1/{page}.1").read_text().replace("\\", "")
            usage = self.command(prefix / "bin" / page, "--help").stdout
            for option in re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", usage):
                self.assertIn(option, text)

        prefix = prefix.rename(self.folder / "again")
        self.write("foo.br", KERNEL + MAIN)
        self.command(prefix / "bin/brcc", "foo.br")
        search = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
        flags = self.command("pkg-config", "--cflags", "--libs", "brook", **search)
        self.command(CXX, "foo.cpp", *flags.stdout.split())
        result = self.command("./a.out", LD_LIBRARY_PATH=f"{prefix}/lib")
        self.assertEqual(result.stdout, "42\n")

        shutil.rmtree(prefix)
        self.assertIn("9 on ", self.command("env", "-i", "out/norm_static").stdout)

    def package(self, generator, pattern):
        configuration = BUILD / "CPackConfig.cmake"
        self.command("cpack", "--config", configuration, "-G", generator, "-B", ".")
        (package,) = self.folder.glob(pattern)
        return package

    def test_the_tarball(self):
        tarball = self.package("TGZ", "*.tar.gz")
        self.command("tar", "xf", tarball)
        self.expect_a_working_tree(self.folder / tarball.name.removesuffix(".tar.gz"))

    def test_the_debian_package(self):
        if not shutil.which("dpkg-shlibdeps"):
            self.skipTest("there is no dpkg-shlibdeps")
        package = self.package("DEB", "*.deb")
        needs = self.command("dpkg-deb", "--field", package, "Depends").stdout
        for name in ("libclang-cpp19", "libllvm19", "libc6", "g++"):
            self.assertIn(name, needs)
        provides = self.command("dpkg-deb", "--field", package, "Provides").stdout
        self.assertIn(f"libbrook{FORMAT} (= 0.{FORMAT}.", provides)
        rules = self.command("dpkg-deb", "--info", package, "shlibs").stdout
        for name in ("libbrook", "libbrook_algorithms"):
            self.assertIn(f"{name} {FORMAT} libbrook{FORMAT} (>= 0.{FORMAT}.", rules)
        self.command("dpkg-deb", "--extract", package, "root")
        prefix = self.folder / "root/usr"
        self.expect_a_working_tree(prefix)
        folders = sorted(path.name for path in prefix.iterdir())
        self.assertEqual(folders, ["bin", "include", "lib", "share"])
        self.command(prefix / "lib/brook/sdk/bin/brcc", "--version")

    def test_a_changed_header_rebuilds(self):
        self.write("CMakeLists.txt", PROJECT)
        kernel = KERNEL.replace("2", "(FACTOR + EXTRA)")
        self.write("one/k.br", "#include <a factor.h>\n" + kernel)
        self.write("two/k.br", "void twice(float a<>, float b<>);\n" + MAIN)
        for generator in ("Ninja", "Unix Makefiles"):
            self.write("my headers/a factor.h", "#define FACTOR 1\n")
            self.build(".", BUILD, generator)
            self.assertEqual(self.command("out/user").stdout, "42\n")
            self.assertNotIn("k.cpp", self.command("cmake", "--build", "out").stdout)
            self.write("my headers/a factor.h", "#define FACTOR 2\n")
            self.command("cmake", "--build", "out")
            self.assertEqual(self.command("out/user").stdout, "63\n")
            shutil.rmtree(self.folder / "out")


class Libraries(Workspace):
    def test_cmake_accepts_only_a_version_of_this_format(self):
        for minor in (FORMAT - 1, FORMAT, FORMAT + 1):
            self.write(
                f"{minor}/CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.20)\nproject(User NONE)\n"
                f"find_package(Brook 0.{minor} REQUIRED PATHS [[{BUILD}]] NO_DEFAULT_PATH)",
            )
            folders = ["-S", str(minor), "-B", f"{minor}/out"]
            self.command("cmake", *folders, status=int(minor != FORMAT))

    def test_pkg_config_gives_the_format(self):
        def ask(*words):
            search = f"{BUILD}/lib/pkgconfig"
            return self.command("pkg-config", *words, PKG_CONFIG_PATH=search).stdout

        for name in ("brook", "brook-algorithms"):
            self.assertEqual(ask("--variable=format", name), f"{FORMAT}\n")
            self.assertTrue(ask("--modversion", name).startswith(f"0.{FORMAT}."))
        self.assertIn(
            f"brook = 0.{FORMAT}.", ask("--print-requires", "brook-algorithms")
        )

    def test_have_versions_and_export_only_what_is_marked(self):
        names = "api/hooks api/kernel api/prefix_sum api/c/binding_hooks slabs/serve/supervisor"
        hooks = [ROOT / f"runtime/{name}.h" for name in names.split()]
        marked = [*(ROOT / "include").rglob("*.h*"), *hooks]
        words = {w for path in marked for w in re.findall(r"\w+", path.read_text())}
        for name in ("libbrook.so", "libbrook_algorithms.so"):
            library = BUILD / "lib" / name
            self.assertIn(
                f"[{name}.{FORMAT}]", self.command("readelf", "-d", library).stdout
            )
            listing = self.command("nm", "-DCj", "--defined-only", library).stdout
            self.assertGreater(len(listing.splitlines()), 20)
            for symbol in listing.splitlines():
                own = re.sub(r"^.* for |[(\[].*", "", symbol)
                self.assertRegex(own, "^(brook(::|_)|stream[A-Z])")
                self.assertLessEqual(set(re.findall(r"\w+", own)), words, symbol)
