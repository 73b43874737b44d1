"""Transforms and fused functions as JAX's primitive: jit, vmap, derivatives, loops and sharding."""

import os

import numpy as np
import pytest
import scipy.fft
import whitecap
from support import assert_close, in_new_process, noise
from whitecap.random import Generator


def layer(fft, x, weights, gain):
    spectrum = fft.rfft(x, n=8) * weights
    return gain * fft.irfft(spectrum)[..., :6] * x, spectrum * abs(spectrum)


FUSED = whitecap.fuse(lambda x, weights, gain=0.5: layer(whitecap.fft, x, weights, gain))


def loss(results):
    return results[0].sum() + (results[1] * (1 + 2j)).real.sum()


def assert_same(jax, actual, expected):
    jax.tree.map(lambda a, b: assert_close(np.asarray(a), np.asarray(b), 64), actual, expected)


@pytest.mark.parametrize(
    "transformed",
    [
        lambda jax, f, x, w: f(x, w, 0.25),
        lambda jax, f, x, w: jax.grad(lambda *inputs: loss(f(*inputs)), (0, 1, 2))(x, w, 0.25),
        lambda jax, f, x, w: jax.jvp(f, (x, w), (x**2, w.conj())),
        lambda jax, f, x, w: jax.vmap(f, (1, None))(x.T, w),
        lambda jax, f, x, w: jax.grad(lambda w: loss(jax.vmap(f, (0, None))(x, w)))(w),
        lambda jax, f, x, w: jax.vmap(jax.vmap(f), (None, 0))(x, w * x[:2, None, :5] * x[:, :1]),
        lambda jax, f, x, w: jax.hessian(lambda x: loss(f(x, w)))(x[0]),
        lambda jax, f, x, w: jax.grad(lambda x: jax.lax.scan(lambda x, _: f(x, w), x, length=3)[0].sum())(x),
    ],
    ids=["jit", "grad", "jvp", "vmap", "grad-vmap", "nested", "hessian", "scan"],
)
def test_function_transforms(jax, transformed):
    def result(f):
        return jax.jit(lambda x, w: transformed(jax, f, x, w))(noise((4, 6)), noise(5, "complex128", seed=2))

    expected = result(lambda x, w, gain=0.5: layer(jax.numpy.fft, x, w, gain))
    assert_same(jax, result(FUSED), expected)
    assert_same(jax, result(lambda x, w, gain=0.5: layer(whitecap.fft, x, w, gain)), expected)


def test_a_linear_function_transposes(jax):
    x, w = jax.numpy.asarray(noise(6)), jax.numpy.asarray(noise(6, "complex128"))
    fused = whitecap.fuse(lambda x: whitecap.fft.ifft(x * w))
    results = (jax.linear_transpose(f, x)(w) for f in (fused, lambda x: jax.numpy.fft.ifft(x * w)))
    assert_same(jax, *results)
    with pytest.raises(ValueError, match="not linear"):
        jax.linear_transpose(whitecap.fuse(lambda x: x * x), x)(x)


def test_derivatives_need_no_jit(jax):
    x = jax.numpy.asarray(noise((2, 6)))
    assert_same(jax, jax.grad(lambda x: (whitecap.fft.dct(x, 3, norm="ortho") ** 2).sum())(x), 2 * x)


def test_a_sharded_batch_stays_where_it_is(jax):
    mesh = jax.sharding.Mesh(jax.devices("cpu")[:2], "batch")
    x = jax.device_put(noise((4, 3, 6)), jax.NamedSharding(mesh, jax.P("batch")))
    weights = noise(5, "complex128")
    compiled = jax.jit(lambda x: whitecap.fft.rfft2(2 * x)).lower(x).compile()
    assert "all-gather" not in compiled.as_text()
    assert [shard.data.shape for shard in compiled(x).addressable_shards] == [(2, 3, 4)] * 2
    assert_close(np.asarray(compiled(x)), scipy.fft.rfft2(2 * np.asarray(x)))

    def gradient(function):
        mapped = jax.shard_map(function, mesh=mesh, in_specs=(jax.P("batch"), jax.P()), out_specs=jax.P("batch"))
        return jax.jit(jax.grad(lambda weights: loss(mapped(x, weights))))(weights)

    assert_same(jax, gradient(FUSED), gradient(lambda x, w: layer(jax.numpy.fft, x, w, 0.5)))


def on_two_devices(jax, kind, function, x, spec, *others):
    """The compiled program's text and its results, with the first array sharded."""
    mesh = jax.make_mesh((2,), ("batch",), (getattr(jax.sharding.AxisType, kind),), devices=jax.devices("cpu")[:2])
    x = jax.device_put(x, jax.NamedSharding(mesh, jax.P(*spec)))
    with jax.set_mesh(mesh):
        compiled = jax.jit(function).lower(x, *others).compile()
        return compiled.as_text(), compiled(x, *others)


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
@pytest.mark.parametrize(
    ("function", "spec"),
    [
        (lambda jax, x, w: FUSED(x, w), ["batch"]),
        (lambda jax, x, w: jax.vmap(FUSED, (0, None))(x, w), ["batch"]),
        (lambda jax, x, w: [whitecap.signal.stft(x, 4, window=w.real[:4], return_complex=True)] * 2, ["batch"]),
        (lambda jax, x, w: [whitecap.fft.dct(x, axis=0)] * 2, [None, "batch"]),
    ],
    ids=["fused", "vmap", "stft", "last-axis"],
)
def test_a_batch_with_shared_weights_is_not_gathered(jax, kind, function, spec):
    def with_gradients(x, w):
        return function(jax, x, w), jax.grad(lambda x, w: loss(function(jax, x, w)).real, (0, 1))(x, w)

    x, weights = noise((4, 6)), noise(5, "complex128")
    text, results = on_two_devices(jax, kind, with_gradients, x, spec, weights)
    assert "all-gather" not in text and "all-to-all" not in text
    assert_same(jax, results, jax.jit(with_gradients)(x, weights))


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_entries_that_meet_are_gathered(jax, kind):
    centred = whitecap.fuse(lambda x: whitecap.fft.rfft(x - x.mean(0)))
    x = noise((4, 6))
    assert_same(jax, on_two_devices(jax, kind, centred, x, ["batch"])[1], scipy.fft.rfft(x - x.mean(0)))


def test_work_in_flight_is_waited_for(jax):
    x = jax.numpy.asarray(noise((64, 64), "float32"))
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 5000, lambda _, y: jax.numpy.sin(y) + x, x))
    expected = 2 * scipy.fft.rfft2(np.asarray(slow(x)))
    for transform in (whitecap.fft.rfft2, whitecap.Plan(x, "r2c")):
        assert_close(np.asarray(2 * transform(slow(x))), expected)


def queue_behind_products():
    import jax

    @jax.jit
    def busy(a):
        for _ in range(16):
            a = jax.numpy.matmul(a, a, precision="highest")
        return a, a[0, 0].astype("int32")

    def work(a, seed):
        return whitecap.fft.irfft2(a[:1024, :513]), FUSED(a[0, :6], a[0, :5]), Generator(seed).normal(size=999)

    identity, calls = jax.numpy.eye(8192), (work, jax.jit(work))
    for warm in (False, True):
        a, seed = busy(identity)
        results = [call(a, seed) for call in calls]
        assert not (warm and a.is_ready())
        jax.block_until_ready(results)
    assert_same(jax, *results)
    assert sum(context.workspace_held() for context in whitecap._native.open_contexts()) == 128  # The fill's state.


def test_compiled_work_waits_for_nothing_and_takes_xlas_memory(jax):
    if jax.default_backend() == "cpu":
        pytest.skip("JAX sees no GPU")
    in_new_process(queue_behind_products, env={**os.environ, "WHITECAP_COMPILE": "wait"})


def test_jax_keeps_to_32_bits_unless_told(jax):
    with jax.enable_x64(False):
        x = jax.numpy.arange(6)
        assert_close(np.asarray(whitecap.fft.fft(x)), scipy.fft.fft(np.arange(6, dtype="float32")))
        assert whitecap.fuse(lambda x, y, s: s * x * y)(x, np.ones(6), 0.5).dtype == "float32"
        assert np.array_equal(Generator(1).normal(size=3, like=x), Generator(1).normal(size=3, dtype="float32"))


def test_other_calls_are_not_traced_and_write_no_array(jax):
    x = jax.numpy.ones(4)
    plan = whitecap.Plan(x, "r2c")
    for call in (plan, lambda _: plan(x), lambda _: whitecap.random_field(4, abs, like=x)):
        with pytest.raises(TypeError, match="outside jit"):
            jax.jit(call)(x)
    with pytest.raises(ValueError, match="read-only"):
        Generator(1).random(out=x)


def test_stop_gradient_holds_in_a_fused_function(jax):
    def function(x):
        return (x * jax.lax.stop_gradient(jax.numpy.sin(x))).sum()

    x = jax.numpy.asarray(noise(5))
    assert_same(jax, *(jax.hessian(f)(x) + jax.grad(f)(x) for f in (whitecap.fuse(function), function)))
