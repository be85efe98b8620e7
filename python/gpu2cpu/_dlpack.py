"""Looking at the memory of a DLPack tensor. NumPy could do that, but not for bfloat16."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any, NamedTuple


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _DLManagedTensorVersioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager_ctx", c_uint64),
        ("deleter", c_uint64),
        ("flags", c_uint64),
        ("dl_tensor", _DLTensor),
    )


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
    at = _capsule_pointer(capsule, name)
    if name == b"dltensor_versioned":
        managed = _DLManagedTensorVersioned.from_address(at)
        if managed.major != 1:
            raise BufferError(f"it has version {managed.major} of DLPack")
        tensor, writable = managed.dl_tensor, not managed.flags & _READ_ONLY
    elif name == b"dltensor":
        tensor, writable = _DLTensor.from_address(at), True
    else:
        raise BufferError("its __dlpack__ gave no tensor")
    if tensor.device_type not in _HOST_DEVICES:
        raise BufferError("its memory is not the CPU's")
    shape, strides, count, contiguous = tensor.shape, tensor.strides, 1, True
    for axis in range(tensor.ndim - 1, -1, -1):
        contiguous &= not strides or shape[axis] == 1 or strides[axis] == count
        count *= shape[axis]
    code, bits = tensor.code, tensor.bits
    element = "bool" if code == _BOOL else f"{_KINDS.get(code) or f'DLPack type {code}/'}{bits}"
    address, size = tensor.data + tensor.byte_offset, count * tensor.lanes * bits // 8
    return Tensor(capsule, address, size, element, contiguous or count == 0, writable)
