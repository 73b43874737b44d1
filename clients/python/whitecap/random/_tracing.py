"""Refuses to draw while a package records a program, which would keep the numbers and give them at every run."""

import sys

from .._tracing import current_trace


class FrozenError(TypeError):
    """A fused function drew from a generator that its pipeline would not follow."""


def can_be_traced() -> bool:
    return "torch" in sys.modules or "jax" in sys.modules or current_trace() is not None


# As torch.compiler.assume_constant_result does. Reading the function, it would walk sys.modules while it imports.
vars(can_be_traced)["_dynamo_marked_constant"] = True


def refuse_if_fused() -> None:
    if current_trace() is not None:
        raise FrozenError(
            "these random numbers would repeat at every call of the fused function: pass them in, or make the "
            "generator inside it with an argument as its seed or stream, as in Generator(1, stream=step)"
        )


def refuse_if_traced() -> None:
    """Every draw calls this, so it calls nothing for a package that is not in use."""
    if current_trace() is not None:
        refuse_if_fused()
    if (sys.modules.get("torch") and _torch_traces()) or ("jax" in sys.modules and jax_scope() is not None):
        raise TypeError(
            "these random numbers would repeat in a traced, exported or mapped function: draw them outside jit, "
            "or give the generator a seed or a stream that is an array, as in Generator(1, stream=step), which serves "
            "for distributions of single numbers but not for choices, permutations or vectors"
        )


def _torch_traces() -> bool:
    core = sys.modules["torch"]._C
    if core._are_functorch_transforms_active():
        layers = core._functorch.get_interpreter_stack()
        if any(layer.key() == core._functorch.TransformType.Vmap for layer in layers):
            return True
    if core._len_torch_dispatch_stack() and core._get_dispatch_mode(core._TorchDispatchModeKey.PROXY):
        return True
    exporting = core._is_torch_function_mode_enabled() and core._dispatch_tls_is_dispatch_key_included(
        core.DispatchKey.PreDispatch
    )
    return bool(exporting or core._is_tracing())


def jax_scope() -> object:
    """What JAX is recording or mapping, or None. Derivatives do not count: they run a function anew at each call."""
    if not sys.modules.get("jax"):
        return None
    core = sys.modules["jax"]._src.core
    trace = core.trace_ctx.trace
    while type(trace).__name__ in ("JVPTrace", "LinearizeTrace"):
        trace = trace.parent_trace
    return None if trace is None or isinstance(trace, core.EvalTrace) else trace
