"""The compiled inner loops of kernels/, which the build gives to the page's Python.

numpy is several times slower in WebAssembly than on a processor, so each function that has a
kernel calls it there. Any other Python runs the numpy code, which is also the kernel's reference.
"""

import ctypes
import sys
from functools import cache
from pathlib import Path

import numpy as np

from subpoint.core.constants import Floats

_LIBRARY = "{}/lib/python{}.{}/site-packages/subpoint-kernels.wasm".format(
    sys.prefix.rstrip("/"), *sys.version_info
)

HAS_KERNELS = Path(_LIBRARY).exists()


def call(name: str, *arguments: Floats | int) -> None:
    """Run a compiled kernel. It checks no bounds, so each array must have its documented shape."""
    passed = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if argument.dtype != np.float64 or not argument.flags.c_contiguous:
                raise TypeError("A kernel takes arrays of float64 in C order.")
            argument = argument.ctypes.data
        passed.append(ctypes.c_size_t(argument))
    kernel = getattr(_loaded(), name)
    kernel.restype = None
    kernel(*passed)


@cache
def _loaded() -> ctypes.CDLL:
    return ctypes.CDLL(_LIBRARY)
