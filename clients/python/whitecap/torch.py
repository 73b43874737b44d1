"""Importing this registers torch.ops.whitecap. Only a process that loads an exported graph needs to."""

from ._operators import torch as _run  # noqa: F401
from ._operators import torch_fill as _fill  # noqa: F401
