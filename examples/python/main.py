"""Calls a translated kernel from Python. The argument is the path of its shared library."""

import ctypes
import sys

module = ctypes.CDLL(sys.argv[1])
Shape, Floats = ctypes.c_uint * 3, ctypes.c_float * 3
x, y = Floats(1, 2, 3), Floats(10, 20, 30)
error = module.saxpy_launch(Shape(1, 1, 1), Shape(256, 1, 1), ctypes.c_size_t(0), len(x), ctypes.c_float(2), x, y)
if error:
    sys.exit(f"CUDA error {error}")
print(*(f"{value:g}" for value in y))
