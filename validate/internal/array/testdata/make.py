"""Writes the .npy files here with NumPy. Each beside it holds 0 to 23 in the shape (2, 3, 4)."""

import pathlib

import ml_dtypes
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

# The rest hold other things, which TestReadsOtherTypes lists. bf16 needs the package ml_dtypes.
record = numpy.dtype([("tag", "u1"), ("at", [("x", ">f4")]), ("v", "<i2", (2,)), ("z", "<c8"), ("é'", "?")], align=True)
for name, array in {
    "bf16": numpy.array([1.5, -2], dtype=ml_dtypes.bfloat16),
    "bool": numpy.array([True, False]),
    "c128": numpy.asfortranarray(numpy.array([[1 + 2j, 3], [4j, 5]], dtype=">c16")),
    "empty": numpy.zeros((0, 3), dtype="f4"),
    "records": numpy.array([(1, (2.5,), (3, -4), 5 + 6j, True)], dtype=record),
    "scalar": numpy.uint64(2**64 - 1),
}.items():
    numpy.save(pathlib.Path(__file__).with_name("other") / name, array)
