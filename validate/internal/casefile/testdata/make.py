"""Writes the archives beside it with NumPy, which gives their members zip64 headers."""

import pathlib

import numpy

here = pathlib.Path(__file__).parent
numpy.savez(here / "one.npz", numpy.array([1, 2], dtype="i4"))
numpy.savez_compressed(here / "two.npz", x=numpy.array([3, 4], dtype=">i4"), y=numpy.asfortranarray([[5.0, 6], [7, 8]]))
