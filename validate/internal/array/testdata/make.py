"""Writes the .npy files beside it with NumPy. Each holds 0 to 23 in the shape (2, 3, 4)."""
import pathlib

import numpy

values = numpy.arange(24).reshape(2, 3, 4)
for name, array, major in [
    ("v1_f32", values.astype("<f4"), 1),
    ("v1_u8", values.astype("u1"), 1),
    ("v2_big_endian_i64", values.astype(">i8"), 2),
    ("v3_f16", values.astype("<f2"), 3),
    ("v1_fortran_big_endian_f64", numpy.asfortranarray(values.astype(">f8")), 1),
]:
    with open(pathlib.Path(__file__).with_name(name + ".npy"), "wb") as file:
        numpy.lib.format.write_array(file, array, version=(major, 0))
