"""What fuses is seen in the profile, which needs a new process."""

import numpy as np
import pytest
from conftest import floats, require_device

import brook

MAKERS = {
    "numpy": "make = np.array",
    "torch-cpu": "import torch; make = torch.tensor",
    "torch-cuda": "import torch; make = lambda x: torch.tensor(x, device='cuda')",
    "cupy-cuda": "import cupy; make = cupy.array",
}
N = 1 << 20


def kernel_rows(python, script, **environment):
    """The calls and the bytes of each row of the profile that is a kernel's."""
    script += "\nprint(brook.profile())"
    table = python(script, BRT_PROFILE="1", BRT_FUSION="always", **environment).stdout
    rows = [line.split() for line in table.splitlines() if "kernels.br" in line]
    return [(int(row[0]), int(row[2])) for row in rows]


@pytest.mark.parametrize("back_end", ["cpu", "opencl", "cuda"])
def test_streams_fuse(python, back_end):
    require_device(back_end)
    script = f"""
x = brook.Stream(np.ones({N}, 'f'))
y = m.shift(m.shift(m.shift(x, x, 1), x, 2), x, 3)
assert (y.numpy() == 16).all()"""
    assert kernel_rows(python, script, BRT_RUNTIME=back_end) == [(1, 8 * N)]


@pytest.mark.parametrize("library", MAKERS)
def test_arrays_fuse_in_a_block_and_temporaries_are_not_stored(python, library):
    pytest.importorskip(library.partition("-")[0])
    require_device("cuda" if "cuda" in library else "cpu")
    script = f"""
{MAKERS[library]}
x = make(np.ones({N}, 'f'))
with brook.fuse():
    y = m.shift(m.shift(m.shift(x, x, 1), x, 2), x, 3)
assert (y == 16).all()"""
    assert kernel_rows(python, script) == [(1, 8 * N)]


@pytest.mark.parametrize("rows", [512, 2048])  # Large arrays have memory of Brook's.
def test_what_can_still_be_seen_is_stored(m, strided, rows):
    host = floats(rows, 1024)
    x = strided.make(host)
    with brook.fuse():
        named = m.shift(x, x, 1)
        view = m.shift(named, x, 1)[3:]
        with brook.fuse():
            flat = m.shift(view, 1, 1).reshape(-1)
        m.twice(x)
        total = m.total(x)
        last = m.shift(named.T[::2], 0, 1)
    strided.check(named, 2 * host)
    strided.check(view, 3 * host[3:])
    strided.check(flat, 3 * host[3:].ravel() + 1)
    strided.check(x, 2 * host)
    strided.check(total, 2 * host.sum())
    strided.check(last, 2 * host.T[::2])


def test_a_long_loop_in_a_block(m, arrays):
    host = floats(1 << 19)
    y = arrays.make(host)
    with brook.fuse():
        for _ in range(150):
            y = m.shift(y, 1, -1)
        y = brook.sort(y)
    arrays.check(y, np.sort(host))


def test_softmax(m, arrays):
    @brook.fuse()
    def softmax(x):
        largest = m.softmax.rowMax(x, axis=1, keepdims=True)
        total = m.softmax.sumExp(x, largest, axis=1, keepdims=True)
        return m.softmax.divide(x, largest, total)

    x = floats(1024, 1024)
    expected = np.exp(x.astype("d")) / np.exp(x.astype("d")).sum(1, keepdims=True)
    for _ in range(3):
        np.testing.assert_allclose(arrays.host(softmax(arrays.make(x))), expected, 1e-5)


def test_a_scalar_is_ready_at_once(m):
    x = np.ones(N, np.float32)
    with brook.fuse():
        assert m.total(m.shift(x, x, 1)) == 2 * N
        assert brook.max(m.shift(x, x, 2)) == 3
        assert m.shift(x[:1], 0, m.shift(x, x, 3)[5, ...]) == 4


def test_an_exception_ends_the_block(m):
    x = np.ones(N, np.float32)
    with pytest.raises(brook.Error, match="assert"), brook.fuse():
        m.twice(x)
        m.checked(m.shift(x, 0, -1))
    assert (x == 2).all()
    assert (m.twice(x) == 4).all()


def test_no_profile_unless_it_is_on():
    with pytest.raises(brook.Error, match="BRT_PROFILE=1"):
        brook.profile()
