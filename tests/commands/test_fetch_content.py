"""A project that builds Brook as a part of itself."""

import shutil

from workspace import ROOT, Workspace

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(User CXX)
include(FetchContent)
FetchContent_Declare(Brook GIT_REPOSITORY "file://${CMAKE_SOURCE_DIR}/brook"
                     GIT_TAG main OVERRIDE_FIND_PACKAGE)
add_subdirectory(brook/samples/project sample)
"""


class FetchContent(Workspace):
    def test_builds_and_runs_the_sample(self):
        for name in ("compiler", "docs", "include", "runtime", "samples", "tools"):
            shutil.copytree(ROOT / name, self.folder / "brook" / name)
        for name in ("CMakeLists.txt", "README.md"):
            shutil.copy(ROOT / name, self.folder / "brook")
        git = ["git", "-C", "brook", "-c", "user.name=test", "-c", "user.email=test"]
        self.command(*git, "init", "--initial-branch=main")
        self.command(*git, "add", ".")
        self.command(*git, "commit", "--no-gpg-sign", "--message=Copy the sources")
        self.write("CMakeLists.txt", PROJECT)
        self.command("cmake", "-S", ".", "-B", "out", "-G", "Ninja")
        self.command("cmake", "--build", "out", "-j2", "--target", "norm")
        self.assertIn("9 on ", self.command("out/sample/norm").stdout)
