"""Transforms and fused functions as PyTorch's operator: derivatives, torch.func, tracers and the compiler."""

import copy
import functools
import re

import pytest
import scipy.fft
import whitecap
from support import assert_close, noise
from whitecap.random import Generator

torch = pytest.importorskip("torch")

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


def layer(fft, x, weights, gain):
    spectrum = fft.rfft(x, n=8) * weights
    return gain * fft.irfft(spectrum)[..., :6] * x, (abs(spectrum) ** 2).sum(-1)


FUSED = whitecap.fuse(lambda x, weights, gain=0.5: layer(whitecap.fft, x, weights, gain))


def unfused(x, weights, gain=0.5):
    return layer(torch.fft, x, weights, gain)


def operands(tensors, batch=3):
    return tensors.put(noise((batch, 6))), tensors.put(noise(5, "complex128", seed=2))


def assert_same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=1e-11, atol=1e-11)


def test_a_fused_function_has_derivatives_of_any_order(tensors):
    inputs = [x.requires_grad_() for x in operands(tensors)]
    assert_same(FUSED(*inputs), unfused(*inputs))
    assert torch.autograd.gradcheck(FUSED, inputs, check_forward_ad=True, check_batched_grad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(FUSED, inputs, check_fwd_over_rev=True, fast_mode=True)


def test_a_second_derivative_meets_autograds_zeros(tensors):
    def second(fft):
        x = tensors.put(noise(5, "complex128")).requires_grad_()
        (first,) = torch.autograd.grad(fft.irfft(x).abs().sum(), x, create_graph=True)
        return torch.autograd.grad(first.abs().sum(), x)

    assert_same(second(whitecap.fft), second(torch.fft))
    assert not whitecap.fft.rfft(torch._efficientzerotensor(8, device=tensors.like.device)).any()


def test_a_linear_function_keeps_no_input_for_the_backward_pass(tensors):
    x, weights = operands(tensors)
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda x: x):
        whitecap.fuse(lambda x, w: whitecap.fft.rfft(x, n=8) * w)(x.requires_grad_(), weights)
    assert [tensor.shape for tensor in saved] == [weights.shape]


@pytest.mark.parametrize("compiled", [False, True])
def test_a_modules_parameters_are_captured_with_their_gradients(tensors, compiled):
    class Filter(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weights = torch.nn.Parameter(operands(tensors)[1])

        @whitecap.fuse
        def forward(self, x):
            return layer(whitecap.fft, x, self.weights, 0.5)[0]

    model, x = Filter(), operands(tensors)[0]
    model(x)
    other = copy.deepcopy(model)
    other.weights.data *= 1j
    for each in (model, other):
        call = torch.compile(each, fullgraph=True, backend="aot_eager") if compiled else each
        results = call(x), unfused(x, each.weights)[0]
        assert_same(*((y, torch.autograd.grad(y.square().sum(), each.weights)) for y in results))


@pytest.mark.parametrize(
    "transformed",
    [
        lambda f, x, w: torch.vmap(f, (1, None))(x.T, w),
        lambda f, x, w: torch.vmap(torch.vmap(f, (None, 0)), (0, None))(x, torch.stack([w, 2 * w])),
        lambda f, x, w: torch.func.jacrev(lambda x: f(x, w))(x),
        lambda f, x, w: torch.func.jacfwd(lambda x: f(x, w))(x),
        lambda f, x, w: torch.func.hessian(lambda x: f(x, w)[1].sum())(x),
        lambda f, x, w: torch.vmap(torch.func.grad(lambda w, x: f(x, w)[0].sum()), (None, 0))(w, x),
        lambda f, x, w: torch.autograd.functional.jacobian(lambda x: f(x, w), x, vectorize=True),
    ],
    ids=["vmap", "nested", "jacrev", "jacfwd", "hessian", "per-sample", "vectorize"],
)
def test_function_transforms(tensors, transformed):
    expected = transformed(unfused, *operands(tensors))
    assert_same(transformed(FUSED, *operands(tensors)), expected)
    assert_same(transformed(lambda x, w: layer(whitecap.fft, x, w, 0.5), *operands(tensors)), expected)


def everything(x, weights):
    return *FUSED(x, weights), whitecap.fft.fftshift(whitecap.fft.dct(x, norm="ortho")), whitecap.fft.rfft(x, dim=0)


class Everything(torch.nn.Module):
    def forward(self, x, weights):
        return everything(x, weights)


def make_fx(function, **options):
    from torch.fx.experimental import proxy_tensor

    return proxy_tensor.make_fx(function, **options)


@pytest.mark.parametrize(
    "trace",
    [
        lambda *inputs: make_fx(everything)(*inputs),
        lambda *inputs: make_fx(everything, tracing_mode="symbolic")(*inputs),
        lambda *inputs: make_fx(everything, pre_dispatch=True)(*inputs),
        lambda *inputs: make_fx(torch.func.functionalize(everything))(*inputs),
        lambda *inputs: torch.export.export(Everything(), inputs).module(),
    ],
    ids=["real", "symbolic", "pre-dispatch", "functionalize", "export"],
)
def test_a_traced_graph_runs_on_other_values(tensors, trace):
    x, weights = operands(tensors)
    everything(x, weights)
    graph = trace(x, weights)
    whitecap.trim()
    assert_same(tuple(graph(x + 1, 2 * weights)), everything(x + 1, 2 * weights))


def test_other_calls_refuse_to_be_traced(tensors):
    x = operands(tensors)[0]
    plan = whitecap.Plan(x, "r2c")
    for call in (plan, lambda x: whitecap.random_field(8, abs, like=x)):
        with pytest.raises(TypeError, match="traced, exported or mapped"):
            make_fx(functools.partial(lambda call, x: call(x), call))(x)


def test_other_calls_break_a_compiled_graph(tensors):
    x = operands(tensors)[0]
    plan = whitecap.Plan(x, "dct2")

    def work(x):
        return plan(whitecap.fftconvolve(2 * x, x, "same")) + whitecap.random_field(6, abs, seed=1, like=x)

    assert_same(torch.compile(work, backend="aot_eager")(x), work(x))


def test_frequencies_take_pytorchs_keywords(tensors):
    for options in ({"device": tensors.like.device}, {"dtype": torch.float64}):
        assert_same(whitecap.fft.rfftfreq(5, 0.5, **options), torch.fft.rfftfreq(5, 0.5, **options))


def test_meta_tensors_get_shapes():
    x, weights = torch.empty(3, 6, device="meta"), torch.empty(5, dtype=torch.complex64, device="meta")
    results = [(tuple(y.shape), y.dtype) for y in everything(x, weights)]
    assert results == [
        ((3, 6), torch.float32),
        ((3,), torch.float32),
        ((3, 6), torch.float32),
        ((2, 6), torch.complex64),
    ]


def test_the_operator_passes_pytorchs_checks(tensors):
    x, weights = (x.requires_grad_() for x in operands(tensors))
    graph = make_fx(lambda x, weights: (FUSED(x, weights), whitecap.fft.rfft(x)))(x, weights).graph
    calls = [node.args[1:] for node in graph.nodes if node.target is torch.ops.whitecap.run.default]
    for inputs, others in zip(([x, weights], [x]), calls, strict=True):
        plain = [list(item) if isinstance(item, list) else item for item in others]
        assert set(torch.library.opcheck(torch.ops.whitecap.run.default, (inputs, *plain)).values()) == {"SUCCESS"}


def test_a_call_prints_as_one_line(tensors):
    """Inductor puts it behind a single # in the source of any kernel that makes one of its operands."""
    graph = make_fx(everything)(*operands(tensors)).graph
    assert not any("\n" in node.format_node() for node in graph.nodes)


def with_gradients(function, x, weights):
    inputs = [x.requires_grad_(), weights.requires_grad_()]
    outputs = function(*inputs)
    return outputs, torch.autograd.grad(sum(y.real.sum() for y in outputs), inputs)


def test_a_whole_graph_compiles(tensors):
    """On the CPU, Inductor would spend its time in the C++ compiler, on PyTorch's own operators."""
    options = {"mode": "reduce-overhead"} if tensors.like.is_cuda else {"backend": "aot_eager"}
    torch.compiler.reset()
    compiled = torch.compile(everything, fullgraph=True, **options)
    for batch in (3, 3, 3, 4):
        assert_same(*(with_gradients(f, *operands(tensors, batch)) for f in (compiled, everything)))


def test_inductor_compiles_a_graph_of_whitecaps_operators_alone(tensors):
    def function(x, weights):
        return whitecap.fft.dct(FUSED(x, weights)[0], dim=0)

    torch.compiler.reset()
    inputs = [x.requires_grad_() for x in operands(tensors)]
    calls = function, torch.compile(function, fullgraph=True)
    assert_same(*([y := f(*inputs), torch.autograd.grad(y, inputs, y.detach())] for f in calls))


@pytest.mark.parametrize("name", [name for name in dir(torch.fft) if re.fullmatch("i?[rh]?fft([2n]|shift)?", name)])
def test_each_of_pytorchs_transforms_has_a_stand_in(tensors, name):
    x = tensors.put(noise((4, 3, 5), "float64" if name.startswith(("r", "ih")) else "complex128"))
    dim = 1 if name.endswith("fft") else (0, 1)
    assert_same(*(getattr(fft, name)(x, dim=dim) for fft in (whitecap.fft, torch.fft)))


def test_compiled_autograd_runs_the_backward_pass_of_eager_calls(tensors):
    from torch._dynamo import compiled_autograd

    expected = with_gradients(everything, *operands(tensors))[1]
    inputs = [x.requires_grad_() for x in operands(tensors)]
    loss = sum(y.real.sum() for y in everything(*inputs))
    torch.compiler.reset()
    with compiled_autograd._enable(torch.compile(backend="eager")):
        loss.backward()
    assert_same(tuple(x.grad for x in inputs), expected)


def test_a_transform_compiles_once_for_all_lengths(tensors):
    def there_and_back(x):
        return whitecap.fft.irfft(whitecap.fft.rfft(x, n=2 * x.shape[1]) ** 2, norm="ortho")

    torch.compiler.reset()
    compiled = torch.compile(there_and_back, fullgraph=True, dynamic=True, backend="aot_eager")
    with torch._dynamo.config.patch(error_on_recompile=True):
        for shape in [(3, 10), (5, 17), (4, 64)]:
            x = tensors.put(noise(shape)).requires_grad_()
            assert_same(*([y := f(x), torch.autograd.grad(y.square().sum(), x)] for f in (compiled, there_and_back)))


def test_a_compiled_graph_follows_what_a_fused_function_captures(tensors):
    x, weights = operands(tensors)
    gain = 2.0
    fused = whitecap.fuse(lambda x: layer(whitecap.fft, x, weights, gain))
    compiled = torch.compile(lambda x: fused(x + 1), fullgraph=True, backend="aot_eager")
    for _ in range(3):
        assert_same(compiled(x), unfused(x + 1, weights, gain))
        weights, gain = weights * 1j, gain + 1


def test_pytorchs_functions_and_bfloat16_inside_a_fused_function(tensors):
    def gate(x):
        spectrum = torch.fft.rfft(x.to(torch.float32), dim=-1)
        return (torch.tanh(torch.fft.irfft(spectrum * spectrum.abs())) * x).to(x.dtype)

    x = tensors.put(noise((2, 6), "float32")).bfloat16()
    with torch.autocast(x.device.type, torch.bfloat16):
        torch.testing.assert_close(whitecap.fuse(gate)(x), gate(x))


def normalised_without_gradient(x):
    with torch.no_grad():
        peak = x.abs().amax()
    return x / peak


def clamped_behind_autograds_back(x):
    y = 2 * x
    with torch.no_grad():
        y.clamp_(-1, 1)
    return y * x


@pytest.mark.parametrize(
    "function",
    [
        normalised_without_gradient,
        clamped_behind_autograds_back,
        lambda x: x * torch.no_grad()(torch.sin)(x),
        lambda x: x + (x.round() - x).detach(),
        lambda x: x * torch.fft.ifft(torch.fft.fft(x).detach() ** 2).real,
        lambda x: x.clamp(min=0) + torch.clamp(x, -1, 2) + x.clamp_max(2),
        lambda x: (x * 0 + 1).std() + (x - x).norm(),
    ],
)
def test_gradients_stop_and_bend_where_pytorchs_do(tensors, function):
    x = tensors.put([0.0, 0.3, 2, -1.7]).requires_grad_()
    fused = whitecap.fuse(function)
    with torch.no_grad():  # The trace that this makes must serve with gradients too.
        torch.testing.assert_close(fused(x), function(x))
    torch.testing.assert_close(*(torch.autograd.grad(f(x).sum(), x) for f in (fused, function)))


class Reversed(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x

    @staticmethod
    def backward(context, gradient):
        return -gradient


def test_a_function_with_its_own_backward_is_refused():
    def hidden(x):
        return type("Doubled", (torch.autograd.Function,), {"forward": staticmethod(lambda _, y: 2 * y)}).apply(x)

    for function in (lambda x: Reversed.apply(x), hidden):
        with pytest.raises(TypeError, match="backward would be lost"):
            whitecap.fuse(function)(torch.ones(2))


def test_assigning_to_a_modules_buffer_is_refused_and_loses_nothing():
    class Running(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("mean", torch.zeros(2))

        @whitecap.fuse
        def forward(self, x):
            self.mean = 0.9 * self.mean + 0.1 * x
            return x - self.mean

    module = Running()
    with pytest.raises(ValueError, match="changes the array 'mean'"):
        module(torch.ones(2))
    assert module.mean.tolist() == [0, 0]
