"""C++ types as the compiler lays them out, and the NumPy types that match them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ._compiler import Json

DType = np.dtype[Any]

# The NumPy type that holds each of the compiler's numbers. It has no bfloat16, so that is given as its bits.
STORAGE: dict[str, DType] = {
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
    "bf16": np.dtype(np.uint16),
    "bool": np.dtype(np.bool_),
    "char": np.dtype(np.int8),
    "address": np.dtype(np.uintp),
    "untyped": np.dtype(np.uint8),
}

_SEVERAL = {"bf16": ["bfloat16", "uint16"], "char": ["int8", "uint8", "bytes8"], "address": ["uint64", "int64"]}
_PAIRS = {"f32": "complex64", "f64": "complex128"}


def names_for(number: str) -> list[str]:
    """Return the names of the element types of arrays that hold such numbers."""
    return _SEVERAL.get(number, [STORAGE[number].name])


@dataclass(frozen=True)
class Field:
    """A run of numbers of one type."""

    name: str  # the way to it, such as "ranges[1].low"
    number: str
    offset: int
    count: int
    type: str  # of a pointer
    pointee: Layout | None

    @property
    def size(self) -> int:
        """The bytes that the run takes."""
        return self.count * STORAGE[self.number].itemsize


@dataclass(frozen=True)
class Layout:
    """The numbers in a value. Its size is 0 for void and for incomplete types."""

    size: int
    align: int
    fields: tuple[Field, ...]
    const: bool

    @staticmethod
    def read(json: Json) -> Layout:
        """Convert a parameter, pointee or element of the compiler's report."""
        fields = (
            Field(
                field.get("name", ""),
                field["number"],
                field["offset"],
                field["count"],
                field.get("type", ""),
                Layout.read(field["pointee"]) if "pointee" in field else None,
            )
            for field in json.get("fields", [])
        )
        return Layout(json["size"], json["align"], tuple(fields), json.get("const", False))

    @cached_property
    def number(self) -> str | None:
        """The one type of number that fills the value, as for a float4, if there is one."""
        numbers = {field.number for field in self.fields}
        if len(numbers) == 1 and sum(field.size for field in self.fields) == self.size:
            return numbers.pop()
        return None

    @cached_property
    def has_pointers(self) -> bool:
        """Whether any field is a pointer."""
        return any(field.number == "address" for field in self.fields)

    @cached_property
    def dtype(self) -> DType:
        """The NumPy type of one value: a number, or a record with a field for each run."""
        if len(self.fields) == 1 and not self.fields[0].name and self.number:
            return _run_type(self.fields[0])
        names: list[str] = []
        for field in self.fields:  # bases may have members of one name, and a union may have none
            names.append(field.name if field.name and field.name not in names else f"{field.name}@{field.offset}")
        formats, offsets = [_run_type(field) for field in self.fields], [field.offset for field in self.fields]
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": self.size})

    @cached_property
    def element_names(self) -> list[str] | None:
        """The plain element types of the arrays that can hold such values, or None if any can."""
        if self.size == 0 or (self.number == "untyped" and self.size > 1):
            return None
        if self.number is None:
            return ["uint8"]
        is_pairs = self.number in _PAIRS and self.size % (2 * STORAGE[self.number].itemsize) == 0
        return names_for(self.number) + ([_PAIRS[self.number]] if is_pairs else [])

    def accepts(self, dtype: DType) -> bool:
        """Tell whether an array of that type can hold such values."""
        if dtype.hasobject or not dtype.isnative:
            return False
        if self.element_names is None:
            return True
        return dtype.name in self.element_names if dtype.names is None else self.matches_record(dtype)

    def matches_record(self, dtype: DType) -> bool:
        """Tell whether a record has the value's size, and its numbers in their places. Names do not matter."""
        found = dict(_numbers_in(dtype, 0))
        return dtype.itemsize == self.size and all(
            found.get(offset) in names_for(field.number)
            for field in self.fields
            if field.number != "untyped"
            for offset in range(field.offset, field.offset + field.size, STORAGE[field.number].itemsize)
        )

    def describe_arrays(self) -> str:
        """Say which arrays `accepts` takes."""
        if self.element_names is None:
            return "an array of numbers"
        if self.number is None:
            return f"an array of records such as {self.dtype}, or of uint8"
        return "an array of " + " or ".join(self.element_names)


def _run_type(field: Field) -> DType:
    return STORAGE[field.number] if field.count == 1 else np.dtype((STORAGE[field.number], (field.count,)))


def _numbers_in(dtype: DType, offset: int) -> Iterator[tuple[int, str]]:
    if dtype.fields is not None:
        for member, at, *_ in dtype.fields.values():
            yield from _numbers_in(member, offset + at)
    elif dtype.subdtype is not None or (dtype.kind in "cS" and dtype.itemsize > 1):
        parts = {"c": f"f{dtype.itemsize // 2}", "S": "S1"}
        element = dtype.subdtype[0] if dtype.subdtype else np.dtype(parts[dtype.kind])
        for at in range(0, dtype.itemsize, element.itemsize):
            yield from _numbers_in(element, offset + at)
    else:
        yield offset, dtype.name
