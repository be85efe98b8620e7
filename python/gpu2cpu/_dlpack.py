"""Looking at the memory of a DLPack tensor. NumPy could do that, but not for bfloat16."""

from __future__ import annotations

import ctypes
import struct
from typing import Any, NamedTuple

# DLTensor, and what comes before it in a DLManagedTensorVersioned.
_TENSOR = struct.Struct("=QiiiBBHQQQ")
_VERSIONED = struct.Struct("=IIQQQ")

_HOST_DEVICES = (1, 3)  # plain and pinned memory
_READ_ONLY = 1
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_BOOL = 6

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Tensor(NamedTuple):
    """A tensor's memory, which lasts while the capsule does."""

    capsule: object
    address: int
    size: int
    element: str  # as NumPy would name it
    contiguous: bool
    writable: bool


def view(exporter: Any) -> Tensor:
    """Borrow an object's memory, or raise BufferError."""
    try:
        capsule = exporter.__dlpack__(max_version=(1, 0), copy=False)
    except TypeError:  # it is older than DLPack 1.0
        capsule = exporter.__dlpack__()
    # The capsule keeps its name, so its own destructor releases the tensor.
    name = _capsule_name(capsule)
    at, flags = _capsule_pointer(capsule, name), 0
    if name == b"dltensor_versioned":
        major, _, _, _, flags = _VERSIONED.unpack(ctypes.string_at(at, _VERSIONED.size))
        if major != 1:
            raise BufferError(f"it has version {major} of DLPack")
        at += _VERSIONED.size
    elif name != b"dltensor":
        raise BufferError("its __dlpack__ gave no tensor")
    data, device, _, rank, code, bits, lanes, shape, strides, offset = _TENSOR.unpack(
        ctypes.string_at(at, _TENSOR.size)
    )
    if device not in _HOST_DEVICES:
        raise BufferError("its memory is not the CPU's")
    extents, count, contiguous = _integers(shape, rank), 1, True
    steps = _integers(strides, rank) if strides else None
    for axis in reversed(range(rank)):
        contiguous &= steps is None or extents[axis] == 1 or steps[axis] == count
        count *= extents[axis]
    element = "bool" if code == _BOOL else f"{_KINDS.get(code, f'DLPack type {code} of ')}{bits}"
    size = count * lanes * bits // 8
    return Tensor(capsule, data + offset, size, element, contiguous or count == 0, not flags & _READ_ONLY)


def _integers(address: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"={count}q", ctypes.string_at(address, 8 * count))
