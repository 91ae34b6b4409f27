"""The installed wheel, its types, the docs' examples, and IPython."""

import contextlib
import importlib.metadata
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import HERE

import brook

ROOT = HERE.parents[1]
PACKAGE = Path(brook.__file__).parent
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\s*```output\n(.*?)```)?", re.DOTALL)
needs_wheel = pytest.mark.skipif(
    not (PACKAGE / "lib").exists(), reason="this is a build tree's package"
)


@needs_wheel
def test_the_version_follows_the_format():
    header = (PACKAGE / "include/brook/core/format.h").read_text()
    format = re.search(r"#define BROOK_FORMAT (\d+)", header)[1]
    assert brook.__version__ == importlib.metadata.version("brook") == f"0.{format}.0"


@needs_wheel
def test_it_needs_only_the_libraries_that_every_system_has():
    common = r"(libc|libm|libmvec|libz|libstdc\+\+|libgcc_s)\.so\.\d"
    binaries = [*PACKAGE.glob("bin/*"), *PACKAGE.glob("lib/*"), *PACKAGE.glob("*.so")]
    for binary in binaries:
        listing = subprocess.check_output(["ldd", binary], text=True)
        for name, path in re.findall(r"(\S+) => (\S+)", listing):
            is_ours = Path(path).resolve().is_relative_to(PACKAGE.resolve())
            assert is_ours or re.fullmatch(common, name), f"{binary} needs {path}"


@needs_wheel
def test_it_needs_no_other_program(python, tmp_path):
    python(
        "assert m.total([1, 2]).item() == 3",
        PATH="",
        BRT_CACHE_DIR="",
        BRT_RUNTIME="cpu",
    )
    brinfo = Path(sys.executable).with_name("brinfo")
    assert "reference" in subprocess.check_output([brinfo], text=True)


@needs_wheel
def test_brcc_finds_the_nvrtc_of_the_extra(tmp_path):
    if not (PACKAGE.parent / "nvidia/cu13/lib/libnvrtc.so.13").exists():
        pytest.skip("brook[cuda] is not installed")
    (tmp_path / "libnvrtc.so").touch()  # It hides a toolkit's, which would come first.
    done = subprocess.run(
        [PACKAGE / "bin/brcc", "--emit=ptx", ROOT / "samples/saxpy.br"],
        env={"LD_DEBUG": "libs", "LD_LIBRARY_PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert ".entry" in done.stdout
    (loaded,) = re.findall(r"calling init: (.*/libnvrtc\.so.*)", done.stderr)
    assert Path(loaded).resolve().is_relative_to(PACKAGE.parent.resolve())


def test_the_import_is_light():
    script = (
        "import sys, brook; print({'numpy', 'torch', 'inspect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"set()\n"


@needs_wheel
def test_a_type_checker_knows_it(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "a.py").write_text(
        "import brook\nreveal_type(brook.Stream.zeros(3).type.name)\nbrook.compile(3)"
    )
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        f"--config-file={ROOT / 'pyproject.toml'}",  # It spares reading NumPy and IPython.
        "--cache-dir",
        os.devnull,
        "a.py",
    ]
    found = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert 'a.py:2: note: Revealed type is "builtins.str"' in found
    assert "a.py:3: error: Argument 1" in found and "Found 1 error" in found


def test_the_stub_has_the_extensions_names():
    stub = (PACKAGE / "_brook.pyi").read_text()
    declared = set(re.findall(r"^(?:class |def )?([A-Za-z]\w*)[:(]", stub, re.M))
    assert declared == {name for name in dir(brook._brook) if name[0] != "_"}


@pytest.mark.parametrize("library", ["numpy", "torch"])
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_docs_examples(page, library, tmp_path, monkeypatch):
    """A page is one program. Its part on PyTorch needs that."""
    pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    examples = EXAMPLE.findall((ROOT / page).read_text())
    assert examples
    variables = {}
    for source, expected in examples:
        if "torch" in source and library != "torch":
            continue
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(source, variables)
        assert output.getvalue() == expected, source


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shells = pytest.importorskip("IPython.core.interactiveshell").InteractiveShell
    shells.instance().run_line_magic("load_ext", "brook")
    yield shells.instance()
    shells.clear_instance()


def test_a_cell(shell, capsys):
    source = "kernel void scale(float x<>, out float y<>) { y = K * x; }"
    shell.run_cell(f"%%brook -D K=2\n{source}").raise_error()
    shell.run_cell(f"%%brook m -DK=3 --fast-math\n{source}").raise_error()
    one = np.float32([1])
    assert (shell.user_ns["scale"](one), shell.user_ns["m"].scale(one)) == (2, 3)
    error = shell.run_cell(f"%%brook\n{source}").error_in_exec
    assert (type(error), error.line) == (brook.CompileError, 2)
    shown = capsys.readouterr().out
    assert "^" in shown and "Traceback" not in shown


def test_the_notebook(tmp_path):
    """Its cells assert what they show."""
    nbformat = pytest.importorskip("nbformat")
    notebook = ROOT / "samples/notebook.ipynb"
    nbformat.validate(nbformat.read(notebook, 4))
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", notebook]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "heat.png").read_bytes().startswith(b"\x89PNG")
