"""Calls into C libraries, and device memory to call them on."""

import ctypes

import numpy as np

R2C, C2R, C2C, D2Z, Z2D, Z2Z = 0x2A, 0x2C, 0x29, 0x6A, 0x6C, 0x69
R_32F, R_64F, R_16F, C_32F, C_64F, C_16F, R_16BF, C_16BF = 0, 1, 2, 4, 5, 6, 14, 15


def ints(*values):
    return np.array(values, np.int32)


def longs(*values):
    return np.array(values, np.int64)


def argument(value):
    """An integer fills a whole register or stack slot, which suits a parameter of any width."""
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_int64(value) if isinstance(value, int | np.integer) else value


class Api:
    """A library's functions without their prefix. Arrays are passed as pointers."""

    def __init__(self, path, prefix=None):
        self.path = path
        self.prefix = prefix or path.name[3:].split(".")[0]
        self.library = ctypes.CDLL(str(path))

    def __getattr__(self, name):
        function = getattr(self.library, self.prefix + name)
        return lambda *arguments: function(*map(argument, arguments))

    def made_by(self, name, *arguments):
        """The handle that a call writes through its first parameter."""
        handle = longs(0)
        assert getattr(self, name)(handle, *arguments) == 0
        return int(handle[0])


class Device:
    """Whitecap's default device, with a few arrays of 16 MiB and a stream."""

    def __init__(self, library):
        self.api = Api(library, "whitecap_")
        self.context = self.result_of("context_create", None)
        self.api.library.whitecap_context_device.restype = ctypes.c_char_p
        self.name = self.api.context_device(self.context).decode()
        self.input, self.output, self.work = (self.result_of("malloc", self.context, 16 << 20) for _ in range(3))
        self.stream = self.result_of("stream_create", self.context)

    def result_of(self, name, *arguments):
        result = longs(0)
        assert getattr(self.api, name)(*arguments, result) == 0
        return int(result[0])

    def upload(self, pointer, array):
        assert self.api.copy(self.context, pointer, array, array.nbytes, None) == 0

    def download(self, pointer, like, stream=None):
        array = np.empty_like(like)
        assert self.api.copy(self.context, array, pointer, array.nbytes, stream) == 0
        return array
