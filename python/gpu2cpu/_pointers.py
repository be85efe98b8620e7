"""Arrays as the arguments for pointers."""

from __future__ import annotations

import ctypes
import os
import reprlib
import struct

import numpy as np

from . import _dlpack
from ._layout import DType, Layout
from ._runtime import BUFFER, HAS_OTHER_MEMORY

_ADDRESS = struct.Struct("=Q")


class Loan:
    """The memory that one launch borrows."""

    __slots__ = ("buffers", "flags", "owners")

    def __init__(self, flags: int) -> None:
        self.buffers: list[bytes] = []
        self.owners: list[object] = []  # they keep the buffers alive
        self.flags = flags


class Encoder:
    """Turns the arguments for one parameter, or for a member of one, into bytes."""

    def __init__(self, kernel: str, name: str, type_name: str) -> None:
        self._subject = f"{kernel}: parameter '{name}' ({type_name})"

    def encode(self, value: object, loan: Loan) -> bytes:
        """Check a value and return its bytes."""
        raise NotImplementedError

    def refuse(self, wanted: str, given: str) -> TypeError:
        """Return the error for a wrong argument."""
        return TypeError(f"{self._subject} takes {wanted}, not {given}")


def describe(value: object) -> str:
    """Name a value and its type for a message."""
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}"
    return "None" if value is None else f"the {type(value).__name__} {reprlib.repr(value)}"


class Pointer(Encoder):
    """Takes an array, a DLPack tensor, a ctypes.c_void_p or None."""

    def __init__(self, kernel: str, name: str, type_name: str, pointee: Layout) -> None:
        super().__init__(kernel, name, type_name)
        self._pointee = pointee
        self._name = ctypes.create_string_buffer(os.fsencode(name))
        self._name_address = ctypes.addressof(self._name)
        self._accepted: set[DType] = set()
        self._flags = HAS_OTHER_MEMORY if pointee.has_pointers else 0

    def encode(self, value: object, loan: Loan) -> bytes:
        pointee = self._pointee
        if isinstance(value, np.ndarray):
            if value.dtype not in self._accepted:
                if not pointee.accepts(value.dtype):
                    raise self.refuse(pointee.describe_arrays(), describe(value))
                self._accepted.add(value.dtype)
            flags = value.flags
            address, size, contiguous, writable = value.ctypes.data, value.nbytes, flags.c_contiguous, flags.writeable
        elif value is None:
            return _ADDRESS.pack(0)
        elif isinstance(value, ctypes.c_void_p):
            loan.flags |= HAS_OTHER_MEMORY
            return _ADDRESS.pack(value.value or 0)
        else:
            value, address, size, _, contiguous, writable = self._view(value)
        if not contiguous:
            raise self.refuse("a C-contiguous array", "one with other strides")
        if not (writable or pointee.const):
            raise self.refuse("an array that it may write", "a read-only one")
        if address % pointee.align and size:
            raise self.refuse(f"an array that is aligned to {pointee.align} bytes", f"one at {address:#x}")
        loan.owners.append(value)
        loan.flags |= self._flags
        if address:  # an empty tensor may have none
            loan.buffers.append(BUFFER.pack(address, size, self._name_address))
        return _ADDRESS.pack(address)

    def _view(self, value: object) -> _dlpack.Tensor:
        if not hasattr(value, "__dlpack__"):
            raise self.refuse(self._pointee.describe_arrays(), describe(value))
        try:
            tensor = _dlpack.view(value)
        except (BufferError, RuntimeError) as error:
            raise self.refuse(self._pointee.describe_arrays(), f"this {type(value).__name__}: {error}") from error
        names = self._pointee.element_names
        if names is not None and tensor.element not in names:
            raise self.refuse(self._pointee.describe_arrays(), f"a {type(value).__name__} of {tensor.element}")
        return tensor
