"""The tests need the package installed. `go test ./cmd/gpu2cpu -run Wheel` does that, and runs them."""

from pathlib import Path

import pytest

import gpu2cpu

KERNELS = Path(__file__).with_name("kernels.cu")


@pytest.fixture(scope="session")
def m():
    return gpu2cpu.load(KERNELS)


@pytest.fixture(scope="session")
def checked():
    return gpu2cpu.load(KERNELS, sanitize=True)


@pytest.fixture(scope="session")
def place():
    """Gives the file and line that have a comment."""
    lines = KERNELS.read_text().splitlines()
    return lambda mark: (str(KERNELS), next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}")))
