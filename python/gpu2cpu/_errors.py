"""What the package raises and warns of."""

from __future__ import annotations

from dataclasses import dataclass


class Error(Exception):
    """A failure at a place in CUDA source. `file` and `line` are None if it has none."""

    # The defaults let pickle rebuild an error, as when it leaves a worker process.
    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file = file
        self.line = line


class CompileError(Error):
    """The compiler refused the source or a flag. The message is all that it said; the place is its first error's."""


@dataclass(frozen=True)
class Finding:
    """One report of the sanitizer."""

    severity: str  # "error" or "warning"
    kind: str  # such as "data race"
    file: str | None
    line: int | None
    column: int | None
    text: str  # with the source line and the notes


class KernelError(Error):
    """A launch was refused, a kernel failed, or the sanitizer found an error. The next launch starts afresh."""

    kind: str = ""  # a CUDA error such as "cudaErrorAssert", or the kind of the first finding
    kernel: str = ""
    findings: tuple[Finding, ...] = ()


class CompileWarning(UserWarning):
    """What the compiler said of a source that it accepted."""


class SanitizerWarning(UserWarning):
    """A finding that is no error."""
