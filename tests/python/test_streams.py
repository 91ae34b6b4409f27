"""brook.Stream and devices."""

import numpy as np
import pytest
from conftest import floats

import brook


def test_a_stream_is_a_copy_on_the_chosen_device(device):
    x = floats(3, 4)
    s = brook.Stream(x.T)
    expected = x.T.copy()
    x[:] = 0
    assert (s.shape, s.size, s.ndim, len(s), s.device) == ((4, 3), 12, 2, 4, device)
    np.testing.assert_array_equal(s.numpy(), expected, strict=True)
    np.testing.assert_array_equal(brook.Stream(s, device="cpu"), expected)
    assert brook.Stream.zeros(2, np.int16).tolist() == [0, 0]
    assert brook.Stream([1, 2], "float").numpy().dtype == np.float32
    one = brook.Stream(1.25, "float")
    assert f"{one:.1f}" == "1.2" and one == 1.25 and 1 < one <= 1.25


def test_a_stream_takes_any_librarys_array(arrays):
    x = floats(3, 4)
    np.testing.assert_array_equal(brook.Stream(arrays.make(x), device="cpu"), x)


def test_domains(m, device):
    x = floats(4, 6)
    s = brook.Stream(x)
    m.twice(s[1:3, 2:])
    x[1:3, 2:] *= 2
    s[:1] = 7
    x[:1] = 7
    s[..., -1:] = x[:, :1]
    x[..., -1:] = x[:, :1]
    np.testing.assert_array_equal(s, x)
    np.testing.assert_array_equal(m.shift(s, s[3:], 1), x + x[3:])
    for subscript in (0, np.s_[::2], np.s_[:, :, :]):
        with pytest.raises(IndexError):
            s[subscript]
    with pytest.raises(ValueError, match=r"shape \(6, 4\) cannot be assigned"):
        s[:] = x.T


def test_dlpack_shares_its_memory(m):
    s = brook.Stream([[1, 2], [3, 4]], "float", device="cpu")
    shared = np.from_dlpack(s[1:])
    m.twice(s)
    del s
    np.testing.assert_array_equal(shared, [[6, 8]])
    z = brook.Stream(np.complex64([1j, 2]), device="cpu")
    np.testing.assert_array_equal(np.from_dlpack(z), np.complex64([1j, 2]), strict=True)


def test_a_failure_stays_on_a_stream(m, device):
    y = brook.Stream.zeros(1)
    with pytest.raises(brook.Error, match="assert"):
        m.checked(brook.Stream([-1], "float"), y=y)
    for use in (y.numpy, y.finish, lambda: m.twice(y)):
        with pytest.raises(brook.Error, match="assert"):
            use()
    y.clear_failure()
    assert y.shape == y.numpy().shape


def test_devices():
    assert {"cpu", "reference"} <= {each.back_end for each in brook.devices()}
    with brook.device("reference"):
        with brook.device("cpu:0") as cpu:
            assert brook.device() == cpu
        assert brook.Stream.zeros(1).device.back_end == "reference"
    with pytest.raises(ValueError, match="names no device"):
        brook.device("gpu")
    with pytest.raises(brook.Error, match="cpu has 1 device"):
        brook.device("cpu:1")


def test_too_much_memory():
    with pytest.raises(MemoryError):
        brook.Stream.zeros((1 << 30, 1 << 20), device="cpu")
