"""Streams that are cut over several devices or ranks."""

import shutil
import sys
from pathlib import Path

import pytest

import brook

SCRIPT = """
    rng = np.random.default_rng(0)
    x, bias = (rng.integers(0, 9, shape).astype("f") for shape in ((600, 600), 600))
    s = brook.Stream(x)
    y = m.axpy(2, s, brook.Stream(bias))
    expected = 2 * x + bias
    for found, wanted in [
        (y, expected),
        (m.total(y, axis=0), expected.sum(0)),
        (m.flip(y, shape=x.shape), expected.T),
        (brook.sort(y), np.sort(expected)),
        (m.shift(y, bias, 1), expected + bias),
        (m.shift(x.T, s, 1), x.T + x),
        (np.from_dlpack(y), expected),
    ]:
        np.testing.assert_array_equal(np.asarray(found), wanted, strict=True)
    print(s.device.name)
"""
# The first cuts even small streams, at random places.
SETTINGS = {"BROOK_DETAIL_CUTS": "1", "BRT_RUNTIME": "cpu"}


def test_several_devices(python):
    output = python(SCRIPT, BRT_DEVICES="cpu,cpu,cpu", **SETTINGS).stdout
    assert output.count(" + cpu") == 2


def test_ranks(python):
    mpirun = shutil.which("mpirun.mpich")
    if not mpirun:
        pytest.skip("MPICH is not installed")
    brrun = Path(sys.executable).with_name("brrun")
    if not brrun.exists():
        brrun = Path(brook.__file__).parent / "bin/brrun"
    output = python(SCRIPT, launcher=[mpirun, "-n", "3", brrun], **SETTINGS).stdout
    assert "on 3 ranks" in output
