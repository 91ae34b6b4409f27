"""The checks of tools/lint, on trees with planted faults."""

import json
import shutil
import sys

from workspace import CXX, ROOT, Workspace


class Checks(Workspace):
    def check(self, name, *words, status):
        shutil.copytree(
            ROOT / "tools/checks", self.folder / "tools/checks", dirs_exist_ok=True
        )
        script = f"tools/checks/{name}.py"
        return self.command(sys.executable, script, *words, status=status).stderr

    def test_an_include_of_a_later_layer(self):
        for name in (
            "runtime/api/view.h",
            "runtime/base/once.h",
            "compiler/host/edits.h",
        ):
            self.write(name, "")
        self.write("runtime/graph/node.h", '#include "base/once.h"\n#include <map>\n')
        self.check("layers", status=0)
        for name, layer in [
            ("api/view.h", "runtime/api"),
            ("../api/view.h", "runtime/api"),
            ("host/edits.h", "compiler/host"),
        ]:
            self.write("runtime/graph/node.h", f'\n#include "{name}"\n')
            self.assertEqual(
                self.check("layers", status=1),
                f"runtime/graph/node.h:2: runtime/graph may not include {layer}\n",
            )

    def test_a_folder_that_is_no_layer(self):
        self.write("runtime/misc/a.cpp", "")
        self.assertIn("a.cpp: its folder is no layer", self.check("layers", status=1))

    def test_files_that_lean_on_their_neighbours(self):
        self.write("runtime/a.cpp", '#include <cstddef>\n#include "c.h"\n')
        self.write("runtime/b.cpp", "std::size_t b();\n")
        self.write("runtime/c.h", "std::size_t c();\n")
        unit = self.folder / "build/Unity/unit.cxx"
        lines = [f'#include "{self.folder}/runtime/{name}.cpp"\n' for name in "ab"]
        self.write(unit, "".join(lines))
        entry = {"file": str(unit), "command": f"{CXX} -o unit.o -c {unit}"}
        self.write("build/compile_commands.json", json.dumps([entry]))
        message = self.check("alone", "build", status=1)
        for name in ("b.cpp", "c.h"):
            self.assertIn(f"{name} does not compile alone", message)
        self.assertNotIn("a.cpp does not", message)
