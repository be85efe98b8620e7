// A batch of 512-point complex FFTs. Each block runs Stockham's radix-2 stages on one signal in shared memory.
#include <complex>

#include "bench.h"
#define POINTS 512
#define BLOCK (POINTS / 2)
#define PI 3.14159265358979f

#if defined(BENCH_CUDA)
__global__ void fft(const float2* __restrict__ in, float2* __restrict__ out) {
  __shared__ float2 data[POINTS];
  int tid = threadIdx.x, base = blockIdx.x * POINTS;
  data[tid] = in[base + tid];
  data[tid + BLOCK] = in[base + tid + BLOCK];
  __syncthreads();
  for (int span = 1; span < POINTS; span <<= 1) {
    int k = tid & (span - 1);
    float s, c;
    sincosf(-PI * k / span, &s, &c);
    float2 a = data[tid], b = data[tid + BLOCK];
    float2 t = make_float2(c * b.x - s * b.y, c * b.y + s * b.x);
    __syncthreads();
    data[2 * tid - k] = make_float2(a.x + t.x, a.y + t.y);
    data[2 * tid - k + span] = make_float2(a.x - t.x, a.y - t.y);
    __syncthreads();
  }
  out[base + tid] = data[tid];
  out[base + tid + BLOCK] = data[tid + BLOCK];
}

void run(int batch, const float* in, float* out) {
  fft<<<batch, BLOCK>>>(reinterpret_cast<const float2*>(in), reinterpret_cast<float2*>(out));
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL fft(global const float2* restrict in, global float2* restrict out) {
  local float2 data[POINTS];
  int tid = get_local_id(0), base = get_group_id(0) * POINTS;
  data[tid] = in[base + tid];
  data[tid + BLOCK] = in[base + tid + BLOCK];
  syncthreads();
  for (int span = 1; span < POINTS; span <<= 1) {
    int k = tid & (span - 1);
    float c, s = sincos(-PI * k / span, &c);
    float2 a = data[tid], b = data[tid + BLOCK];
    float2 t = (float2)(c * b.x - s * b.y, c * b.y + s * b.x);
    syncthreads();
    data[2 * tid - k] = a + t;
    data[2 * tid - k + span] = a - t;
    syncthreads();
  }
  out[base + tid] = data[tid];
  out[base + tid + BLOCK] = data[tid + BLOCK];
});

void run(int batch, cl_mem in, cl_mem out) {
  static Kernel fft(source, "fft", BLOCK);
  fft(batch, in, out);
}

#else
constexpr int GROUP = 8;  // signals that are transformed together, one in each lane

void run(int batch, const float* in, float* out) {
  float cosines[BLOCK], sines[BLOCK];
  for (int k = 0; k < BLOCK; k++) cosines[k] = cosf(-PI * k / BLOCK), sines[k] = sinf(-PI * k / BLOCK);
#pragma omp parallel for
  for (int first = 0; first < batch; first += GROUP) {
    float buffers[2][POINTS][2][GROUP];
    auto *from = buffers[0], *to = buffers[1];
    for (int i = 0; i < 2 * POINTS; i++)
      for (int g = 0; g < GROUP; g++) from[i / 2][i % 2][g] = in[(first + g) * 2 * POINTS + i];
    for (int span = 1, step = BLOCK; span < POINTS; span *= 2, step /= 2, std::swap(from, to))
      for (int i = 0; i < BLOCK; i++) {
        const int k = i & (span - 1);
        const float c = cosines[k * step], s = sines[k * step];
        auto &a = from[i], &b = from[i + BLOCK], &sum = to[2 * i - k], &difference = to[2 * i - k + span];
#pragma omp simd
        for (int g = 0; g < GROUP; g++) {
          float ax = a[0][g], ay = a[1][g], tx = c * b[0][g] - s * b[1][g], ty = c * b[1][g] + s * b[0][g];
          sum[0][g] = ax + tx, sum[1][g] = ay + ty;
          difference[0][g] = ax - tx, difference[1][g] = ay - ty;
        }
      }
    for (int i = 0; i < 2 * POINTS; i++)
      for (int g = 0; g < GROUP; g++) out[(first + g) * 2 * POINTS + i] = from[i / 2][i % 2][g];
  }
}
#endif

// Writes the transform of the n complex numbers that lie `stride` apart in `in`.
void reference(int n, int stride, const float* in, std::complex<double>* out) {
  if (n == 1) {
    *out = {in[0], in[1]};
    return;
  }
  reference(n / 2, 2 * stride, in, out);
  reference(n / 2, 2 * stride, in + 2 * stride, out + n / 2);
  for (int k = 0; k < n / 2; k++) {
    std::complex<double> even = out[k], odd = std::polar(1.0, -2 * M_PI * k / n) * out[k + n / 2];
    out[k] = even + odd;
    out[k + n / 2] = even - odd;
  }
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int batch = bench.size(2000, 16), floats = batch * POINTS * 2;  // batch is a multiple of 8.
  auto in = random_floats(floats, -1, 1);
  Buffer<float> d_in(in), d_out(floats);
  bench.measure([&] { run(batch, d_in, d_out); });

  std::vector<float> out;
  for (int first = 0; first < floats; first += POINTS * 2) {
    std::complex<double> spectrum[POINTS];
    reference(POINTS, 1, &in[first], spectrum);
    for (auto z : spectrum) out.insert(out.end(), {float(z.real()), float(z.imag())});
  }
  bench.check(d_out, out, 1e-4);
  bench.work(8.0 * floats, 5.0 * batch * POINTS * std::log2(POINTS));
  return bench.report();
}
