"""Refuses to draw while a package records a program, which would keep the numbers and give them at every run."""

import sys


def can_be_traced() -> bool:
    return "torch" in sys.modules or "jax" in sys.modules


def refuse_if_traced() -> None:
    if (sys.modules.get("torch") and _torch_traces()) or (sys.modules.get("jax") and _jax_traces()):
        raise TypeError(
            "random numbers cannot be drawn in a function that is traced, exported or mapped, where they would repeat: "
            "draw them outside jit and vmap, and pass them in"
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


def _jax_traces() -> bool:
    jax = sys.modules["jax"]
    # jax.grad alone runs its function anew at each call, and there new arrays are concrete.
    return not jax._src.core.trace_state_clean() and isinstance(jax.numpy.zeros(()) + 0, jax.core.Tracer)
