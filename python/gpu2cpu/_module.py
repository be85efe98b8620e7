"""Compiled sources."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _runtime
from ._compiler import Json, Source
from ._kernel import Kernel
from ._layout import Layout


def compile(source: str, flags: Sequence[str] = (), sanitize: bool = False) -> Module:
    """Compile CUDA text with nvcc's flags. With `sanitize`, kernels are checked for bad accesses and races."""
    if not isinstance(source, str):
        raise TypeError(f"compile takes CUDA text, not a {type(source).__name__}; load takes a path")
    return Module(Source("source.cu", source.encode(), _flags(flags, sanitize)))


def load(path: str | os.PathLike[str], flags: Sequence[str] = (), sanitize: bool = False) -> Module:
    """Compile a CUDA file, as `compile` does text."""
    os.stat(path)  # a missing file is the usual OSError
    return Module(Source(os.fspath(path), None, _flags(flags, sanitize)))


def _flags(flags: Sequence[str], sanitize: bool) -> list[str]:
    if isinstance(flags, str):
        raise TypeError(f"flags is a list, such as {flags.split()}")
    return [*flags, "--sanitize"] if sanitize else list(flags)


def _plain(name: str) -> str:
    """Remove what people leave out of a name, or put in."""
    return name.replace("(anonymous namespace)::", "").replace(" ", "")


class Variables(Mapping[str, NDArray[Any]]):
    """A module's variables, as arrays over their memory. A variable that is no array has the shape ()."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        for known, array in self._arrays.items():
            if _plain(known) == _plain(name):
                return array
        raise KeyError(f"the module has no variable {name}; it has {', '.join(self) or 'none'}")

    def __setitem__(self, name: str, value: Any) -> None:
        variable = self[name]
        # NumPy would drop the fraction, and take the rest for the bits of a bfloat16.
        if variable.dtype.kind in "biu" and (given := np.asarray(value).dtype).kind not in "biuO":
            raise TypeError(f"the variable {name} holds {variable.dtype}, not {given}")
        variable[...] = value

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return repr(self._arrays)

    def _add(self, report: Json, address: int) -> None:
        memory = (ctypes.c_char * report["size"]).from_address(address)
        array: NDArray[Any] = np.ndarray(report.get("shape", ()), Layout.read(report["element"]).dtype, memory)
        array.flags.writeable = not report["const"]
        self._arrays.setdefault(report["name"].replace("(anonymous namespace)::", ""), array)


class Module:
    """The kernels and variables of a source. `m.name` or `m["name"]` gives a kernel.

    Each instance of a template that is asked for becomes a library of its own, which uses the variables of the earlier
    ones.
    """

    def __init__(self, source: Source) -> None:
        self.variables = Variables()
        self._source = source
        self._library: int | None = None  # the latest
        self._flags = 0
        self._kernels: dict[str, Kernel] = {}  # by symbol
        self._symbols: dict[str, dict[str, str]] = {}  # for each plain name, by the name with the parameters' types
        with source.build() as report:
            self._templates = {template["name"]: template["parameters"] for template in report.get("templates", [])}
            self._add(report)

    def __repr__(self) -> str:
        return f"<module with {self._contents()}>"

    def __dir__(self) -> list[str]:
        names = (kernel.name for kernel in self._kernels.values())
        return [*super().__dir__(), *filter(str.isidentifier, names)]

    def __getattr__(self, name: str) -> Kernel:
        if "_symbols" not in vars(self):  # as while it is being copied
            raise AttributeError(name)
        try:
            kernel = vars(self)[name] = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        return kernel

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str):
            raise TypeError(f"a module takes the name of a kernel, not {name!r}")
        if name in self._kernels:
            return self._kernels[name]
        plain = _plain(name)
        if plain not in self._symbols and plain.endswith(">"):
            with self._source.build(name) as report:
                self._add(report)
            (instance,) = report["kernels"]
            self._symbols[plain] = {instance["name"]: instance["symbol"]}
        symbols = self._symbols.get(plain, {})
        if len(symbols) == 1:
            return self._kernels[next(iter(symbols.values()))]
        if symbols:
            raise KeyError(f"{name} is overloaded; ask for one of {list(symbols)}")
        if plain in self._templates:
            raise KeyError(f'{name} is a template; give its arguments, as in m["{name}<{self._templates[plain]}>"]')
        raise KeyError(f"the module has no kernel {name}; it has {self._contents()}")

    def _contents(self) -> str:
        templates = (f"{name}<{parameters}>" for name, parameters in self._templates.items())
        return ", ".join([*(kernel.name for kernel in self._kernels.values()), *templates]) or "no kernels"

    def _add(self, report: Json) -> None:
        with _runtime.lock:
            runtime, module = _runtime.load(report)
            self._library = runtime.adopt(module, self._library)
            for variable in report.get("variables", []):
                self.variables._add(variable, runtime.variable_address(module, variable["symbol"]))
                if Layout.read(variable["element"]).has_pointers:
                    self._flags = _runtime.HAS_OTHER_MEMORY
            for index, kernel in enumerate(report.get("kernels", [])):
                if kernel["symbol"] not in self._kernels:
                    self._kernels[kernel["symbol"]] = Kernel(kernel, runtime, self._library, index, self._flags)
                for name in (kernel["launch_name"], kernel["name"]):
                    self._symbols.setdefault(_plain(name), {})[kernel["name"]] = kernel["symbol"]
