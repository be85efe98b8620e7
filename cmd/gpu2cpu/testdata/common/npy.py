"""npy.py FILE DESCR FORMAT VALUES... writes a one-dimensional .npy file. FORMAT is struct's, for one element."""

import ast
import struct
import sys

name, descr, code, *values = sys.argv[1:]
elements = [ast.literal_eval(value + ",") for value in values]
header = {
    "descr": ast.literal_eval(descr) if descr[0] == "[" else descr,
    "fortran_order": False,
    "shape": (len(values),),
}
text = repr(header).encode() + b"\n"
with open(name, "wb") as file:
    file.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text)
    file.write(b"".join(struct.pack(code, *element) for element in elements))
