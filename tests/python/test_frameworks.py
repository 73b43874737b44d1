"""What is particular to each array package: streams, graphs and memory pools."""

import contextlib
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.fft
import whitecap
from support import assert_close, in_new_process, noise
from whitecap.random import Generator


def test_importing_loads_no_optional_package():
    code = "import sys, whitecap; assert not {'cupy', 'jax', 'scipy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_input_is_not_copied():
    x = np.broadcast_to(np.ones(8, "complex64"), (2**17, 8))
    whitecap.fft.fft(x, n=1)
    tracemalloc.start()
    y = whitecap.fft.fft(x, n=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert y.nbytes <= peak < 2 * y.nbytes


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


def work_on_a_busy_stream(streamed):
    """Checks the values, and says whether the calls returned while the stream was still busy."""
    x = noise((3, 100000), "float32")
    source = streamed.put(x)

    def work(target):
        target[...] = 7
        Generator(1).normal(out=target)
        target += source
        return whitecap.fft.rfft(target) * 2

    work(streamed.put(x))
    target = streamed.put(np.zeros_like(x))
    with busy_stream(streamed) as busy:
        y = work(target)
        returned_early = busy()
    assert_close(streamed.get(y), 2 * scipy.fft.rfft(x + Generator(1).normal(size=x.shape, dtype="float32")))
    return returned_early


def test_work_joins_the_current_stream(streamed):
    work_on_a_busy_stream(streamed)


def queue_behind_a_busy_stream():
    from conftest import Package

    assert work_on_a_busy_stream(Package(os.environ["PACKAGE"]))


def test_compiled_work_does_not_wait_for_its_stream(streamed):
    """Until their kernels are loaded, a call may wait: a fill is then made on the host."""
    in_new_process(queue_behind_a_busy_stream, env={**os.environ, "PACKAGE": streamed.name, "WHITECAP_COMPILE": "wait"})


def capture_and_replay():
    import torch

    x = torch.zeros(2, 100000, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = whitecap.fft.rfft(x)
        z = whitecap.fuse(lambda x: abs(whitecap.fft.rfft(2 * x)))(x)
        with pytest.raises(ValueError, match="capturing"):
            Generator(1).normal(out=x)
        with pytest.raises(ValueError, match="give a seed"):
            whitecap.random_field(64, abs, like=x)
    whitecap.trim()
    x.normal_()
    graph.replay()
    assert_close(y.numpy(force=True), scipy.fft.rfft(x.numpy(force=True)))
    assert_close(z.numpy(force=True), 2 * abs(y).numpy(force=True))


def capture_with_cupy():
    import cupy

    x = cupy.asarray(noise((64, 512, 512), "complex64"))
    expected = whitecap.fft.irfft2(x)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        y = whitecap.fft.irfft2(x)
        with pytest.raises(ValueError, match="give a seed"):
            whitecap.random_field(64, abs, like=x)
        graph = stream.end_capture()
        bystanders = [cupy.zeros(x.nbytes // 4, "uint8") for _ in range(8)]
        graph.launch(stream)
        assert cupy.array_equal(y, expected) and not any(array.any() for array in bystanders)


def take_workspace_from_pytorch():
    import torch

    x = torch.ones(64, 1024, 513, dtype=torch.complex64, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    size = whitecap.fft.irfft2(x).nbytes
    assert torch.cuda.max_memory_allocated() > x.nbytes + size + 2**20
    pool, graphs = torch.cuda.graph_pool_handle(), [torch.cuda.CUDAGraph() for _ in range(20)]
    before = torch.cuda.memory_reserved()
    for graph in graphs:
        with torch.cuda.graph(graph, pool=pool):
            whitecap.fft.irfft2(x)
    assert torch.cuda.memory_reserved() - before < 3 * size
    assert [context.workspace_held() for context in whitecap._native.open_contexts()] in ([0], [0, 0])


@pytest.mark.parametrize("check", [capture_and_replay, capture_with_cupy, take_workspace_from_pytorch])
def test_graphs_and_memory_pools(check):
    """In a process of its own, because once JAX has run, a thread of it polls its streams, which spoils any capture."""
    pytest.importorskip("cupy")
    pytest.importorskip("torch")
    in_new_process(check)


def test_cupys_pool_gives_the_workspace():
    cupy = pytest.importorskip("cupy")
    x = cupy.ones((16, 1024, 513), "complex64")
    with cupy.cuda.using_allocator((pool := cupy.cuda.MemoryPool()).malloc):
        y = whitecap.fft.irfft2(x)
    assert pool.used_bytes() == y.nbytes < pool.total_bytes()
