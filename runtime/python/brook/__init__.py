"""Brook's kernels on the arrays of NumPy, PyTorch, CuPy and JAX.

>>> m = brook.compile("kernel void twice(float x<>, out float y<>) { y = 2 * x; }")
>>> m.twice(numpy.ones(3, numpy.float32))
array([2., 2., 2.], dtype=float32)
"""

from . import _brook, _ipython
from ._arranging import compact, gather, permute, reshape, scatter, transpose
from ._brook import Error, Type
from ._compiler import CompileError, CompileWarning
from ._devices import Device, device, devices, finish, profile
from ._elementwise import convert, copy, fill, iota, normal, uniform
from ._files import load_stream, save
from ._fuse import fuse
from ._generic import Generic
from ._ipython import load_ipython_extension
from ._kernel import Kernel
from ._module import Module, compile, load
from ._numerics import fft, fft2, inverse_fft, inverse_fft2, matrix_product
from ._reductions import all, any, argmax, argmin, count, dot, max, min, product, sum
from ._scans import exclusive_scan, inclusive_scan
from ._sorting import argsort, histogram, sort, sort_by_key
from ._stream import Stream

__version__ = _brook.version
__all__ = [
    "CompileError",
    "CompileWarning",
    "Device",
    "Error",
    "Generic",
    "Kernel",
    "Module",
    "Stream",
    "Type",
    "all",
    "any",
    "argmax",
    "argmin",
    "argsort",
    "compact",
    "compile",
    "convert",
    "copy",
    "count",
    "device",
    "devices",
    "dot",
    "exclusive_scan",
    "fft",
    "fft2",
    "fill",
    "finish",
    "fuse",
    "gather",
    "histogram",
    "inclusive_scan",
    "inverse_fft",
    "inverse_fft2",
    "iota",
    "load",
    "load_ipython_extension",
    "load_stream",
    "matrix_product",
    "max",
    "min",
    "normal",
    "permute",
    "product",
    "profile",
    "reshape",
    "save",
    "scatter",
    "sort",
    "sort_by_key",
    "sum",
    "transpose",
    "uniform",
]

_ipython.load_if_running()
