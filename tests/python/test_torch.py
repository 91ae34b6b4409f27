"""What is particular to PyTorch: gradients, operators, torch.compile and CUDA's streams and graphs."""

import pytest
from conftest import require_device

import brook

torch = pytest.importorskip("torch")

SOURCE = """
template <typename T> kernel void wave(T x<>, T bias<>, T k, out T y<>) { y = exp(k * x) * bias; }
template <typename T>
kernel void waveBack(T x<>, T y<>, T k, T grad_y<>, out T grad_x<>, out T grad_bias<>) {
    grad_x = grad_y * k * y;
    grad_bias = grad_y * exp(k * x);
}
reduce void squares(double x<>, reduce double r<>) { r += x * x; }
kernel void squaresBack(double x<>, double grad_r<>, out double grad_x<>) { grad_x = 2 * x * grad_r; }
kernel void pick(int i<>, double table[], out double y<>) { y = table[i]; }
kernel void pickBack(int i<>, double grad_y<>, out double grad_table[]) { atomicAdd(grad_table[i], grad_y); }
kernel void steps(double u[], double2 by, out double2 d<>) { int x = instance().x; d = by * (u[x + 1] - u[x]); }
"""


@pytest.fixture(scope="module")
def k():
    import brook.torch

    return brook.compile(SOURCE)


@pytest.fixture(params=["cpu", "cuda"])
def place(request):
    require_device(request.param)
    torch.manual_seed(0)
    return request.param


@pytest.fixture(params=["cuda"])
def gpu(request):
    require_device("cuda")
    return "cuda"


def leaf(place, *shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, device=place, requires_grad=True)


def test_a_plain_call_does_not_lose_a_gradient(m, place):
    x = leaf(place, 3, dtype=torch.float32)
    with pytest.raises(ValueError, match="'x' requires a gradient"):
        m.shift(x, 0, 1)
    with pytest.raises(TypeError, match="'k' is a constant"):
        m.shift(x.detach(), 0, x[0])
    y = x.exp()
    with torch.no_grad():
        assert torch.equal(m.shift(torch.nn.Parameter(x), 0, 2), 2 * x)
        m.twice(y)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_tensors_that_are_not_just_their_memory(m, place):
    z = torch.tensor([1 + 2j], device=place)
    assert m.shift(z.conj().imag, 0, 1).item() == -2
    with torch.inference_mode():
        assert m.twice(torch.ones(1, device=place)).item() == 2
    for odd in (torch.ones(2, device="meta"), torch.ones(2, device=place).to_sparse()):
        with pytest.raises((TypeError, ValueError), match="'x' is"):
            m.shift(odd, 0, 1)


def test_bfloat16(m, place):
    x = torch.arange(8, dtype=torch.bfloat16, device=place)
    torch.testing.assert_close(m.axpy(2, x, 1), 2 * x + 1, rtol=0, atol=0)


def test_a_tensor_without_the_exchange_api(m, place):
    class Older(torch.Tensor):
        __dlpack_c_exchange_api__ = None

    x = torch.arange(6.0, device=place).reshape(2, 3)
    assert torch.equal(m.shift(x.as_subclass(Older).T, 1, 2), 2 * x.T + 1)


def test_gradients(k, place):
    wave = brook.torch.operator(k.wave, k.waveBack)
    arguments = (leaf(place, 4, 3).T, leaf(place, 4), 0.5)
    torch.testing.assert_close(
        wave(*arguments), (0.5 * arguments[0]).exp() * arguments[1]
    )
    assert torch.autograd.gradcheck(wave, arguments)
    torch.library.opcheck(wave, (leaf(place, 3, 4), leaf(place, 3, 1), 0.5))


@pytest.mark.parametrize(
    "axis, keepdims", [(None, False), (0, False), (-1, False), (1, True)]
)
def test_gradients_of_a_reduction(k, place, axis, keepdims):
    squares = brook.torch.operator(
        k.squares, k.squaresBack, axis=axis, keepdims=keepdims
    )
    x = leaf(place, 3, 3)
    torch.testing.assert_close(squares(x), (x * x).sum(axis, keepdim=keepdims))
    assert torch.autograd.gradcheck(squares, (x,))


def test_gradients_of_a_gather(k, place):
    pick = brook.torch.operator(k.pick, k.pickBack)
    i = torch.tensor([[0, 2], [2, 2]], dtype=torch.int32, device=place)
    table = leaf(place, 4)
    pick(i, table).sum().backward()
    assert table.grad.tolist() == [1, 0, 3, 0]


def test_a_shape_of_its_own_and_no_backward(k, place):
    steps = brook.torch.operator(k.steps, shape=lambda u, by: (u.shape[0] - 1,))
    u = leaf(place, 5)
    d = steps(u, [1, 2])
    torch.testing.assert_close(d, torch.stack([u.diff(), 2 * u.diff()], 1))
    with pytest.raises(RuntimeError, match="no backward kernel writes 'grad_u'"):
        d.sum().backward()


def test_what_cannot_be_an_operator(k, m):
    for arguments, message in [
        ((k.steps,), "pass shape="),
        ((m.tally,), "scatters"),
        ((m.positives,), "size is known"),
        ((m.advance,), "'by' is a Particle"),
        ((k.wave, k.squaresBack), "'grad_r' of squaresBack must be named as one of"),
    ]:
        with pytest.raises(TypeError, match=message):
            brook.torch.operator(*arguments)


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_torch_compile(k, place, mode):
    if mode != "default" and place == "cpu":
        pytest.skip("it differs only on a GPU")
    wave = brook.torch.operator(k.wave, k.waveBack)
    squares = brook.torch.operator(k.squares, k.squaresBack, axis=1)

    def plain(x, bias):
        return (((0.5 * x.sin()).exp() * bias) ** 2).sum(1).mean()

    @torch.compile(fullgraph=True, mode=mode, dynamic=mode == "default")
    def compiled(x, bias):
        return squares(wave(x.sin(), bias, 0.5)).mean()

    for rows in (5, 5, 5, 5, 7):
        inputs = (leaf(place, rows, 3000), leaf(place, 3000))
        loss = compiled(*inputs)
        torch.testing.assert_close(loss, plain(*inputs))
        torch.testing.assert_close(
            torch.autograd.grad(loss, inputs),
            torch.autograd.grad(plain(*inputs), inputs),
        )


@pytest.mark.parametrize("is_fused", [False, True])
def test_a_call_keeps_its_place_in_a_cuda_stream(m, gpu, is_fused):
    def calls(x):
        return brook.sum(m.slow(m.shift(x[:, ::2], 0, 1), 100_000))

    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(1024, 2048, device=gpu)
        for value in (0, 1, 0, 1):
            torch.cuda._sleep(20_000_000)
            x.fill_(value)
            total = (brook.fuse()(calls) if is_fused else calls)(x) + 1
            assert total.item() == value * 2**20 + 1


@pytest.mark.parametrize("warm_calls", [0, 30])
def test_cuda_graphs(m, gpu, warm_calls):
    x = torch.ones(2048, 1024, device=gpu)

    def calls():
        y = m.shift(m.wherePositive(x[:, 1:]), 1, 2)
        m.shift(y[1:], 0, 1, y=y[:-1])
        return y, m.total(y), m.least(y, axis=1)[0], brook.sort(y), brook.max(y)

    for _ in range(warm_calls):
        calls()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = calls()
    for _ in range(3):
        x.random_(-1, 3)
        y = 2 * x[:, 1:].relu() + 1
        y = torch.cat([y[1:], y[-1:]])
        graph.replay()
        m.total(x)  # It must not get the graph's scratch memory.
        expected = (y, y.sum(), y.amin(1), y.sort().values, y.max())
        torch.testing.assert_close(captured, expected, rtol=0, atol=0)


def test_what_a_cuda_graph_cannot_hold(m, gpu):
    x = torch.ones(4, device=gpu)
    s = brook.Stream(x, device="cuda")
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        m.twice(x)
        for call in (
            lambda: m.checked(x),
            lambda: m.positives(x),
            lambda: m.shift(x, s, 1),
            lambda: brook.Stream(x),
            brook.fuse()(lambda: m.twice(x)),
        ):
            with pytest.raises(brook.Error, match="CUDA graph"):
                call()
    assert m.total(x).item() == 4
