"""Threads, signals and forks."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest


def once_set(flags, action):
    while not flags[0]:
        time.sleep(0.001)
    action()


def sums(m, a):
    x, y = np.ones(1 << 12, np.float32), np.zeros(1 << 12, np.float32)
    for _ in range(10):
        m.saxpy[16, 256](len(x), a, x, y)
    return set(y.tolist())


def test_python_runs_while_a_kernel_does(m):
    flags = np.zeros(2, np.int32)
    with ThreadPoolExecutor() as pool:
        pool.submit(once_set, flags, lambda: flags.fill(2))
        m["await"][1, 1](flags)
    assert flags.tolist() == [2, 2]


@pytest.mark.parametrize("module", ["m", "checked"])
def test_threads(module, request):
    m = request.getfixturevalue(module)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda a: sums(m, a), range(8))) == [{10 * a} for a in range(8)]


@pytest.mark.parametrize("module", ["m", "checked"])
def test_ctrl_c_stops_a_kernel_that_never_ends(module, request, capsys):
    m, started = request.getfixturevalue(module), np.zeros(1, np.int32)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(once_set, started, lambda: os.kill(os.getpid(), signal.SIGINT))
        m.endless[64, 1](started, np.zeros(1, np.int32))
    signal.signal(signal.SIGINT, previous)
    assert capsys.readouterr().out == "begun\n"
    assert sums(m, 1) == {10}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fork(m, checked):
    assert sums(m, 1) == sums(checked, 1)
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    child = context.Process(target=lambda: results.put([sums(m, 2), sums(checked, 3)]))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert results.get() == [{20}, {30}]


def test_coverage_is_written_at_exit(tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k(int n) {\n  if (n)\n    __trap();\n}\n")
    program = "import gpu2cpu; gpu2cpu.load('k.cu', ['--coverage']).k[2, 3](0)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert "DA:2,6\nDA:3,0\n" in (tmp_path / "device-coverage.info").read_text()
