"""Launching a kernel."""

from __future__ import annotations

import operator
import struct
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, SupportsIndex

from ._compiler import Json
from ._layout import DType, Layout
from ._pointers import Encoder, Loan, Pointer
from ._runtime import CALL, STOPS_ON_INTERRUPT, Runtime
from ._values import encoder_for

Shape = SupportsIndex | Sequence[SupportsIndex]


@dataclass(frozen=True)
class Parameter:
    """A kernel's parameter."""

    name: str
    type: str  # as C++ spells it
    dtype: DType | None  # of the value, or of what it points to; None for void and incomplete types


class Kernel:
    """A kernel, which `kernel[grid, block](*arguments)` runs to its end. A third number gives dynamic shared bytes."""

    def __init__(self, report: Json, runtime: Runtime, library: int, index: int, flags: int) -> None:
        self.name: str = report["launch_name"]
        self._runtime, self._library, self._index, self._flags = runtime, library, index, flags
        self._encoders: list[Encoder] = []
        parameters = []
        for parameter in report["parameters"]:
            layout = Layout.read(parameter.get("pointee", parameter))
            make = Pointer if "pointee" in parameter else encoder_for
            self._encoders.append(make(self.name, parameter["name"], parameter["type"], layout))
            parameters.append(Parameter(parameter["name"], parameter["type"], layout.dtype if layout.size else None))
        self.parameters: tuple[Parameter, ...] = tuple(parameters)

    def __repr__(self) -> str:
        return f"<kernel {self._signature()}>"

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError(f"a launch needs its shape: {self.name}[grid, block](...)")

    def __getitem__(self, shape: tuple[Shape, Shape] | tuple[Shape, Shape, SupportsIndex]) -> Launcher:
        if not isinstance(shape, tuple) or len(shape) not in (2, 3):
            raise TypeError(f"{self.name} takes [grid, block] or [grid, block, shared_bytes], not [{shape!r}]")
        grid, block, shared = _extents(shape[0], "grid"), _extents(shape[1], "block"), shape[2:] or (0,)
        try:
            call = CALL.pack(self._library, self._index, *grid, *block, operator.index(*shared))
        except struct.error:
            raise ValueError(f"{self.name}: a number in {list(shape)} is negative or too large") from None
        return Launcher(self, call)

    def _signature(self) -> str:
        parameters = (f"{p.type}{'' if p.type[-1] in '*&' else ' '}{p.name}" for p in self.parameters)
        return f"{self.name}({', '.join(parameters)})"

    def _in_order(self, arguments: tuple[object, ...], keywords: dict[str, object]) -> tuple[object, ...]:
        names = [parameter.name for parameter in self.parameters]
        rest = names[len(arguments) :]
        if len(arguments) > len(names):
            count = "1 argument" if len(names) == 1 else f"{len(names)} arguments"
            raise TypeError(f"{self._signature()} takes {count}, not {len(arguments)}")
        for name in keywords:
            if name not in rest:
                problem = "got two arguments for" if name in names else "has no parameter"
                raise TypeError(f"{self._signature()} {problem} '{name}'")
        if missing := [f"'{name}'" for name in rest if name not in keywords]:
            raise TypeError(f"{self._signature()} got no argument for {', '.join(missing)}")
        return (*arguments, *(keywords[name] for name in rest))


class Launcher:
    """A kernel with a shape. It may be called any number of times, from any thread."""

    __slots__ = ("_call", "_kernel")

    def __init__(self, kernel: Kernel, call: bytes) -> None:
        self._kernel, self._call = kernel, call

    def __call__(self, /, *arguments: object, **keywords: object) -> None:
        __tracebackhide__ = True  # pytest then shows the line of the launch
        kernel = self._kernel
        if keywords or len(arguments) != len(kernel._encoders):
            arguments = kernel._in_order(arguments, keywords)
        loan = Loan(kernel._flags)
        if threading.get_ident() == threading.main_thread().ident:  # the only one that Python interrupts
            loan.flags |= STOPS_ON_INTERRUPT
        try:
            values = [encoder.encode(value, loan) for encoder, value in zip(kernel._encoders, arguments, strict=False)]
        except TypeError as error:
            raise error.with_traceback(None) from error.__cause__
        runtime = kernel._runtime
        try:
            if not runtime.call(self._call, b"".join(values), b"".join(loan.buffers), len(loan.buffers), loan.flags):
                return
        except BaseException:  # from a signal's handler; what the kernel printed may show why it did not end
            runtime.finish(kernel.name, self._shape())
            raise
        if failure := runtime.finish(kernel.name, self._shape()):
            raise failure

    def _shape(self) -> str:
        fields = CALL.unpack(self._call)
        return f"grid {fields[2:5]}, block {fields[5:8]} and {fields[8]} bytes of dynamic shared memory"


def _extents(shape: Any, what: str) -> tuple[int, ...]:
    if type(shape) is int:
        return shape, 1, 1
    try:
        extents = tuple(map(operator.index, shape if isinstance(shape, (tuple, list)) else [shape]))
    except TypeError:
        extents = ()
    if not 1 <= len(extents) <= 3:
        raise TypeError(f"a {what} is an integer or a tuple of up to three, not {shape!r}")
    return (*extents, 1, 1)[:3]
