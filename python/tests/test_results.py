"""Kernels give what NumPy does."""

import numpy as np
import pytest

import gpu2cpu

random = np.random.default_rng(1)


@pytest.mark.parametrize("n", [1, 255, 100_000])
def test_saxpy(m, n):
    x, y = random.integers(-99, 99, (2, n)).astype(np.float32)
    want = 2 * x + y
    m.saxpy[-(-n // 256), 256](n, 2.0, x, y)
    np.testing.assert_array_equal(y, want)


def test_two_dimensions(m):
    a, out = random.random((37, 50), np.float32), np.empty((50, 37), np.float32)
    m["image::transpose"][(4, np.int64(3)), (16, 16)](a, out, columns=50, rows=37)
    np.testing.assert_array_equal(out, a.T)


def test_atomics(m):
    data, counts = random.integers(0, 256, 1 << 18, np.uint8), np.ones(256, np.uint32)
    m.histogram[1 << 10, 256](data, counts)
    np.testing.assert_array_equal(counts, np.bincount(data) + 1)


def test_dynamic_shared_memory(m):
    data = np.arange(100, dtype=np.int32)
    m.reverse[1, 100, data.nbytes](data)
    np.testing.assert_array_equal(data, np.arange(100)[::-1])


@pytest.mark.parametrize("module", ["m", "checked"])
def test_an_instance_shares_the_variables(module, request):
    m = request.getfixturevalue(module)
    weights, launches, out = m.variables["weights"], m.variables["launches"], np.zeros(3, np.float32)
    weights[:] = [[2, 0], [5, 0]]
    m.variables["offset"] = 1000
    assert (launches.shape, launches.dtype, launches) == ((), np.int32, 10)

    x = random.integers(0, 9, (3, 128)).astype(np.float16)
    m["row_sum<half, 2 * 64>"][3, 128](x, out)
    np.testing.assert_array_equal(out, 2 * x.sum(axis=1))
    assert m["row_sum<__half,128>"] is m["row_sum<half, 2 * 64>"]

    m.weigh[1, 1](out)
    assert (out[0], launches) == (5 + 1000 + 100 + 2, 13)
    m.mark[1, 1](launches)
    m.weigh[1, 1](out)
    assert launches == 2


def test_names(m):
    cell = np.zeros(1, np.float32)
    m["fill(float *)"][1, 1](cell)
    assert cell == 2
    assert "saxpy" in dir(m)
    assert repr(m.saxpy) == "<kernel saxpy(int n, float a, const float *x, float *y)>"
    for name, message in [
        ("fill", r"overloaded; ask for one of \['fill\(int\*\)', 'fill\(float\*\)'\]"),
        ("row_sum", r'is a template; .* m\["row_sum<class T, int kThreads = 32>"\]'),
        ("saxpi", "no kernel saxpi; it has saxpy, "),
    ]:
        with pytest.raises(AttributeError, match=message):
            getattr(m, name)
    with pytest.raises(KeyError, match="no variable weight; it has"):
        m.variables["weight"]
    with pytest.raises(TypeError, match="primes holds int32, not float64"):
        m.variables["primes"] = [5, 7.5]
    assert m.variables["primes"].tolist() == [2, 3]


def test_each_compile_has_its_own_variables():
    source = "__device__ int count = START;\n__global__ void bump() { count++; }"
    first, second = (gpu2cpu.compile(source, flags=["-DSTART=5", "-arch=sm_80", "-O3"]) for _ in range(2))
    first.bump[1, 1]()
    assert (first.variables["count"], second.variables["count"]) == (6, 5)


def test_an_instance_follows_a_pointer_to_a_variable():
    m = gpu2cpu.compile("""
        __device__ int count;
        __device__ int* counter = &count;
        template <int N> __global__ void add() { *counter += N, count += N; }""")
    m["add<3>"][1, 1]()
    assert m.variables["count"] == 6
