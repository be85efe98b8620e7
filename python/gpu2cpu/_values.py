"""Numbers and structs as arguments."""

from __future__ import annotations

import ctypes
import dataclasses
import math
import numbers
import operator
import re
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._layout import STORAGE, Field, Layout
from ._pointers import Encoder, Loan, Pointer, describe
from ._runtime import HAS_OTHER_MEMORY

_VOID = Layout(0, 1, (), const=False)

# One step of the way to a field: a member's name, or an index in brackets.
_STEP = re.compile(r"\[\d+\]|[^.\[]+")


def encoder_for(kernel: str, name: str, type_name: str, layout: Layout) -> Encoder:
    """Return the encoder of a parameter that is no pointer."""
    paths = [(_STEP.findall(field.name), field) for field in layout.fields]
    if len(paths) == 1 and not paths[0][0] and layout.fields[0].size == layout.size and layout.fields[0].count == 1:
        return _leaf(kernel, name, type_name, layout.fields[0])
    return _Whole(kernel, name, type_name, layout, _Members(kernel, name, type_name, paths, 0, layout.size))


def _leaf(kernel: str, name: str, type_name: str, field: Field) -> Encoder:
    if field.number == "untyped":
        return _Bytes(kernel, name, type_name, field.size)
    if field.count > 1:
        return _Run(kernel, name, type_name, field)
    if field.number == "address":
        return Pointer(kernel, name, type_name, field.pointee or _VOID)
    if field.number.startswith(("f", "bf")):
        return _Float(kernel, name, type_name, field.number)
    return _Integer(kernel, name, type_name, field.number)


class _Integer(Encoder):
    def __init__(self, kernel: str, name: str, type_name: str, number: str) -> None:
        super().__init__(kernel, name, type_name)
        self._size = STORAGE[number].itemsize
        bits = 8 * self._size
        usual = (0, 2**bits - 1) if number[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        self._least, self._most = {"bool": (0, 1), "char": (-128, 255)}.get(number, usual)
        self._wanted = "a bool" if number == "bool" else f"an integer from {self._least} to {self._most}"

    def encode(self, value: Any, loan: Loan) -> bytes:
        try:
            integer = int(value) if isinstance(value, np.bool_) else operator.index(value)
        except TypeError:
            raise self.refuse(self._wanted, describe(value)) from None
        if not self._least <= integer <= self._most:
            raise self.refuse(self._wanted, describe(value))
        return integer.to_bytes(self._size, "little", signed=integer < 0)


class _Float(Encoder):
    def __init__(self, kernel: str, name: str, type_name: str, number: str) -> None:
        super().__init__(kernel, name, type_name)
        self._pack = _pack_bfloat16 if number == "bf16" else struct.Struct("=" + STORAGE[number].char).pack

    def encode(self, value: Any, loan: Loan) -> bytes:
        if not isinstance(value, (float, int, numbers.Real)) and type(value).__name__ != "bfloat16":
            raise self.refuse("a real number", describe(value))
        try:
            return self._pack(float(value))
        except OverflowError:
            raise self.refuse("a number within its range", describe(value)) from None


def _pack_bfloat16(value: float) -> bytes:
    if math.isfinite(value) and value:
        spacing = 2.0 ** (max(math.frexp(value)[1], -125) - 8)
        value = math.copysign(round(value / spacing) * spacing, value)
    return struct.pack("=f", value)[2:]


class _Bytes(Encoder):
    """A union, a bit-field or a type that the compiler has no name for."""

    def __init__(self, kernel: str, name: str, type_name: str, size: int) -> None:
        super().__init__(kernel, name, type_name)
        self._size = size

    def encode(self, value: object, loan: Loan) -> bytes:
        if not isinstance(value, bytes) or len(value) != self._size:
            raise self.refuse(f"{self._size} bytes", describe(value))
        loan.flags |= HAS_OTHER_MEMORY
        return value


def _items(value: object) -> Sequence[object] | None:
    if isinstance(value, np.ndarray):
        return list(value) if value.ndim else None
    if isinstance(value, (complex, np.complexfloating)):
        return value.real, value.imag
    return value if isinstance(value, (tuple, list)) else None


class _Run(Encoder):
    """An array in a struct. Its shape is not known, so nested sequences are read row by row."""

    def __init__(self, kernel: str, name: str, type_name: str, field: Field) -> None:
        super().__init__(kernel, name, type_name)
        self._field = field
        self._element = _leaf(kernel, f"{name}[]", type_name, dataclasses.replace(field, count=1))

    def encode(self, value: object, loan: Loan) -> bytes:
        items = self._flatten(value)
        if len(items) != self._field.count:
            raise self.refuse(f"{self._field.count} values", str(len(items)))
        return b"".join([self._element.encode(item, loan) for item in items])

    def _flatten(self, value: object) -> list[object]:
        items = None if self._field.number == "address" and isinstance(value, np.ndarray) else _items(value)
        return [value] if items is None else [leaf for item in items for leaf in self._flatten(item)]


# Fields with the steps that are left of the way to each.
_Paths = list[tuple[list[str], Field]]


class _Members(Encoder):
    """A struct, or an array of them, from a sequence, a mapping or a dataclass."""

    def __init__(self, kernel: str, name: str, type_name: str, paths: _Paths, start: int, end: int) -> None:
        super().__init__(kernel, name, type_name)
        self._size = end - start
        groups: list[tuple[str, _Paths]] = []
        for steps, field in paths:
            if len(steps) < 2 or not groups or groups[-1][0] != steps[0]:
                groups.append((steps[0] if steps else "", []))
            groups[-1][1].append((steps[1:], field))
        self._names = [step for step, _ in groups]
        self._members: list[tuple[int, Encoder]] = []
        for step, inner in groups:
            path = name + step if step[:1] in ("", "[") else f"{name}.{step}"
            (rest, first), (_, last) = inner[0], inner[-1]
            member: Encoder
            if rest:
                member = _Members(kernel, path, f"in {type_name}", inner, first.offset, last.offset + last.size)
            else:
                member = _leaf(kernel, path, first.type or _spell(first), first)
            self._members.append((first.offset - start, member))

    def encode(self, value: object, loan: Loan) -> bytes:
        result = bytearray(self._size)
        for (offset, member), item in zip(self._members, self._split(value), strict=True):
            encoded = member.encode(item, loan)
            result[offset : offset + len(encoded)] = encoded
        return bytes(result)

    def _split(self, value: object) -> Sequence[object]:
        if self._names == [""]:  # such as a complex number
            return [value]
        wanted = f"a tuple or dict of ({', '.join(self._names)})"
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        elif isinstance(value, tuple) and hasattr(value, "_asdict"):
            value = value._asdict()
        if isinstance(value, Mapping):
            if sorted(map(str, value)) != sorted(self._names):
                raise self.refuse(wanted, f"one of ({', '.join(map(str, value))})")
            return [value[name] for name in self._names]
        items = _items(value)
        if items is None or len(items) != len(self._names):
            raise self.refuse(wanted, describe(value))
        return items


def _spell(field: Field) -> str:
    return field.number if field.count == 1 else f"{field.number}[{field.count}]"


class _Whole(Encoder):
    """A struct by value, which may also come laid out already."""

    def __init__(self, kernel: str, name: str, type_name: str, layout: Layout, members: _Members) -> None:
        super().__init__(kernel, name, type_name)
        self._layout, self._members = layout, members

    def encode(self, value: object, loan: Loan) -> bytes:
        layout = self._layout
        if isinstance(value, (np.void, np.ndarray)) and value.dtype.names is not None:
            if value.size != 1 or not layout.accepts(value.dtype):
                raise self.refuse(f"one record such as {layout.dtype}", f"{value.size} of {value.dtype}")
            value = value.tobytes()
        if not isinstance(value, (bytes, ctypes.Structure, ctypes.Union)):
            return self._members.encode(value, loan)
        encoded = bytes(value)
        if len(encoded) != layout.size:
            raise self.refuse(f"{layout.size} bytes", f"a {type(value).__name__} of {len(encoded)}")
        if layout.has_pointers or layout.element_names is None:
            loan.flags |= HAS_OTHER_MEMORY
        return encoded
