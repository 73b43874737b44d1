"""Importing this registers torch.ops.whitecap.run. Only a process that loads an exported graph needs to."""

from ._operators import torch as _operator  # noqa: F401
