"""A generator inside a fused function, against the same generator outside."""

import numpy as np
import pytest
import whitecap
from support import assert_close, in_new_process, noise
from whitecap import fuse
from whitecap.random import Generator, Sobol


def draws(x, seed, stream):
    """An odd count of single words comes first, so that later draws start in the middle of a pair."""
    generator = Generator(seed, stream=stream)
    first = generator.standard_normal(3, "float32", like=x), generator.random(x.shape, like=x)
    generator.offset += 5
    return *first, generator.normal(size=(2, 5), like=x), generator.uniform(size=(), dtype="float32", like=x)


def assert_equal(get, actual, seed, stream, length=4):
    for a, b in zip(actual, draws(np.ones(length), seed, stream), strict=True):
        np.testing.assert_array_equal(get(a), b, strict=True)


def test_standard_values_have_a_fills_bits_and_one_trace(package):
    traces = []
    fused, x = fuse(lambda *args: traces.append(0) or draws(*args)), package.put(np.ones(4))
    for seed, stream in [(7, 0), (7, 1), (2**53, 2**40)]:
        assert_equal(package.get, fused(x, seed, stream), seed, stream)
    assert len(traces) == 1
    assert_equal(package.get, fused(x, package.put(2**62 + 1), package.put(np.int32(-2))), 2**62 + 1, 2**64 - 2)
    assert_equal(package.get, fused(x, np.int64(3), np.int32(4)), 3, 4)


def test_a_captured_array_is_a_seed_at_each_call(mutable):
    x, keys = mutable.put(np.ones(4)), mutable.put([5, 6])
    fused = fuse(lambda x: draws(x, 9, keys[1]))
    for stream in (6, 7):
        assert_equal(mutable.get, fused(x), 9, stream)
        keys += 1


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_parameters_scale_the_values(package, dtype):
    def function(x, step, gain):
        generator = Generator(1, stream=step)
        return (
            generator.normal(1, 2, x.shape, dtype=dtype, like=x),
            generator.normal(x, gain, dtype=dtype),
            generator.uniform(-3, abs(x), (2, *x.shape), dtype=dtype),
        )

    x = noise(50)
    for actual, expected in zip(fuse(function)(package.put(x), 2, 0.5), function(x, 2, 0.5), strict=True):
        assert_close(package.get(actual), expected, 2)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("low", [1, 2 - 2**-23, -1, -2.5])
def test_rounding_never_reaches_the_upper_bound(package, dtype, low):
    low = np.array(low, dtype)
    high, like = np.nextafter(low, low + 1), package.like
    values = fuse(lambda _, step, a, b: Generator(step).uniform(a, b, 64, dtype=dtype))
    for bounds in [(low.item(), high.item()), (package.put(low), package.put(high)), (low.item(), low.item())]:
        assert (package.get(values(like, 1, *bounds)) == low).all()
    constants = low.item(), high.item()
    assert (
        package.get(fuse(lambda _, step: Generator(step).uniform(*constants, 64, dtype=dtype))(like, 1)) == low
    ).all()


@fuse
def kicked(x, scale, step):
    return whitecap.fft.irfft(whitecap.fft.rfft(x * Generator(7, stream=step).normal(0, scale, x.shape, dtype=x.dtype)))


def test_a_draw_takes_no_pass():
    assert kicked.explain(np.ones((64, 1024), "float32"), 0.5, 1, target="sm_90").endswith(
        "1 pass, 0 bytes of workspace\n"
    )


def test_pytorch_differentiates_maps_and_compiles_draws(tensors):
    torch, expected = tensors.module, [Generator(7, stream=k).normal(size=6) for k in range(3)]
    x, scale = (tensors.put(value).requires_grad_() for value in (np.ones(6), 2.0))
    by_x, by_scale = torch.autograd.grad(kicked(x, scale, 1).sum(), (x, scale))
    assert_close(tensors.get(by_x), 2 * expected[1])
    assert np.isclose(by_scale.item(), expected[1].sum())
    assert_close(tensors.get(torch.vmap(kicked, (None, None, 0))(x, 1.0, tensors.put([0, 1, 2]))), np.array(expected))

    options = {"mode": "reduce-overhead"} if x.is_cuda else {"backend": "aot_eager"}
    for key in (int, tensors.put):
        torch.compiler.reset()
        fused = fuse(draws)
        compiled = torch.compile(lambda *args, f=fused: f(*args), fullgraph=True, dynamic=True, **options)
        with torch._dynamo.config.patch(error_on_recompile=True):
            for step, n in enumerate((6, 6, 6, 7), 10):
                assert_equal(tensors.get, compiled(tensors.put(np.ones(n)), key(9), key(step)), 9, step, n)


def test_jax_differentiates_maps_and_scans_draws(jax):
    x, expected = jax.numpy.ones(6), np.array([Generator(7, stream=k).normal(size=6) for k in range(3)])
    assert_close(np.asarray(jax.jit(jax.grad(lambda x, step: kicked(x, 1.0, step).sum()))(x, 1)), expected[1])
    assert_close(np.asarray(jax.vmap(kicked, (None, None, 0))(x, 1.0, jax.numpy.arange(3))), expected)
    assert_close(np.asarray(jax.lax.scan(lambda _, k: (None, kicked(x, 1.0, k)), None, np.arange(3))[1]), expected)
    mesh = jax.sharding.Mesh(jax.devices("cpu")[:2], "batch")
    sharded = jax.device_put(np.ones((2, 6)), jax.NamedSharding(mesh, jax.P("batch")))
    assert_close(np.asarray(jax.jit(kicked)(sharded, 1.0, 1)), Generator(7, stream=1).normal(size=(2, 6)))
    with jax.enable_x64(False):
        values = fuse(lambda step: Generator(step).normal(size=5))(jax.numpy.asarray(3, "int32"))
    np.testing.assert_array_equal(values, Generator(3).normal(size=5, dtype="float32"), strict=True)


OUTSIDE = Generator(1)


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x, step: x * OUTSIDE.normal(), TypeError, "would repeat.*stream=step"),
        (lambda x, step: x * OUTSIDE.integers(5), TypeError, "would repeat"),
        (lambda x, step: x * OUTSIDE.permutation(4)[0], TypeError, "would repeat"),
        (lambda x, step: x * Generator().random(), TypeError, "would repeat"),
        (lambda x, step: x * Generator(1).random(4), TypeError, "would repeat"),
        (lambda x, step: x * Sobol(1).random(1)[0, 0], TypeError, "would repeat"),
        (lambda x, step: Generator(1, stream=step + 1).random(4), ValueError, "stream must be.*computed with"),
        (lambda x, step: Generator(step).random(step), ValueError, "size must be"),
        (lambda x, step: Generator(x).random(4), TypeError, "seed must be one integer"),
        (lambda x, step: Generator(x[0]).random(4), ValueError, "seed must be"),
        (lambda x, step: Generator(stream=step).random(4), TypeError, "seed must be one integer"),
        (lambda x, step: Generator(2**53 + 1, stream=step).random(4), ValueError, "int64 array"),
        (lambda x, step: Generator(step, "xorwow").random(4), ValueError, "xorwow"),
        (lambda x, step: Generator(step).gamma(2, size=4), TypeError, "gamma cannot be fused"),
        (lambda x, step: Generator(step).random(4, "float16"), ValueError, "float16"),
        (lambda x, step: Generator(step).random(out=x), TypeError, "out="),
        (lambda x, step: Generator(step).normal(0, -1, 4), ValueError, "-1"),
        (lambda x, step: Generator(step).normal(1j * x), TypeError, "real numbers"),
        (lambda x, step: Generator(step).normal(x, size=3), ValueError, "broadcast"),
    ],
)
def test_a_draw_that_would_repeat_or_cannot_be_fused_is_refused(function, error, message):
    with pytest.raises(error, match=f"(?s){message}.*line {function.__code__.co_firstlineno}"):
        fuse(function)(np.ones(4), 3)
    assert OUTSIDE.offset == 0


def test_a_generator_from_outside_is_refused_whatever_its_seed(package):
    outside = Generator(package.put(1))
    with pytest.raises(TypeError, match="every call"):
        fuse(lambda x: x * float(outside.normal()))(package.like)


def test_a_failed_call_leaves_later_seeds_as_they_were():
    fused = fuse(lambda x, step: x.reshape(4) * Generator(step).random(4))
    with pytest.raises(ValueError, match="reshape"):
        fused(np.ones(5), 1)
    assert_close(fused(np.ones(4), 1), Generator(1).random(4))


def test_a_number_that_would_be_rounded_is_refused():
    kicked(np.ones(4), 1.0, 1)
    with pytest.raises(ValueError, match="int64 array"):
        kicked(np.ones(4), 1.0, 2**53 + 1)


def replay_a_fused_draw():
    import torch

    x, step = torch.ones(6, dtype=torch.float64, device="cuda"), torch.tensor(0, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = kicked(x, 1.0, step.add_(1))
        with pytest.raises(ValueError, match="would repeat"):
            kicked(x, 1.0, 1)
    for k in (1, 2):
        graph.replay()
        assert_close(y.numpy(force=True), Generator(7, stream=k).normal(size=6))


def test_a_captured_draw_follows_its_stream():
    """In a process of its own, because a thread of JAX's would spoil the capture."""
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    in_new_process(replay_a_fused_draw)
