"""Fused functions under torch.compile and torch.export with dynamic shapes: one graph, and eager's values."""

import io

import numpy as np
import pytest
import whitecap
from support import noise
from whitecap import fft, fuse, signal

torch = pytest.importorskip("torch")


@fuse
def diffuse(x, dt):
    n = x.shape[-1]
    k = fft.rfftfreq(n, 1 / n)
    y = fft.irfft(np.exp(-dt * k**2) * fft.rfft(x)[..., : n // 2 + 1], n) / n**0.5
    return y[:, 1:] * x[:, :-1], (y**2).mean(-1) * n


@fuse
def views(x, dt):
    y = np.concatenate([fft.fftshift(x, 1), np.pad(x[::-1, ::2], ((0, 0), (1, x.shape[0])))], 1)
    return y.T.reshape(-1, 1) * dt, y.frames(4, 2).overlap_add(3) * np.arange(x.shape[0], like=x)[:, None]


def signals(x, dt):
    window = x.new_ones(8).cumsum(0)
    y = signal.istft(signal.stft(x, 8, window=window) ** 2, 8, window=window, length=x.shape[-1])
    return (
        signal.fftconvolve(y, x[:1], "full", -1),
        signal.correlate(y, x[:, :5], "valid", axes=1),
        signal.welch(y, nperseg=8)[1],
    )


def with_gradient(function, x, dt):
    results = function(x, dt)
    return results, torch.autograd.grad(sum(y.square().sum() for y in results), x)


@pytest.mark.parametrize("function", [diffuse, views, signals], ids=["diffuse", "views", "signals"])
def test_one_graph_serves_all_shapes_and_numbers(tensors, function):
    torch.compiler.reset()
    backend = "inductor" if tensors.like.is_cuda else "aot_eager"
    compiled = torch.compile(lambda x, dt: function(x, dt), fullgraph=True, dynamic=True, backend=backend)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for shape, dt in [((3, 20), 0.01), ((5, 27), 0.02), ((4, 70), 0.03)]:
            x = tensors.put(noise(shape)).requires_grad_()
            torch.testing.assert_close(
                with_gradient(compiled, x, dt), with_gradient(function, x, dt), rtol=1e-11, atol=1e-11
            )


def test_what_a_function_decides_from_a_length_is_guarded(tensors):
    branching = fuse(lambda x: x[:4] * 2 if len(x.shape) == 1 and x.shape[0] > 5 else -x[:4])
    unrolled = fuse(lambda x: sum(x[k] for k in range(x.shape[0])))
    not_symbolic = fuse(lambda x: x / np.sqrt(x.shape[0]))

    def function(x):
        return branching(x), unrolled(x), not_symbolic(x)

    torch.compiler.reset()
    for each in (function, lambda x: branching(x)):
        compiled = torch.compile(each, fullgraph=True, dynamic=True, backend="aot_eager")
        for n in (7, 3):
            x = tensors.put(noise(n))
            torch.testing.assert_close(compiled(x), each(x))


def test_a_saved_graph_takes_any_shape_and_has_derivatives(tensors):
    class Model(torch.nn.Module):
        def forward(self, x):
            return diffuse(x, 0.01)

    example, x = tensors.put(noise((3, 12))), tensors.put(noise((8, 17))).requires_grad_()
    shapes = [{0: torch.export.Dim("batch", min=2), 1: torch.export.Dim.DYNAMIC}]
    torch.export.save(torch.export.export(Model(), (example,), dynamic_shapes=shapes), saved := io.BytesIO())
    graph = torch.export.load(io.BytesIO(saved.getvalue())).module()
    whitecap.trim()
    torch.testing.assert_close(with_gradient(lambda x, _: graph(x), x, 0), with_gradient(diffuse, x, 0.01))
