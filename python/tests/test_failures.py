"""A failure is an exception with a place, and the next launch works."""

import pickle

import numpy as np
import pytest

import gpu2cpu


def ints(n):
    return np.zeros(n, np.int32)


def failure(launch, *arguments):
    with pytest.raises(gpu2cpu.KernelError) as caught:
        launch(*arguments)
    return pickle.loads(pickle.dumps(caught.value))


def test_compile_error():
    with pytest.raises(gpu2cpu.CompileError, match=r"<source>:2:\d+: error: .* 'oops'") as caught:
        gpu2cpu.compile("__global__ void k(int* p) {\n  *p = oops;\n}")
    assert (caught.value.file, caught.value.line) == ("<source>", 2)
    with pytest.raises(gpu2cpu.CompileError, match="unknown flag --oops"):
        gpu2cpu.compile("", flags=["--oops"])
    with pytest.raises(FileNotFoundError):
        gpu2cpu.load("missing.cu")


def test_a_file_of_templates(tmp_path):
    path = tmp_path / "my kernels.cu"
    path.write_text("#warning old\ntemplate <class T> __global__ void k(T* p) {\n  *p %= 2;\n}\n#pragma once\n")
    with pytest.warns(gpu2cpu.CompileWarning, match=r"kernels\.cu:1:2: warning: old") as warned:
        m = gpu2cpu.load(path)
    assert warned[0].filename == __file__
    assert "pragma" not in str(warned[0].message)
    with pytest.raises(gpu2cpu.CompileError, match="undeclared identifier 'q'") as caught:
        m["q<int>"]
    assert caught.value.file is None
    with pytest.raises(gpu2cpu.CompileError) as caught:
        m["k<float>"]
    assert (caught.value.file, caught.value.line) == (str(path), 3)
    path.write_text(path.read_text().replace("2", "30"))
    with pytest.raises(gpu2cpu.CompileError, match="has changed since the module was loaded"):
        m["k<int>"]


def test_printf_and_assert(m, place, capsys):
    error = failure(m.check[1, 1], 0)
    assert (error.kind, error.kernel, (error.file, error.line)) == ("cudaErrorAssert", "check", place("assertion"))
    m.check[1, 2](7)
    assert capsys.readouterr().out == "n is 0\nn is 7\nn is 7\n"


def test_fault(m):
    assert failure(m.mark[8, 32], None).kind == "cudaErrorIllegalAddress"
    flag = ints(1)
    m.mark[1, 1](flag)
    assert flag == 1


def test_refused_shape(m):
    assert "for grid (1, 1, 1), block (2048, 1, 1)" in str(failure(m.mark[1, 2048], ints(1)))
    with pytest.raises(ValueError, match="negative"):
        m.mark[-1, 1]


def test_overrun_is_found_each_time_and_does_not_stick(checked, place):
    room = np.ones(16, np.float32)
    for _ in range(2):
        error = failure(checked.saxpy[1, 32], 5, 1, np.ones(5, np.float32), room[:4])
        assert (error.kind, (error.file, error.line)) == ("out of bounds", place("saxpy"))
        assert "offset 16 of buffer 'y' (16 bytes)" in str(error)
    checked.saxpy[1, 32](5, 1, np.ones(5, np.float32), room)
    assert room[:6].tolist() == [4, 4, 4, 4, 2, 1]


@pytest.mark.parametrize("stride", [-1, 1, 1 << 12])
def test_stray_access_through_a_struct(checked, place, stride):
    data = np.ones(1 << 14, np.float32)[100:101]
    error = failure(checked.gather[1, 2], (1, (data, (0, stride)), np.ones(2, np.float32)))
    assert (error.file, error.line) == place("gather")


def test_race_between_views(checked, place):
    data = ints(9)
    error = failure(checked.shift[1, 8], data[:8], data)
    assert (error.kind, (error.file, error.line)) == ("data race", place("race"))
    assert "note: it races with" in error.findings[0].text
    checked.shift[1, 8](ints(8), data)


def test_warning(checked):
    with pytest.warns(gpu2cpu.SanitizerWarning, match="same-value race"):
        checked.mark[1, 2](ints(1))
