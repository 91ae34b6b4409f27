"""Views of every kind are right, and are copied only where they must be."""

import random

import numpy as np
import pytest
from conftest import floats

import brook


def permuted(array, order):
    return array.permute(order) if hasattr(array, "permute") else array.transpose(order)


def random_view(rng, library, shape, seed):
    """A view with that shape in the library, and the same in NumPy, each with its base."""
    order = rng.sample(range(len(shape)), len(shape))
    if rng.random() < 0.5:
        order.sort()
    steps = [rng.choice([1, 1, 1, 2]) for _ in shape]
    starts = [rng.choice([0, 0, 1]) for _ in shape]
    whole = [start + step * extent for start, step, extent in zip(starts, steps, shape)]
    host = floats(*(whole[axis] for axis in order), seed=seed)
    base = library.make(host)
    part = tuple(slice(start, None, step) for start, step in zip(starts, steps))
    back = tuple(int(axis) for axis in np.argsort(order))
    return permuted(base, back)[part], host.transpose(back)[part], base, host


@pytest.mark.parametrize("is_fused", [False, True])
def test_random_views(m, strided, is_fused):
    rng = random.Random(1)
    for seed in range(300):
        shape = [rng.randint(1, 4) for _ in range(rng.randint(1, 4))]
        repeated = [rng.choice([1, each, each]) for each in shape][
            rng.randrange(len(shape)) :
        ]
        x, host_x, *_ = random_view(rng, strided, shape, seed)
        bias, host_bias, *_ = random_view(rng, strided, repeated, seed + 1)
        y, host_y, base, host_base = random_view(rng, strided, shape, seed + 2)

        def calls():
            made = m.shift(x, bias, 2)
            m.shift(made, y, 3, y=y)
            return made, m.weighted(y, bias, axis=0)

        made, result = brook.fuse()(calls)() if is_fused else calls()
        strided.check(made, 2 * host_x + host_bias)
        host_y += 3 * (2 * host_x + host_bias)
        strided.check(base, host_base)
        strided.check(result, (host_y * host_bias).sum(0))


def test_reversed_read_only_and_unaligned_arrays(m):
    x = floats(3, 4)
    frozen = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(3, 4)
    for view in (x[::-1], x[:, ::-1], frozen, frozen.T, np.broadcast_to(x[0], (5, 4))):
        np.testing.assert_array_equal(m.shift(view, 1, 2), 2 * view + 1, strict=True)
        assert m.total(view) == view.sum()
    with pytest.raises(ValueError, match="'a' is written, but the array is read-only"):
        m.twice(frozen)


def test_a_kernel_sees_the_positions_and_the_shape_of_a_view(m):
    rows, columns = np.indices((3, 2))
    for view in (floats(2, 3).T, np.broadcast_to(floats(2), (3, 2))):
        np.testing.assert_array_equal(m.numbered(view), 3000 + 100 * rows + columns)


def test_an_output_may_overlap_an_input(m, strided):
    host = floats(4, 4)
    x = strided.make(host)
    m.shift(x[:-1], 0, 1, y=x[1:])
    host[1:] = host[:-1].copy()
    m.shift(x.T, 0, 1, y=x)
    strided.check(x, host.T)


def test_more_than_four_dimensions(m, strided):
    x, bias = floats(2, 3, 4, 1, 5, 6), floats(3, 1, 1, 1, 1, seed=1)
    strided.check(m.shift(strided.make(x), strided.make(bias), 2), 2 * x + bias)
    strided.check(m.shift(strided.make(x)[:, :, ::2], 1, 2), 2 * x[:, :, ::2] + 1)
    with pytest.raises(ValueError, match="at most 4 dimensions"):
        m.numbered(strided.make(x))


class Counted(np.ndarray):
    copies = 0

    def copy(self, order):
        Counted.copies += 1
        return np.asarray(self).copy(order)


@pytest.mark.parametrize(
    "view, copies",
    [
        (lambda x: x, 0),
        (lambda x: x[::2, 1:, 2:], 0),
        (lambda x: x.transpose(2, 0, 1), 0),
        (lambda x: np.broadcast_to(x[0, 0], x.shape, subok=True), 0),
        (lambda x: x[:, :, ::2], 1),
    ],
)
def test_copies(m, view, copies):
    x = view(floats(4, 5, 6).view(Counted))
    Counted.copies = 0
    np.testing.assert_array_equal(m.shift(x, 1, 2), 2 * x + 1)
    assert Counted.copies == copies


def test_any_library_that_speaks_dlpack(m):
    class Foreign:
        def __init__(self, array):
            self.array = array

        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

        def __dlpack_device__(self):
            return self.array.__dlpack_device__()

    x = floats(3, 4)
    for view in (x, x[:, ::2]):
        y = m.shift(Foreign(view), 1, 2)
        assert isinstance(y, brook.Stream)
        np.testing.assert_array_equal(y, 2 * view + 1)


def test_a_large_result_keeps_its_memory_while_a_view_of_it_lives(m, strided):
    host = floats(1 << 19, 3)
    points = strided.make(host)
    views = [m.move(points, (step, step, step))[1:] for step in range(6)]
    for step in range(6):
        m.move(points, (-1, -1, -1))
        strided.check(views[step], host[1:] + step)
