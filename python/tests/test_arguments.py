"""What each kind of parameter takes, and what it refuses."""

import ctypes
import dataclasses
import re

import numpy as np
import pytest


def floats(n=4):
    return np.arange(n, dtype=np.float32)


def read_only(array):
    array.flags.writeable = False
    return array


class Tensor:
    """Has nothing but DLPack. It can pass the array off as another type, or as on another device."""

    def __init__(self, array, code=None, device=None):
        self.array, self.edits = array, {20: code, 8: device}

    def __dlpack__(self, **options):
        capsule = self.array.__dlpack__(**options)
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned") + 32
        for offset, byte in self.edits.items():
            if byte is not None:
                ctypes.memset(tensor + offset, byte, 1)
        return capsule


class OldTensor:
    def __init__(self, array):
        self.__dlpack__ = lambda: array.__dlpack__()


@pytest.mark.parametrize("wrap", [Tensor, OldTensor])
def test_dlpack(m, wrap):
    y = floats(6)
    m.saxpy[1, 4](4, 10, Tensor(read_only(floats())), wrap(y[2:]))
    assert y.tolist() == [0, 1, 2, 13, 24, 35]


def test_bfloat16(m):
    bits = (np.float32([1.5, -3]).view(np.uint32) >> 16).astype(np.uint16)
    m.twice[1, 2](Tensor(bits, code=4))
    m.twice[1, 2](bits)
    assert (bits.astype(np.uint32) << 16).view(np.float32).tolist() == [6, -12]


def test_scalars(m):
    out = np.zeros(9)
    m.scalars[1, 1](out, np.True_, np.int64(-128), 2**64 - 1, -2, 0.1, 1 + 3 / 256, np.float32(0.5), 3 + 4j)
    assert out.tolist() == [1, -128, 2.0**64, -2, float(np.float16(0.1)), 1 + 4 / 256, 0.5, 3, 4]


@dataclasses.dataclass
class View:
    strides: list
    data: np.ndarray


@pytest.mark.parametrize("view", [(floats(8), (0, 2)), {"strides": [0, 2], "data": floats(8)}, View([0, 2], floats(8))])
def test_struct_with_pointers(m, view):
    out = floats()
    m.gather[1, 4]({"scale": 3, "in": view, "out": out})
    assert out.tolist() == [0, 6, 12, 18]


def test_records(m):
    own = np.dtype([("number", "i2"), ("x", "f4"), ("y", "f4")], align=True)
    for dtype in own, m.move.parameters[0].dtype:
        particles = np.zeros(2, dtype)
        by = np.array([(0, 1, 2)], own)[0]
        for spelling in by, by.tobytes(), (0, [1, 2]):
            m.move[1, 2](particles, spelling)
        assert particles.view(own)["y"].tolist() == [6, 6]
    with pytest.raises(TypeError, match="takes an array of records such as"):
        m.move[1, 1](np.zeros(1, [("number", "i4"), ("x", "f4"), ("y", "f4")]), by)


def test_vectors_take_their_numbers_and_need_alignment(m):
    room, out = np.ones(12, np.float32), floats(1)
    aligned = room[-room.ctypes.data % 16 // 4 :]
    m.add_lanes[1, 1](aligned, out)
    assert out == 4
    with pytest.raises(TypeError, match=r"'in' \(const float4 \*\) takes an array that is aligned to 16 bytes"):
        m.add_lanes[1, 1](aligned[1:], out)


@pytest.mark.parametrize("module", ["m", "checked"])
def test_addresses(module, request):
    m, cell = request.getfixturevalue(module), floats(1)
    table = np.array([cell.ctypes.data], np.uintp)
    m.follow[1, 1](table, None)
    assert cell == 2
    m.follow[1, 1](ctypes.c_void_p(table.ctypes.data), np.zeros(1, bool))
    assert cell == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x": np.zeros(4)}, "saxpy: parameter 'x' (const float *) takes an array of float32, not an array of float64"),
        ({"x": floats().astype(">f4")}, "not an array of >f4"),
        ({"x": Tensor(np.zeros(4, np.int32))}, "takes an array of float32, not a Tensor of int32"),
        ({"x": Tensor(floats(), device=2)}, "its memory is not the CPU's"),
        ({"x": [1.0]}, "not the list [1.0]"),
        ({"x": 0}, "not the int 0"),
        ({"x": floats(8)[::2]}, "takes a C-contiguous array"),
        ({"x": Tensor(floats().reshape(2, 2).T)}, "takes a C-contiguous array"),
        ({"y": read_only(floats())}, "'y' (float *) takes an array that it may write"),
        ({"y": Tensor(read_only(floats()))}, "takes an array that it may write"),
        ({"n": 4.0}, "'n' (int) takes an integer from -2147483648 to 2147483647, not the float 4.0"),
        ({"n": 2**31}, "not the int 2147483648"),
        ({"a": "2"}, "'a' (float) takes a real number, not the str '2'"),
        ({"a": floats()}, "takes a real number, not an array of float32"),
        ({"a": 1e39}, "takes a number within its range"),
        ({"z": 1}, "has no parameter 'z'"),
    ],
)
def test_wrong_argument(m, changes, message):
    with pytest.raises(TypeError, match=re.escape(message)):
        m.saxpy[1, 4](**{"n": 4, "a": 1, "x": floats(), "y": floats(), **changes})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.saxpy[1, 4](4, 1.0), "float *y) got no argument for 'x', 'y'"),
        (lambda m: m.check[1, 1](1, 2), "takes 1 argument, not 2"),
        (lambda m: m.check[1, 1](1, n=2), "got two arguments for 'n'"),
        (lambda m: m.check(1), "needs its shape"),
        (lambda m: m.check[1](1), "takes [grid, block]"),
        (lambda m: m.check[8 / 4, 1](1), "a grid is an integer or a tuple of up to three, not 2.0"),
        (lambda m: m.gather[1, 1]({"scale": 1}), "a tuple or dict of (scale, in, out), not one of (scale)"),
        (lambda m: m.gather[1, 1]((1, (np.zeros(1), (0, 1)), floats())), "'job.in.data' (const float *) takes"),
        (lambda m: m.gather[1, 1]((1, (floats(), [0]), floats())), "'job.in.strides' (i32[2]) takes 2 values"),
        (lambda m: m.gather[1, 1](b"short"), "takes 32 bytes"),
    ],
)
def test_wrong_call(m, call, message):
    with pytest.raises(TypeError, match=re.escape(message)):
        call(m)
