"""whitecap.fuse: runs a function once on stand-ins for its arrays, which tell the library what is done to them."""

from .value import Trace, Value, current_trace

__all__ = ["Trace", "Value", "current_trace"]
