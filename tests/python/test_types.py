"""Vectors, structs, constants and generic kernels."""

import pickle

import numpy as np
import pytest
from conftest import floats

import brook

PARTICLE = np.dtype([("position", "f4", 3), ("kind", "u1"), ("mass", "f8")], align=True)


def particles():
    return np.array([((1, 2, 3), 4, 5), ((6, 7, 8), 9, 10)], PARTICLE)


def test_a_vector_is_a_last_axis(m, strided):
    p = floats(5, 2, 4)
    given = strided.make(p)
    strided.check(m.move(given[..., :3], (1, 2, 3)), p[..., :3] + np.float32([1, 2, 3]))
    strided.check(m.move(given[0, 0, 1:], 1), p[0, 0, 1:] + 1)
    with pytest.raises(TypeError, match=r"'p' has the type float3.* \(5, 2, 4\)"):
        m.move(given, 1)


def test_a_matrix_is_two_last_axes(m, arrays):
    by, a = floats(2, 2), floats(5, 2, 2, seed=1)
    given = arrays.make(a)
    if arrays.library == "stream":
        stream = brook.Stream(a, m["brook::Matrix<float, 2, 2>"])
        given = pickle.loads(pickle.dumps(stream))
    arrays.check(m.turn(by, given), by @ a)


def test_streams_of_vectors(m, device):
    p = floats(5, 3)
    q = m.move(brook.Stream(p, "float3"), 1)
    assert (q.shape, q.type.name) == ((5,), "float3")
    np.testing.assert_array_equal(q.numpy(), p + 1, strict=True)
    with pytest.raises(TypeError, match="'p' must be a stream of float3, not of float"):
        m.move(brook.Stream(p), 1)


@pytest.mark.parametrize(
    "by",
    [
        ((1, 1, 1), 2, 3),
        {"mass": 3, "kind": 2, "position": 1},
        np.array(((1, 1, 1), 2, 3), PARTICLE)[()],
    ],
)
def test_a_struct_is_a_structured_type(m, by):
    assert np.zeros(1, m.Particle).dtype == PARTICLE
    expected = np.array([((2, 3, 4), 6, 8), ((7, 8, 9), 11, 13)], PARTICLE)
    np.testing.assert_array_equal(m.advance(particles(), by), expected)


def test_streams_of_structs(m, device):
    moved = m.advance(brook.Stream(particles()), (1, 0, 0))
    np.testing.assert_array_equal(
        moved.numpy()["position"], particles()["position"] + 1
    )
    assert pickle.loads(pickle.dumps(moved)).type is m.Particle


def test_a_struct_with_other_fields_is_refused(m):
    swapped = np.dtype(
        [("mass", "f8"), ("position", "f4", 3), ("kind", "u1")], align=True
    )
    assert swapped.itemsize == PARTICLE.itemsize
    with pytest.raises(TypeError, match="'p' must be an array of Particle"):
        m.advance(np.zeros(2, swapped), (0, 0, 0))
    with pytest.raises(TypeError, match="'by' needs the fields"):
        m.advance(particles(), {"mass": 1})


def test_complex_numbers(m, strided):
    z = (floats(6) + 1j * floats(6, seed=1)).astype(np.complex64)
    strided.check(m.square(strided.make(z)), z * z)
    strided.check(m.square(strided.make(z).conj()), (z * z).conj())
    strided.check(m.axpy(1j, strided.make(z), 1), (1j * z + 1).astype(np.complex64))


def test_constants_keep_their_values(m):
    assert m.numbers(np.int8(1), 2**64 - 1, True, 0, shape=()).item() == 2**64 - 2
    assert m.numbers(0, 0, np.False_, np.float32(2049), shape=()).item() == 2048
    for small, flag in ((256, 0), (-1, 0), (0, 2)):
        with pytest.raises(OverflowError, match="'(small|flag)' is .* does not fit"):
            m.numbers(small, 0, flag, 0, shape=1)
    with pytest.raises(TypeError, match="'small' must be an integer, not float"):
        m.numbers(1.5, 0, 0, 0, shape=1)
    with pytest.raises(TypeError, match="'i' must be an integer"):
        m.lookUp([1.5], floats(4))


@pytest.mark.parametrize("dtype", ["float32", "int32", "float16", "uint8"])
def test_a_generic_kernel_meets_its_types(m, arrays, dtype):
    x = np.arange(6).astype(dtype)
    arrays.check(m.axpy(3, arrays.make(x), arrays.make(x)), 4 * x)


def test_bfloat16(m):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = np.array([1, 256], bfloat16)
    np.testing.assert_array_equal(m.axpy(1, x, 1.0), np.array([2, 256], bfloat16))


def test_template_arguments_may_be_named(m):
    x = np.float32([1.5, -2.5])
    np.testing.assert_array_equal(m.cast["float", np.int32](x), [1, -2])
    np.testing.assert_array_equal(m.cast(x, y=np.empty(2, np.int32)), [1, -2])
    np.testing.assert_array_equal(m.axpy["float2"]((1, 2), x, x), [3, -7.5])
    assert m.shifted[3](np.int32([1])) == 8
    assert pickle.loads(pickle.dumps(m.shifted[3]))(np.int32([1])) == 8
    with pytest.raises(TypeError, match=r"name them, as in cast\['float', 'float'\]"):
        m.cast(x)
    with pytest.raises(
        TypeError, match="'y' must be an array of float32, not of float64"
    ):
        m.axpy(1, x, x.astype(np.float64))
    with pytest.raises(brook.CompileError, match="--instance needs a kernel"):
        m.axpy["float>(...); kernel void f(out float y<>) {} //"]


def test_an_instance_that_does_not_compile():
    m = brook.compile(
        "template <typename T>\nkernel void f(T x<>, out T y<>) { y = ~x; }"
    )
    assert m.f(np.int32([0])) == -1
    with pytest.raises(brook.CompileError) as caught:
        m.f(np.float32([0]))
    assert caught.value.line == 2
