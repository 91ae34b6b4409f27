"""A test that takes `arrays` runs for each library, and one that takes `device` on each back end."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import brook

HERE = Path(__file__).parent


def pytest_sessionfinish(session, exitstatus):
    """CTest takes the status 77 for a skip."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == 0 and reporter and not reporter.stats.get("passed"):
        session.exitstatus = 77


def require_device(name):
    try:
        return brook.device(name)
    except brook.Error as error:
        pytest.skip(str(error))


class Arrays:
    """Makes one library's arrays from NumPy's, and reads them back."""

    def __init__(self, name):
        library, _, place = name.partition("-")
        self.library = library
        self.is_on_gpu = place == "cuda"
        if place:
            require_device(place)
        if library == "numpy":
            self.make, self.host, self.kind = (
                np.array,
                np.asarray,
                (np.ndarray, np.generic),
            )
        elif library == "stream":
            self.make = lambda data: brook.Stream(data, device=place)
            self.host, self.kind = np.asarray, brook.Stream
        elif library == "torch":
            torch = pytest.importorskip("torch")
            self.make = lambda data: torch.tensor(data, device=place)
            self.host, self.kind = lambda tensor: tensor.cpu().numpy(), torch.Tensor
        elif library == "cupy":
            cupy = pytest.importorskip("cupy")
            self.make, self.host, self.kind = cupy.array, cupy.asnumpy, cupy.ndarray
        else:
            jax = pytest.importorskip("jax")
            self.make = lambda data: jax.device_put(data, jax.devices(place)[0])
            self.host, self.kind = np.asarray, jax.Array

    def check(self, result, expected):
        """It is of this library, with just that shape, type and those values."""
        assert isinstance(result, self.kind)
        np.testing.assert_array_equal(self.host(result), expected, strict=True)


MUTABLE = ["numpy", "torch-cpu", "torch-cuda", "cupy-cuda"]
STREAMS = ["stream-cpu", "stream-opencl", "stream-cuda"]


@pytest.fixture(params=[*MUTABLE, *STREAMS, "jax-cpu", "jax-cuda"])
def arrays(request):
    return Arrays(request.param)


@pytest.fixture(params=MUTABLE + STREAMS)
def writable(request):
    return Arrays(request.param)


@pytest.fixture(params=MUTABLE)
def strided(request):
    return Arrays(request.param)


@pytest.fixture(params=["cpu", "reference", "opencl", "cuda"])
def device(request):
    with require_device(request.param) as found:
        yield found


@pytest.fixture(scope="session")
def m():
    return brook.load(HERE / "kernels.br")


@pytest.fixture
def python(tmp_path):
    """Runs a script in a new process, in which `m` is the tests' module."""

    def run(script, status=0, launcher=(), **environment):
        start = (
            f"import brook, numpy as np\nm = brook.load({str(HERE / 'kernels.br')!r})\n"
        )
        (tmp_path / "script.py").write_text(start + textwrap.dedent(script))
        done = subprocess.run(
            [*launcher, sys.executable, "script.py"],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def floats(*shape, seed=0):
    """Small whole numbers, whose sums and products are exact in any order."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float32)
