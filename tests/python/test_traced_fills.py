"""Generators whose seed or stream is an array: their fills as operators, against those of an ordinary generator."""

import copy
import pickle

import numpy as np
import pytest
from support import in_new_process
from whitecap.random import Generator

SCALES = np.array([0.1, 2.0, 30.0])


def draws(generator, scales, like=None):
    return [
        generator.normal(1, 2, size=(2, 3), dtype="float32", like=like),
        generator.integers(-5, 2**40, size=5, like=like),
        generator.gamma(scales, SCALES[::-1], size=(2, 3), like=like),
        generator.complex_normal(size=2, like=like),
        generator.bernoulli(0.5, 7, like=like),
        generator.random((), like=like),
    ]


def expected_draws(seed, stream=0, repeats=1, engine="philox"):
    generator = Generator(seed, engine, stream)
    return [draws(generator, SCALES, SCALES) for _ in range(repeats)][-1]


def assert_equal(get, actual, expected):
    for a, b in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(get(a), b, strict=True)


@pytest.fixture
def arrays(package):
    if package.name == "numpy":
        pytest.skip("NumPy's integers are ordinary seeds")
    return package


@pytest.mark.parametrize("engine", ["philox", "xorwow", "mrg32k3a"])
def test_the_values_are_those_of_integers(arrays, engine):
    for seed, stream in [(2**40 + 1, 2**64 - 3), (7, 300)]:
        generator = Generator(arrays.put(seed), engine, stream if stream > 300 else arrays.put(np.int32(stream)))
        for repeats in (1, 2):
            assert_equal(
                arrays.get, draws(generator, arrays.put(SCALES)), expected_draws(seed, stream, repeats, engine)
            )


def test_the_other_members_follow_the_position(arrays):
    ours, plain = Generator(5, stream=arrays.put(2)), Generator(5, stream=2)
    assert arrays.get(ours.integers(arrays.put(1000))) == plain.integers(np.array([1000]))
    assert np.array_equal(ours.permutation(9), plain.permutation(9))
    assert (ours.seed, ours.stream, ours.state) == (5, 2, plain.state)
    assert [child.random() for child in ours.spawn(1) + ours.spawn(1)] == [child.random() for child in plain.spawn(2)]
    ours.offset = plain.offset = 2**33 - 1
    expected = plain.random(3)
    for each in (pickle.loads(pickle.dumps(ours)), copy.copy(ours), ours):
        assert np.array_equal(arrays.get(each.random(3)), expected)
    if arrays.mutable:
        out = arrays.put(np.zeros((2, 4)))
        ours.normal(out=out[:, ::2])
        assert np.array_equal(arrays.get(out)[:, ::2], plain.normal(size=(2, 2)))


def test_bad_arguments_are_named_or_on_a_gpu_give_nan(arrays):
    generator = Generator(arrays.put(1))
    for call, error, message in [
        (lambda: Generator(arrays.put(1.5)), TypeError, "seed must be one integer"),
        (lambda: Generator(None, stream=arrays.put(1)), TypeError, "seed must be one integer"),
        (lambda: Generator(arrays.put(1), ordering="curand"), ValueError, "native"),
        (lambda: generator.normal(0, -1, 3), ValueError, "-1"),
        (lambda: generator.normal(0, arrays.put(SCALES), 4), ValueError, "broadcast"),
        (lambda: generator.normal(size=2, like=SCALES), TypeError, "ndarray"),
        (lambda: generator.bit_generator, TypeError, "give it integers"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert generator.offset == 0
    scales = arrays.put([1.0, -1.0])
    if "cpu" in str(scales.device).lower():
        with pytest.raises(Exception, match="element 1"):
            arrays.get(generator.normal(0, scales))
    else:
        assert np.isnan(arrays.get(generator.normal(0, scales))).tolist() == [False, True]


def test_jax_traces_maps_and_scans_them(jax):
    def function(seed, stream, scales):
        return draws(Generator(seed, stream=stream), scales)

    assert_equal(np.asarray, jax.jit(function)(3, 4, SCALES), expected_draws(3, 4))
    assert_equal(np.asarray, function(jax.random.key(2**40 + 3), 4, SCALES), expected_draws(2**40 + 3, 4))
    mapped = jax.jit(jax.vmap(function, (None, 0, None)))(3, np.arange(3), SCALES)
    scanned = jax.lax.scan(lambda _, step: (None, function(3, step, SCALES)), None, np.arange(3))[1]
    for results in (mapped, scanned):
        assert_equal(np.asarray, [x[2] for x in results], expected_draws(3, 2))
    gradient = jax.jit(jax.grad(lambda x, seed: (x * Generator(seed).normal(size=3)).sum()))(SCALES, 8)
    assert np.array_equal(gradient, Generator(8).normal(size=3))
    with jax.enable_x64(False):
        values = jax.jit(lambda seed: Generator(seed).normal(0, SCALES))(np.uint32(2**32 - 1))
    assert np.array_equal(values, Generator(2**32 - 1).normal(0, SCALES, dtype="float32"))


def test_jax_gives_each_shard_its_stream(jax):
    mesh = jax.sharding.Mesh(jax.devices("cpu")[:2], "batch")

    def shard(x):
        return x + Generator(1, stream=jax.lax.axis_index("batch")).normal(size=x.shape)

    values = jax.jit(jax.shard_map(shard, mesh=mesh, in_specs=jax.P("batch"), out_specs=jax.P("batch")))(
        np.zeros((2, 3))
    )
    assert np.array_equal(values, [Generator(1, stream=k).normal(size=3) for k in range(2)])


def test_jax_refuses_numbers_that_would_repeat(jax):
    def in_a_loop(seed):
        generator = Generator(seed)
        return jax.lax.fori_loop(0, 2, lambda _, x: x + generator.normal(), 0.0)

    outside, plain = Generator(jax.numpy.asarray(1)), Generator(1)
    for call in (in_a_loop, jax.jit(lambda _: outside.normal()), jax.vmap(lambda _: plain.normal())):
        with pytest.raises(TypeError, match="would repeat"):
            call(np.arange(2) if call is not in_a_loop else jax.numpy.asarray(1))


def test_pytorch_compiles_them_whole(tensors):
    torch = tensors.module
    options = {"mode": "reduce-overhead"} if tensors.like.is_cuda else {"backend": "aot_eager"}
    outside = Generator(tensors.put(9))

    def function(seed, x):
        inside = Generator(seed, stream=4)
        return inside.normal(size=x.shape), inside.gamma(x), outside.random(x.shape, dtype=torch.float32)

    torch.compiler.reset()
    compiled, plain = torch.compile(function, fullgraph=True, dynamic=True, **options), Generator(9)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for seed, n in enumerate((4, 4, 4, 5)):
            inside = Generator(seed, stream=4)
            expected = inside.normal(size=n), inside.gamma(np.arange(1.0, n + 1)), plain.random(n, "float32")
            assert_equal(tensors.get, compiled(tensors.put(seed), tensors.put(np.arange(1.0, n + 1))), expected)


def test_pytorch_exports_traces_and_maps_them(tensors):
    from torch.fx.experimental.proxy_tensor import make_fx

    torch, scales = tensors.module, tensors.put(SCALES)

    class Noise(torch.nn.Module):
        def forward(self, seed, scales):
            return draws(Generator(seed), scales)

    exported = torch.export.export(Noise(), (tensors.put(1), scales)).module()
    assert_equal(tensors.get, exported(tensors.put(2), scales), expected_draws(2))
    mapped = torch.vmap(Noise(), (0, None))(tensors.put([4, 5]), scales)
    assert_equal(tensors.get, [x[1] for x in mapped], expected_draws(5))

    outside = Generator(tensors.put(6))
    graph = make_fx(lambda scales: draws(outside, scales))(scales)
    for repeats in (2, 3):
        assert_equal(tensors.get, graph(scales), expected_draws(6, repeats=repeats))
    with pytest.raises(TypeError, match="same random numbers"):
        torch.vmap(lambda x: x + outside.normal())(scales)
    with pytest.raises(ValueError, match="detach"):
        outside.normal(0, scales.clone().requires_grad_())

    (node, *_) = graph.graph.find_nodes(op="call_function", target=torch.ops.whitecap.fill.default)
    arguments = tensors.put([1, 2, 3]), [], node.args[2], [2, 3]
    assert set(torch.library.opcheck(torch.ops.whitecap.fill.default, arguments).values()) == {"SUCCESS"}


def replay_with_pytorch():
    import torch

    generator, plain = Generator(torch.tensor(3, device="cuda")), Generator(3)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        values = generator.normal(size=1001)
        with pytest.raises(ValueError, match="a seed or a stream that is an array"):
            plain.normal(size=3, like=values)
    for _ in range(3):
        graph.replay()
        assert np.array_equal(values.cpu(), plain.normal(size=1001))


def replay_with_cupy():
    import cupy

    step = cupy.array(0)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        step += 1
        values = Generator(3, stream=step).normal(size=1001)
        graph = stream.end_capture()
        for k in (1, 2, 3):
            graph.launch(stream)
            assert np.array_equal(values.get(), Generator(3, stream=k).normal(size=1001))


@pytest.mark.parametrize("check", [replay_with_pytorch, replay_with_cupy])
def test_a_captured_fill_advances(check):
    """In a process of its own, because a thread of JAX's would spoil the capture."""
    pytest.importorskip("cupy")
    pytest.importorskip("torch")
    in_new_process(check)
