"""Sources, their errors, and the cache."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import brook

BRCC = Path(brook.__file__).parent / "bin" / "brcc"
SCALE = "kernel void scale(float x<>, out float y<>) { y = FACTOR * x; }\n"
ONE = np.float32([1])


@pytest.fixture
def runs(monkeypatch):
    """The commands that are run from now on."""
    commands = []
    run = subprocess.run
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda words, **more: commands.append(words) or run(words, **more),
    )
    return commands


def test_an_error_has_the_line_and_the_caret():
    with pytest.raises(brook.CompileError) as caught:
        brook.compile("\nkernel void f(out float y<>) { y = z; }")
    error = caught.value
    assert (error.file, error.line, error.column) == ("source.br", 2, 36)
    first, line, caret = str(error).splitlines()
    assert first.endswith("error: use of undeclared identifier 'z'")
    assert line[caret.index("^")] == "z"


def test_a_warning_comes_also_from_the_cache():
    for _ in range(2):
        with pytest.warns(brook.CompileWarning, match="never written") as caught:
            brook.compile("kernel void f(out float y<>) {}")
        assert caught[0].filename == __file__


def test_options(tmp_path):
    assert brook.compile(SCALE, defines={"FACTOR": 2.5}).scale(ONE) == 2.5
    assert brook.compile(SCALE, defines={"FACTOR": "1 + 2"}).scale(ONE) == 3
    (tmp_path / "factor.h").write_text("#define FACTOR 4")
    m = brook.compile(
        '#include "factor.h"\n' + SCALE, include_dirs=[tmp_path], fast_math=True
    )
    assert m.scale(ONE) == 4
    with pytest.raises(ValueError, match="'defines'"):
        brook.compile(SCALE, defines={"FACTOR": "1\n#error"})


def test_a_source_as_people_save_it(tmp_path, monkeypatch, runs):
    folder = tmp_path / "my $kernels #1: é"
    folder.mkdir()
    header = folder / "the factor.h"
    header.write_bytes(b"// caf\xe9\r\n#define FACTOR 2\r\n")
    text = '#include "the factor.h"\n// Doubl\xe9\n' + SCALE
    (folder / "-a b.br").write_bytes(
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1")
    )
    monkeypatch.chdir(folder)
    for _ in range(2):
        m = brook.load("-a b.br")
        assert m.scale(ONE) == 2
        assert m.scale.__doc__.startswith("Doubl")
    assert len(runs) == 1
    header.write_bytes(b"#define FACTOR 3")
    assert brook.load("-a b.br").scale(ONE) == 3


def test_a_generic_kernel_never_comes_from_a_newer_file(tmp_path):
    path = tmp_path / "a.br"
    path.write_text(
        "template <typename T> kernel void f(T x<>, out T y<>) { y = x; } // \\"
    )
    m = brook.load(path)
    assert m.f(ONE) == 1
    path.write_text(path.read_text().replace("= x", "= -x"))
    with pytest.raises(brook.Error, match="has changed; load it again"):
        m.f(np.int32([1]))
    assert brook.load(path).f(ONE) == -1


def test_instances_that_the_source_names():
    m = brook.compile(
        "typedef double real;\n"
        "template <typename T> kernel void f(T x<>, out T y<>) { y = 2 * x; }\n"
        "template kernel void f<float>(...);"
    )
    assert m.f(ONE) == m.f(np.int32([1])) == m.f["real"](np.ones(1)) == 2


def test_a_new_process_needs_no_compiler_for_what_is_cached(python, tmp_path):
    script = """
        import sys
        assert m.axpy(1, np.ones(1), 1) == 2
        print("subprocess" in sys.modules)"""
    python(script)
    assert python(script).stdout == "False\n"


def test_a_damaged_or_absent_cache(tmp_path):
    script = f"import brook; print(brook.compile({SCALE!r}, defines=dict(FACTOR=2)).scale([1]))"

    def output(cache):
        environment = os.environ | {"BRT_CACHE_DIR": str(cache), "BRT_RUNTIME": "cpu"}
        return subprocess.check_output([sys.executable, "-c", script], env=environment)

    assert output(tmp_path / "cache") == b"[2.]\n"
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert output(tmp_path / "cache") == output("") == b"[2.]\n"


def test_a_module_file(tmp_path):
    (tmp_path / "a.br").write_text(SCALE)
    subprocess.run([BRCC, "--module", "-DFACTOR=5", tmp_path / "a.br"], check=True)
    assert brook.load(tmp_path / "a.brm").scale(ONE) == 5
    (tmp_path / "b.brm").write_text(SCALE)
    with pytest.raises(brook.Error, match="b.brm.* not a Brook module"):
        brook.load(tmp_path / "b.brm")
    with pytest.raises(TypeError, match="takes a path"):
        brook.compile("a.br")
    with pytest.raises(FileNotFoundError):
        brook.load(tmp_path / "c.br")


def test_what_brcc_gives_a_binding(tmp_path):
    source = tmp_path / "a.br"
    source.write_text(
        "template <typename T, int N> kernel void f(T x[], int k, out T y<>) { y = x[N] + k; }\n"
        "template <typename T> kernel T helper(T x) { return x; }\n"
        "kernel void plain(out int y<>) { y = 1; }"
    )
    assert json.loads(subprocess.check_output([BRCC, "--emit=generics", source])) == [
        {
            "name": "f",
            "arguments": ["type", "integer"],
            "parameters": [
                {"name": "x", "kind": 4, "rank": 1, "type": 0},
                {"name": "k", "kind": 0, "rank": 0, "type": "int"},
                {"name": "y", "kind": 3, "rank": 0, "type": 0},
            ],
        }
    ]
    subprocess.run([BRCC, "--module", "--instance=f<int, 1>", source], check=True)
    m = brook.load(tmp_path / "a.brm")
    assert m["f<int, 1>"](np.int32([5, 6]), 1, shape=1) == 7
    assert not hasattr(m, "plain")
