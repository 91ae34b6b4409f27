"""Kernels on each library's arrays: shapes, outputs, results and mistakes."""

import inspect

import numpy as np
import pytest
from conftest import floats

import brook


@pytest.mark.parametrize(
    "x_shape, bias_shape",
    [
        ((5,), (5,)),
        ((4, 4), (4,)),  # Brook's own rule would pair the slowest dimensions.
        ((4, 1), (1, 6)),
        ((6,), (2, 3, 1)),
        ((), ()),
        ((3, 2), ()),
        ((0, 3), (3,)),
        ((2, 1, 4, 5), (3, 1, 5)),
    ],
)
def test_inputs_broadcast_as_in_numpy(m, arrays, x_shape, bias_shape):
    x, bias = floats(*x_shape), floats(*bias_shape, seed=1)
    arrays.check(m.shift(arrays.make(x), arrays.make(bias), 2), 2 * x + bias)


def test_numbers_and_lists_are_inputs(m, arrays):
    x = floats(2, 3)
    arrays.check(m.shift(arrays.make(x), 0.5, 2), 2 * x + 0.5)
    arrays.check(m.shift([1, 2, 3], arrays.make(x), 2), np.float32([2, 4, 6]) + x)


@pytest.mark.parametrize("bias_shape", [(2,), (8,), (4, 2), (3, 4)])
def test_brooks_resizing_is_no_broadcast(m, arrays, bias_shape):
    with pytest.raises(ValueError, match=r"shift\(\): 'bias' has the shape"):
        m.shift(arrays.make(floats(2, 4)), arrays.make(floats(*bias_shape)), 1)


def test_another_type_is_refused(m, arrays):
    with pytest.raises(TypeError, match=r"shift\(\): 'bias' must be .* float.* int"):
        m.shift(arrays.make(floats(3)), arrays.make(np.int32([1, 2, 3])), 1)


def test_outputs_by_name_and_in_place(m, writable):
    x = floats(2, 3)
    given, y = writable.make(x), writable.make(floats(2, 3, seed=1))
    assert m.shift(given, 1, 2, y=y) is y
    writable.check(y, 2 * x + 1)
    m.shift(given, given, 2, given)
    m.twice(given)
    writable.check(given, 6 * x)
    m.shift(writable.make(x[0]), 0, 1, y=y)
    writable.check(y, x[[0, 0]])
    with pytest.raises(
        ValueError, match=r"'x' has the shape \(2, 3\), .* \(3,\) of 'y'"
    ):
        m.shift(given, 0, 1, y=writable.make(x[0]))


def test_several_outputs(m, arrays):
    a, b = floats(7), floats(7, seed=1)
    total, difference = m.sumAndDifference(arrays.make(a), arrays.make(b))
    arrays.check(total, a + b)
    arrays.check(difference, a - b)


def test_a_new_output_starts_as_zeros(m, arrays):
    x = floats(100)
    for _ in range(3):
        m.shift(arrays.make(x), 7, 0)  # Its memory may be given out again.
        arrays.check(m.wherePositive(arrays.make(x)), np.maximum(x, 0))


def test_gathers_need_a_shape(m, arrays):
    g = floats(3, 5)
    arrays.check(m.flip(arrays.make(g), shape=(5, 3)), g.T)
    with pytest.raises(TypeError, match="pass shape="):
        m.flip(arrays.make(g))
    with pytest.raises(ValueError, match="'g' takes 2 subscripts"):
        m.flip(arrays.make(g[0]), shape=(5, 3))


def test_a_sized_gather(m, arrays):
    i = arrays.make(np.int32([3, 0, 1]))
    arrays.check(m.lookUp(i, [5, 6, 7, 8]), np.float32([8, 5, 6]))
    with pytest.raises(ValueError, match=r"'table' must have the shape \(4,\)"):
        m.lookUp(i, [5, 6, 7])


def test_scatters_run_over_their_inputs(m, writable):
    values = np.int32([0, 2, 2, 3, 2])
    counts = m.tally(writable.make(values), writable.make(np.zeros(4, np.int32)))
    writable.check(counts, np.int32([1, 0, 3, 1]))
    row = m.place(writable.make(np.float32([1, 2])), writable.make(np.zeros(4, "f")))
    writable.check(row, np.float32([1, 2, 0, 0]))


def test_pushing(m, arrays):
    x = floats(50)
    arrays.check(m.positives(arrays.make(x)), x[x > 0])


def test_an_execution_domain(m, arrays):
    x = floats(4, 5)
    expected = np.zeros_like(x)
    expected[1:-1, 2:] = x[1:-1, 2:] + 1
    arrays.check(m.shift(arrays.make(x), 1, 1, domain=np.s_[1:-1, 2:]), expected)


@pytest.mark.parametrize("axis", [None, 0, 1, -1, (0, 2), (0, 1, 2), ()])
@pytest.mark.parametrize("keepdims", [False, True])
def test_reductions(m, arrays, axis, keepdims):
    x = floats(4, 4, 6)
    result = m.total(arrays.make(x), axis=axis, keepdims=keepdims)
    arrays.check(result, x.sum(axis, keepdims=keepdims))


@pytest.mark.parametrize(
    "shapes", [((4, 1), (1, 4)), ((4,), (4, 4)), ((0,), (1,)), ((), ())]
)
def test_a_reductions_inputs_broadcast(m, arrays, shapes):
    x, w = floats(*shapes[0]), floats(*shapes[1], seed=1)
    arrays.check(m.weighted(arrays.make(x), arrays.make(w)), (x * w).sum())


def test_several_results(m, arrays):
    x = floats(3, 40)
    best, at = m.least(arrays.make(x), axis=1)
    arrays.check(best, x.min(1))
    arrays.check(at, x.argmin(1).astype(np.int32))
    best, at = m.least(arrays.make(x[0]))
    assert (float(best), int(at)) == (x[0].min(), x[0].argmin())


def test_a_given_result(m, writable):
    x = floats(4, 8)
    blocks = m.total(writable.make(x), r=writable.make(floats(2, 2)))
    writable.check(blocks, x.reshape(2, 2, 2, 4).sum((1, 3)))
    writable.check(
        m.total(writable.make(x), r=writable.make(floats(8)), axis=0), x.sum(0)
    )
    with pytest.raises(ValueError, match="'r' must have the shape .* pass axis="):
        m.total(writable.make(x), r=writable.make(floats(4)))
    with pytest.raises(ValueError, match="'axis' has 2"):
        m.total(writable.make(x), axis=2)


def test_a_failed_assert_is_an_exception(m, arrays):
    with pytest.raises(
        brook.Error, match=r"kernels.br:\d+: assert\(x >= 0\) failed at x = 1"
    ):
        m.checked(arrays.make(np.float32([1, -1])))
    arrays.check(m.checked(arrays.make(np.float32([1]))), np.float32([1]))


def test_arrays_of_two_devices(m):
    on_reference = brook.Stream(floats(3), device="reference")
    with pytest.raises(ValueError, match="'bias' is on cpu.* 'x' is on reference"):
        m.shift(on_reference, floats(3), 1)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda m, x: m.shift(x, x), "'k' is missing"),
        (lambda m, x: m.shift(x, x, 1, x, x), "at most 4 positional arguments"),
        (lambda m, x: m.shift(x, x, 1, z=x), "'z' is not one of its parameters"),
        (lambda m, x: m.shift(x, x, 1, axis=0), "'axis' is not one of"),
        (lambda m, x: m.shift(x, x, 1, x=x), "'x' is given twice"),
        (
            lambda m, x: m.shift(x, x, 1, y=[0.0]),
            "'y' is written, so it must be an array",
        ),
        (lambda m, x: m.shift(x, "1", 1), "'bias' must be an array, not str"),
        (lambda m, x: m.shift(x, x, x), "'k' must be a real number"),
        (lambda m, x: m.shift(x.astype(">f4"), x, 1), "'x' must be .* not of >f4"),
        (lambda m, x: m.shift(np.ma.array(x), x, 1), "mask"),
        (lambda m, x: m.outputFirst(x, x), "give outputs by name"),
    ],
)
def test_wrong_arguments(m, call, message):
    with pytest.raises(TypeError, match=message):
        call(m, floats(3))


def test_signatures_and_docstrings(m):
    assert list(inspect.signature(m.shift).parameters) == [
        *("x", "bias", "k", "y", "shape", "domain")
    ]
    assert str(inspect.signature(m.outputFirst)).startswith(
        "(in_: 'float<>', *, y: 'out float<>' = None"
    )
    assert m.outputFirst(in_=np.float32([1])) == -1
    assert m.shift.__doc__ == (
        "Scales x, and adds the bias.\nIt is the README's example.\n\n"
        "shift(float x<>, float bias<>, float k, out float y<>)"
    )
    assert {"shift", "softmax", "axpy", "Particle"} <= set(dir(m))
    assert m.softmax.divide is m["softmax::divide"]
    with pytest.raises(AttributeError, match="no kernel 'shfit'.* it has .*shift"):
        m.shfit


def test_an_option_gives_way_to_a_parameter():
    m = brook.compile("kernel void f(int shape, out int y<>) { y = shape; }")
    assert m.f(shape=7, shape_=2).tolist() == [7, 7]
