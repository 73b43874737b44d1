"""Pipelines as PyTorch's and JAX's own operations. Each module is imported when its package first needs it."""
