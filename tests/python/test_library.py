"""The standard library against NumPy. The C++ tests have its finer points."""

import numpy as np
import pytest
from conftest import floats

import brook


def indices(arrays, values):
    return np.asarray(values, np.int32 if arrays.library == "jax" else np.int64)


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_reductions(arrays, axis):
    x = floats(4, 6)
    given = arrays.make(x)
    for name in ("sum", "min", "max", "any", "all"):
        arrays.check(getattr(brook, name)(given, axis), getattr(np, name)(x, axis))
    arrays.check(brook.product(arrays.make(np.sign(x)), axis), np.sign(x).prod(axis))
    arrays.check(
        brook.dot(given, given, axis, keepdims=True), (x * x).sum(axis, keepdims=True)
    )
    arrays.check(brook.argmin(given, axis), indices(arrays, x.argmin(axis)))
    arrays.check(brook.argmax(given, axis), indices(arrays, x.argmax(axis)))
    arrays.check(brook.count(given, axis), indices(arrays, np.count_nonzero(x, axis)))


def test_the_type_of_a_result():
    x = np.full(3, 200, np.uint8)
    assert (brook.sum(x), brook.sum(x).dtype) == (600, np.uint64)
    assert brook.sum(x, type=np.float32).dtype == np.float32
    assert brook.sum(x, out=np.empty((), np.int16)) == 600


def test_scans(m, arrays):
    x = floats(3, 5)
    arrays.check(brook.inclusive_scan(arrays.make(x)), x.cumsum(1))
    arrays.check(brook.exclusive_scan(arrays.make(x), axis=0), x.cumsum(0) - x)
    arrays.check(
        brook.inclusive_scan(arrays.make(x), "maximum"), np.maximum.accumulate(x, 1)
    )
    gaps = arrays.make(np.int32([3, 0, 0, 5, 0, 7]))
    arrays.check(
        brook.inclusive_scan(gaps, m.lastNotZero), np.int32([3, 3, 3, 5, 5, 7])
    )
    arrays.check(
        brook.exclusive_scan(gaps, m.lastNotZero, first=9), np.int32([9, 3, 3, 3, 5, 5])
    )


def test_sorting(arrays):
    x, values = floats(3, 20), floats(3, 20, seed=1)
    order = x.argsort(kind="stable")
    arrays.check(brook.sort(arrays.make(x), 0, descending=True), -np.sort(-x, 0))
    arrays.check(brook.argsort(arrays.make(x)), indices(arrays, order))
    keys, moved = brook.sort_by_key(arrays.make(x), arrays.make(values))
    arrays.check(keys, np.sort(x))
    arrays.check(moved, np.take_along_axis(values, order, 1))


def test_selecting(arrays):
    x, at = floats(3, 20), np.int32([2, 0])
    given = arrays.make(x)
    arrays.check(brook.compact(given, arrays.make(x > 0)), x[x > 0])
    arrays.check(brook.gather(given, arrays.make(at)), x.ravel()[at])
    arrays.check(brook.gather(given, arrays.make(at), 0), x[at])
    counts = np.histogram(x, 4, (-8, 8))[0]
    arrays.check(brook.histogram(given, 4, (-8, 8)), indices(arrays, counts))
    arrays.check(brook.histogram(arrays.make(at), 3), indices(arrays, [1, 0, 1]))


def test_arranging(arrays):
    x = floats(2, 3, 4)
    given = arrays.make(x)
    arrays.check(brook.reshape(given, (-1, 6)), x.reshape(-1, 6))
    arrays.check(brook.transpose(given), x.swapaxes(1, 2))
    arrays.check(brook.permute(given, (2, 0, 1)), x.transpose(2, 0, 1))
    arrays.check(brook.copy(given), x)
    arrays.check(brook.convert(given, "int16"), x.astype(np.int16))


def test_numerics(arrays):
    x, y = floats(4, 6), floats(6, 3, seed=1)
    given = arrays.make(x)
    arrays.check(brook.matrix_product(given, arrays.make(y)), x @ y)
    arrays.check(brook.matrix_product(given, arrays.make(x[0])), x @ x[0])
    for forward, inverse, expected in (
        (brook.fft, brook.inverse_fft, np.fft.fft(x)),
        (brook.fft2, brook.inverse_fft2, np.fft.fft2(x)),
    ):
        np.testing.assert_allclose(arrays.host(forward(given)), expected, atol=1e-4)
        np.testing.assert_allclose(arrays.host(inverse(forward(given))), x, atol=1e-4)


def test_filling(writable):
    out = writable.make(floats(2, 3))
    writable.check(brook.fill(out, 1.5), np.full((2, 3), 1.5, np.float32))
    writable.check(brook.iota(out, 1, 2), np.float32([[1, 3, 5], [7, 9, 11]]))
    writable.check(brook.iota(out, axis=0), np.float32([[0, 0, 0], [1, 1, 1]]))
    brook.scatter(
        writable.make(np.float32([8, 9])), writable.make(np.int32([5, 0])), out
    )
    writable.check(out, np.float32([[9, 0, 0], [1, 1, 8]]))


def test_random_numbers(writable):
    out = writable.make(np.zeros(10000, np.float32))
    values = writable.host(brook.uniform(out, 1, 2, 4))
    assert 2 <= values.min() < 2.01 and 3.99 < values.max() < 4
    values = writable.host(brook.normal(out, 2**64 - 1, 5, 2))
    assert abs(values.mean() - 5) < 0.1 and abs(values.std() - 2) < 0.1


def test_files(tmp_path, device):
    x = floats(3, 4)
    brook.save(tmp_path / "a b.npy", brook.Stream(x))
    np.testing.assert_array_equal(np.load(tmp_path / "a b.npy"), x, strict=True)
    loaded = brook.load_stream(tmp_path / "a b.npy")
    assert loaded.device == device
    np.testing.assert_array_equal(loaded.numpy(), x, strict=True)
    picture = np.arange(36, dtype=np.uint8).reshape(3, 4, 3)
    brook.save(tmp_path / "a.png", picture, "uchar3")
    np.testing.assert_array_equal(brook.load_stream(tmp_path / "a.png"), picture)
    with pytest.raises((brook.Error, ValueError), match="missing.npy"):
        brook.load_stream(tmp_path / "missing.npy")


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda x: brook.sum([1, 2]), TypeError, "'values' must be an array, not list"),
        (lambda x: brook.sum(x.astype("U1")), TypeError, "'values' holds <U1"),
        (lambda x: brook.sort(x, 2), ValueError, "dimension"),
        (lambda x: brook.sort(x, out=x.T), ValueError, "'out' must have the shape"),
        (lambda x: brook.dot(x, x.T), ValueError, "'right'"),
        (lambda x: brook.reshape(x, (-1, 4)), ValueError, "reshape"),
        (lambda x: brook.inclusive_scan(x, "sum"), ValueError, "'op' must be one of"),
        (lambda x: brook.permute(x, (0, 0)), ValueError, "no order"),
        (lambda x: brook.uniform(x, 1, 3), TypeError, "'high' must be a number"),
        (lambda x: brook.fill(None, 1), TypeError, "'out' must be an array"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call(floats(2, 3))
