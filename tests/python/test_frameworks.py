"""What is particular to each array package: streams, graphs, gradients and tracing."""

import contextlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import whitecap
from support import assert_close, noise
from whitecap.random import Generator


def test_importing_loads_no_optional_package():
    code = "import sys, whitecap; assert not {'cupy', 'jax', 'scipy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_input_is_not_copied(package, monkeypatch):
    x = package.put(noise((4, 8), "complex64"))
    address = {
        "numpy": lambda: x.ctypes.data,
        "cupy": lambda: x.data.ptr,
        "jax": lambda: x.unsafe_buffer_pointer(),
    }.get(package.name, lambda: x.data_ptr())()
    seen = []
    monkeypatch.setattr(whitecap._native.Plan, "execute", lambda plan, out, stream, input, *_: seen.append(input))
    whitecap.fft.fft(x, axis=0)
    assert seen == [address]


@contextlib.contextmanager
def busy_stream(package):
    """Makes a new stream current, and keeps it busy for a while. Gives a function that says if it still is."""
    cuda = package.module.cuda
    cycles = 5 * 10**8
    if package.name == "cupy":
        source = 'extern "C" __global__ void spin(long long n) { for (n += clock64(); clock64() < n;) {} }'
        cuda.Device().synchronize()
        with cuda.Stream(non_blocking=True) as stream:
            package.module.RawKernel(source, "spin")((1,), (1,), (np.int64(cycles),))
            yield lambda: not stream.done
    else:
        cuda.synchronize()
        with cuda.stream(stream := cuda.Stream()):
            cuda._sleep(cycles)
            yield lambda: not stream.query()
    stream.synchronize()


def test_work_joins_the_current_stream_without_waiting(streamed):
    x = noise((3, 100000), "float32")
    source = streamed.put(x)

    def work(target):
        target[...] = 7
        Generator(1).normal(out=target)
        target += source
        return whitecap.fft.rfft(target) * 2

    work(streamed.put(x))  # Compiles and loads everything.
    target = streamed.put(np.zeros_like(x))
    with busy_stream(streamed) as busy:
        y = work(target)
        assert busy()
    assert_close(streamed.get(y), 2 * scipy.fft.rfft(x + Generator(1).normal(size=x.shape, dtype="float32")))


def capture_and_replay():
    import torch

    x = torch.zeros(2, 100000, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = whitecap.fft.rfft(x)
        with pytest.raises(ValueError, match="capturing"):
            Generator(1).normal(out=x)
    whitecap.trim()
    x.normal_()
    graph.replay()
    assert_close(y.numpy(force=True), scipy.fft.rfft(x.numpy(force=True)))


def test_a_captured_transform_replays_after_its_plan_is_gone():
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("PyTorch sees no GPU")
    # In a process of its own, because once JAX has run, a thread of it polls its streams, which spoils any capture.
    code = "import test_frameworks; test_frameworks.capture_and_replay()"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)


def test_jax_work_in_flight_is_waited_for():
    jax = pytest.importorskip("jax")
    x = jax.numpy.asarray(noise((64, 64), "float32"))
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 5000, lambda _, y: jax.numpy.sin(y) + x, x))
    expected = 2 * scipy.fft.rfft2(np.asarray(slow(x)))
    for _ in range(2):
        assert_close(np.asarray(2 * whitecap.fft.rfft2(slow(x))), expected)


def test_jax_keeps_to_32_bits_unless_told():
    jax = pytest.importorskip("jax")
    with jax.enable_x64(False):
        x = jax.numpy.arange(6)
        assert_close(np.asarray(whitecap.fft.fft(x)), scipy.fft.fft(np.arange(6, dtype="float32")))
        assert np.array_equal(Generator(1).normal(size=3, like=x), Generator(1).normal(size=3, dtype="float32"))


def test_jax_arrays_are_neither_traced_nor_written():
    jax = pytest.importorskip("jax")
    x = jax.numpy.ones(4)
    for call in (whitecap.fft.rfft, lambda _: whitecap.fft.rfft(x), lambda y: Generator(1).random(4, like=y)):
        with pytest.raises(TypeError, match="outside jit"):
            jax.jit(call)(x)
    with pytest.raises(ValueError, match="read-only"):
        Generator(1).random(out=x)


GRADIENTS = [(name, {}) for name in ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"]] + [
    (name, {"type": type}) for name in ["dctn", "idstn"] for type in [1, 2, 3, 4]
]


@pytest.mark.parametrize(("name", "arguments"), GRADIENTS)
@pytest.mark.parametrize(("s", "norm"), [(None, None), ((2, 7), "ortho"), ((4, 2), "forward")])
def test_derivatives_match_finite_differences(tensors, name, arguments, s, norm):
    real = name in ("rfftn", "ihfftn") or arguments
    x = tensors.put(noise((3, 4), "float64" if real else "complex128")).requires_grad_()

    def function(x):
        return getattr(whitecap.fft, name)(x, s=s, norm=norm, **arguments)

    assert tensors.module.autograd.gradcheck(function, x, check_forward_ad=True, fast_mode=True)
    assert tensors.module.autograd.gradgradcheck(function, x, fast_mode=True)


def test_gradients_equal_pytorchs_own(tensors):
    torch = tensors.module
    x = tensors.put(noise((2, 9), "float32"))
    ours, theirs = (
        torch.func.grad(lambda x, fft=fft: fft.irfft(fft.fft(x, n=12).conj() ** 2, n=5).square().sum())(x)
        for fft in (whitecap.fft, torch.fft)
    )
    assert_close(tensors.get(ours), tensors.get(theirs))


def test_a_fill_cannot_spoil_a_gradient(tensors):
    weights = tensors.put(noise(4)).requires_grad_()
    with pytest.raises(ValueError, match="no_grad"):
        Generator(1).normal(out=weights)
    loss = weights.square().sum()
    with tensors.module.no_grad():
        Generator(1).normal(out=weights)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_tensors_of_bfloat16_and_under_inference_mode(tensors):
    torch = tensors.module
    with torch.inference_mode():
        x = Generator(1).normal(size=16, dtype=torch.bfloat16, like=tensors.like)
        assert x.dtype == torch.bfloat16
        assert_close(tensors.get(whitecap.fft.rfft(x)), scipy.fft.rfft(tensors.get(x.float())))
