"""The runtime's calls, which cudart/api/c_entries.h declares."""

from __future__ import annotations

import ctypes
import json
import os
import struct
import sys
import threading
import warnings
from ctypes import POINTER, byref, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint, c_uint32, c_void_p
from dataclasses import replace

from ._compiler import Json, with_text_name
from ._errors import Finding, KernelError, SanitizerWarning

CALL = struct.Struct("=QQ6IQ")
BUFFER = struct.Struct("=QQQ")
STOPS_ON_INTERRUPT = 1
HAS_OTHER_MEMORY = 2


class _Error(ctypes.Structure):
    _fields_ = (
        ("code", c_int),
        ("kind", c_char_p),
        ("kernel", c_char_p),
        ("block", c_uint * 3),
        ("file", c_char_p),
        ("line", c_uint),
        ("message", c_char * 160),
    )


class _Outcome(ctypes.Structure):
    _fields_ = (
        ("error", POINTER(_Error)),
        ("output", c_void_p),
        ("findings", c_void_p),
        ("output_size", c_size_t),
        ("findings_size", c_size_t),
        ("was_interrupted", c_bool),
        ("output_is_cut", c_bool),
    )


class Runtime:
    """The one runtime of a process. ctypes releases the GIL around each of its calls."""

    def __init__(self, path: str) -> None:
        library = ctypes.CDLL(path)
        self.call = library["__gpu2cpu_call"]
        self.call.argtypes, self.call.restype = (c_char_p, c_char_p, c_char_p, c_size_t, c_uint32), c_bool
        self._adopt = library["__gpu2cpu_adopt"]
        self._adopt.argtypes, self._adopt.restype = (c_void_p, c_void_p), c_void_p
        self._find_variable = library["__gpu2cpu_find_variable"]
        self._find_variable.argtypes = (c_void_p, c_char_p, c_void_p, c_void_p)
        self._take_outcome = library["__gpu2cpu_take_outcome"]
        self._take_outcome.restype = POINTER(_Outcome)

    def adopt(self, module: int, previous: int | None) -> int:
        """Return the Library of a gpu2cpu_module."""
        return int(self._adopt(module, previous))

    def variable_address(self, module: int, symbol: str) -> int:
        """Return where a variable of a gpu2cpu_module is."""
        address = c_void_p()
        if self._find_variable(module, symbol.encode(), byref(address), None) or address.value is None:
            raise KeyError(symbol)
        return address.value

    def finish(self, kernel: str, shape: str) -> KernelError | None:
        """Pass on what this thread's latest launch printed and was warned of, and return its error."""
        pointer = self._take_outcome()
        if not pointer:
            return None
        outcome = pointer.contents
        output = ctypes.string_at(outcome.output, outcome.output_size).decode(errors="replace")
        findings = _read_findings(ctypes.string_at(outcome.findings, outcome.findings_size))
        error = _error_of(outcome, findings, kernel, shape)
        if outcome.output_is_cut:
            output += f"\ngpu2cpu: dropped what {kernel} printed beyond {outcome.output_size >> 20} MiB\n"
        print(output, end="", file=sys.stdout)
        if error is None:
            for finding in findings:
                warnings.warn(finding.text, SanitizerWarning, stacklevel=3)
        return error


def _read_findings(log: bytes) -> list[Finding]:
    findings: list[Finding] = []
    for line in log.splitlines():
        record = json.loads(with_text_name(line.decode(errors="replace")))
        place = "{file}:{line}:{column}".format_map(record) if "file" in record else "gpu2cpu"
        text = "{}: {severity}: {message}\n{excerpt}".format(place, **record).rstrip()
        if record["severity"] == "note":
            findings[-1] = replace(findings[-1], text=f"{findings[-1].text}\n{text}")
        else:
            where = record.get("file"), record.get("line"), record.get("column")
            findings.append(Finding(record["severity"], record["kind"], *where, text))
    return findings


def _error_of(outcome: _Outcome, findings: list[Finding], kernel: str, shape: str) -> KernelError | None:
    lines = [finding.text for finding in findings]
    causes = [(finding.kind, finding.file, finding.line) for finding in findings if finding.severity == "error"]
    if outcome.error:
        failure = outcome.error.contents
        kind, message = failure.kind.decode(), failure.message.decode(errors="replace")
        file = with_text_name(os.fsdecode(failure.file))
        if outcome.was_interrupted:
            kind = message = "interrupted"
        elif kind in _REFUSALS:
            message += f" for {shape}"
        else:
            message += ", in block ({},{},{})".format(*failure.block)
        if kind == "cudaErrorIllegalAddress" and not causes:
            message += "; sanitize=True finds the line of a bad access"
        lines.append(f"{file}:{failure.line}: error: kernel {kernel}: {message}")
        causes.append((kind, file or None, failure.line or None))
    if not causes:
        return None
    kind, first_file, first_line = causes[0]
    error = KernelError("\n".join(lines), first_file, first_line)
    error.kind, error.kernel, error.findings = kind, kernel, tuple(findings)
    return error


_REFUSALS = ("cudaErrorInvalidConfiguration", "cudaErrorInvalidValue", "cudaErrorCooperativeLaunchTooLarge")

_runtime: Runtime | None = None

# Guards the runtime's start, and the libraries of each module.
lock = threading.Lock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


def load(report: Json) -> tuple[Runtime, int]:
    """Load what the compiler made, and return the runtime and the gpu2cpu_module. The caller holds the lock."""
    global _runtime
    if _runtime is None:
        _runtime = Runtime(report["runtime"])
    module = ctypes.CDLL(report["library"])[report["module"]]
    module.restype = c_void_p
    return _runtime, int(module())
