"""An ordinary user of the framework that its argument names: computes FFTs on the GPU, and checks them with NumPy."""

import sys

import numpy as np

# A function, the input's shape and type, and the function's keywords.
CASES = [
    ("fft", (5, 1009), np.complex64, {}),
    ("ifft", (60, 7), np.complex128, {"axis": 0}),
    ("fftn", (32, 48, 64), np.complex64, {}),
    ("rfft2", (3, 30, 45), np.float64, {}),
    ("irfft", (4, 65), np.complex64, {}),
]


def check(name, actual, wanted, tolerance):
    error = np.linalg.norm(actual - wanted) / np.linalg.norm(wanted)
    print(f"{name}: relative error {error:.2g}")
    assert error < tolerance


def check_cases(transform):
    random = np.random.default_rng(1)
    for name, shape, dtype, keywords in CASES:
        x = random.standard_normal(shape)
        x = (x + 1j * random.standard_normal(shape) if np.dtype(dtype).kind == "c" else x).astype(dtype)
        wanted = getattr(np.fft, name)(x.astype(np.promote_types(dtype, np.float64)), **keywords)
        check(name, transform(name, x, **keywords), wanted, 8 * np.finfo(dtype).eps)


def use_torch():
    import torch

    check_cases(lambda name, x, **keywords: getattr(torch.fft, name)(torch.tensor(x).cuda(), **keywords).cpu().numpy())
    x = torch.rand(4, 256).half()
    halves = torch.view_as_real(torch.fft.rfft(x.cuda())).cpu().double()
    check("rfft of halves", torch.view_as_complex(halves).numpy(), np.fft.rfft(x.double().numpy()), 1e-3)

    x = torch.zeros(5, 1009, dtype=torch.complex64, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = torch.fft.fft(x)
    x += torch.rand(5, 1009).cuda()
    graph.replay()
    check("fft in a graph", y.cpu().numpy(), np.fft.fft(x.cpu().numpy().astype(complex)), 1e-6)


def use_cupy():
    import cupy

    check_cases(lambda name, x, **keywords: getattr(cupy.fft, name)(cupy.asarray(x), **keywords).get())
    normals = cupy.random.RandomState(1234).standard_normal(2, dtype=np.float32).get()
    check("cuRAND's first normals", normals, np.array([0.780973554, -1.80157816]), 1e-5)


def use_jax():
    import jax

    jax.config.update("jax_enable_x64", True)
    check_cases(lambda name, x, **keywords: np.asarray(getattr(jax.numpy.fft, name)(x, **keywords)))


globals()["use_" + sys.argv[1]]()
