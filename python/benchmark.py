"""Times a small launch, and a load from the cache, with the installed package."""

import timeit

import numpy as np

import gpu2cpu

SOURCE = """
__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
"""

m = gpu2cpu.compile(SOURCE)
x, y = np.ones(1024, np.float32), np.zeros(1024, np.float32)
launches = sorted(timeit.repeat(lambda: m.saxpy[4, 256](1024, 2.0, x, y), number=10_000, repeat=21))
loads = sorted(timeit.repeat(lambda: gpu2cpu.compile(SOURCE), number=1, repeat=21))
print(f"a launch: {launches[10] * 100:.1f} µs; compile, from the cache: {loads[10] * 1000:.0f} ms (medians of 21)")
