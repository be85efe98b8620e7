// Draining the queue in which a kernel has put off its additions to a histogram.
#include <initializer_list>

#include "core/abi.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace gpu2cpu {
namespace {

#if defined(__x86_64__)
// Additions to one bin wait for each other. So this takes the commonest bins out of the queue by vectors,
// closes up the other entries, and returns how many those are.
__attribute__((target("avx512f,popcnt"))) uint32_t count_common_bins(uint32_t* bins, int32_t* queue,
                                                                     uint32_t length, uint32_t step) {
  constexpr uint32_t kLanes = 16, kCandidates = 10;
  constexpr int kOften = 4;  // in a sample of two vectors, for a pass over the queue to pay
  for (uint32_t candidate = 0; candidate < kCandidates && length >= 4 * kLanes; candidate++) {
    const int32_t bin = queue[candidate];
    const __m512i wanted = _mm512_set1_epi32(bin);
    int seen = 0;
    for (uint32_t at : {2 * kLanes, 3 * kLanes})
      seen += __builtin_popcount(_mm512_cmpeq_epi32_mask(_mm512_loadu_si512(queue + at), wanted));
    if (seen < kOften) continue;
    _mm512_storeu_si512(queue + length, wanted);  // so that nothing beyond the end is kept
    uint32_t kept = 0;
    for (uint32_t at = 0; at < length; at += kLanes) {
      __m512i entries = _mm512_loadu_si512(queue + at);
      __mmask16 others = _mm512_cmpneq_epi32_mask(entries, wanted);
      _mm512_storeu_si512(queue + kept, _mm512_mask_compress_epi32(entries, others, entries));
      kept += __builtin_popcount(others);
    }
    bins[bin] += (length - kept) * step;
    length = kept;
  }
  return length;
}
#endif

}  // namespace
}  // namespace gpu2cpu

void __gpu2cpu_rt_count(gpu2cpu_context*, uint32_t* bins, int32_t* queue, uint32_t length, uint32_t step) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) length = gpu2cpu::count_common_bins(bins, queue, length, step);
#endif
#pragma clang loop unroll_count(8)
  for (uint32_t i = 0; i < length; i++) bins[queue[i]] += step;
}
