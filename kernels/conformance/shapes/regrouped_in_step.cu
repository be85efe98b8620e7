// Kernels that look as if their launch could be regrouped, but count on a warp running in step or on the order of long rows
// of blocks. On paper these are races.
// never: sanitize
#include "../check.h"

// Each lane has its own row, and reads that of another.
__global__ void next_row(u32** rows, u32* out) {
  int t = threadIdx.x;
  rows[t][0] = t + 1;
  if (t < 31) out[t] = rows[t + 1][0];
}

__global__ void last_row(u32** rows, u32* out) {
  rows[threadIdx.x][0] = threadIdx.x + 1;
  out[threadIdx.x] = rows[31][0];
}

// The table gives all the lanes of a warp one counter, and one of them moves it on.
__global__ void tickets(u32** rows, u32* out) {
  u32 *counter = rows[threadIdx.x] + threadIdx.y, first = *counter;
  if (threadIdx.x == 0) *counter = first + 32;
  out[threadIdx.x * 16 + threadIdx.y] = first + threadIdx.x;
}

// So does a pitch of zero.
__global__ void pitched_tickets(u32* counters, int pitch, u32* out) {
  u32 *counter = counters + threadIdx.x * pitch + threadIdx.y, first = *counter;
  if (threadIdx.x == 0) *counter = first + 32;
  out[threadIdx.x * 16 + threadIdx.y] = first + threadIdx.x;
}

// All the lanes of a warp read a cell before any writes it, so together they add one.
__global__ void together(u32* cells, int pitch) { cells[threadIdx.x * pitch + threadIdx.y] += 1; }
__global__ void together_by_table(u32** rows) { rows[threadIdx.x][threadIdx.y] += 1; }

// A barrier keeps the blocks from being fused, so they are only turned.
__global__ void together_after_barrier(u32* cells, int pitch) {
  __shared__ u32 step;
  if (threadIdx.x + threadIdx.y == 0) step = 1;
  __syncthreads();
  cells[threadIdx.x * pitch + threadIdx.y] += step;
}

struct Planes {
  u32* cells;
  int rows, columns;
};
__global__ void together_in_rows(Planes p) {
  for (int i = 0; i < p.columns; i++) p.cells[threadIdx.x * p.rows * p.columns + i] += 1;
}

// A warp spans the rows of a narrow block, and each lane adds to the cell of the next row.
__global__ void down(u32* cells) {
  u32* cell = cells + threadIdx.x * 64 + threadIdx.y;
  cell[1] += cell[0];
}

// Rows of blocks come to the same cell if the pitch is short.
__global__ void overlapping(u32* cells, u32 pitch) {
  u32& cell = cells[blockIdx.x * pitch + blockIdx.y];
  cell = cell * 3 + blockIdx.y;
}

// Rows of different planes come to the same cell.
__global__ void diagonal(u32* cells, u32 pitch) {
  u32& cell = cells[blockIdx.x * pitch + blockIdx.y + blockIdx.z];
  cell = cell * 3 + blockIdx.y;
}

static u32** table(u32* first, int pitch) {
  Vec<u32*> rows;
  for (int i = 0; i < 32; i++) rows.push_back(first + i * pitch);
  return upload(rows);
}

int main() {
  u32* out = fresh(32 * 16);
  Vec<u32> want;
  for (u32 t = 0; t < 31; t++) want.push_back(t + 2);
  next_row<<<1, 32>>>(table(zeros(64), 2), out);
  expect("next_row", out, want);
  last_row<<<1, 32>>>(table(zeros(64), 2), out);
  expect("last_row", out, Vec<u32>(32, 32));

  want.clear();
  for (u32 i = 0; i < 32 * 16; i++) want.push_back(i / 16);
  tickets<<<1, dim3(32, 16)>>>(table(zeros(16), 0), out);
  expect("tickets", out, want);
  pitched_tickets<<<1, dim3(32, 16)>>>(zeros(16), 0, out = fresh(32 * 16));
  expect("pitched_tickets", out, want);

  for (int pitch : {0, 16}) {
    together<<<1, dim3(32, 16)>>>(out = zeros(32 * 16), pitch);
    expect("together", out, Vec<u32>(pitch ? 32 * 16 : 16, 1));
    together_after_barrier<<<1, dim3(32, 16)>>>(out = zeros(32 * 16), pitch);
    expect("together_after_barrier", out, Vec<u32>(pitch ? 32 * 16 : 16, 1));
    together_by_table<<<1, dim3(32, 16)>>>(table(out = zeros(32 * 16), pitch));
    expect("together_by_table", out, Vec<u32>(pitch ? 32 * 16 : 16, 1));
    together_in_rows<<<1, 32>>>({out = zeros(32 * 64), pitch / 16, 64});
    expect("together_in_rows", out, Vec<u32>(pitch ? 32 * 64 : 64, 1));
  }

  const Vec<u32> cells = randoms(32 * 64);
  for (volatile u32 width : {1, 2, 8}) {
    want = cells;
    for (u32 x = 0; x < width; x++)
      for (u32 y = 0; y < 32 / width; y++) want[x * 64 + y + 1] += cells[x * 64 + y];
    down<<<1, dim3(width, 32 / width)>>>(out = upload(cells));
    expect("down", out, want);
  }

  for (u32 pitch : {64, 1}) {
    const dim3 grid(4096, 32, pitch > 1 ? 2 : 1);
    want.assign(grid.x * pitch + 64, 0);
    for (u32 z = 0; z < grid.z; z++)
      for (u32 y = 0; y < grid.y; y++)
        for (u32 x = 0; x < grid.x; x++) want[x * pitch + y + z] = want[x * pitch + y + z] * 3 + y;
    out = zeros(want.size());
    if (grid.z > 1) diagonal<<<grid, 1>>>(out, pitch);
    if (grid.z == 1) overlapping<<<grid, 1>>>(out, pitch);
    expect("diagonal", out, want);
  }
  return pass();
}
