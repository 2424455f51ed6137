// Vectors as wide as the instruction set that this file is compiled for. Every operation rounds each lane
// exactly as its scalar form would, which is what makes results independent of the width.
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace shoal {
namespace {

#if defined(__AVX512F__)
constexpr const char* kInstructionSet = "avx512";
constexpr uint32_t kLanes = 16;
#elif defined(__AVX2__)
constexpr const char* kInstructionSet = "avx2";
constexpr uint32_t kLanes = 8;
#elif defined(__SSE2__)
constexpr const char* kInstructionSet = "sse2";
constexpr uint32_t kLanes = 4;
#elif defined(__aarch64__)
constexpr const char* kInstructionSet = "neon";
constexpr uint32_t kLanes = 4;
#else
#error "Shoal's kernels need x86-64 or ARM64"
#endif

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));

inline Floats load(const float* values) {
  Floats loaded;
  memcpy(&loaded, values, sizeof loaded);
  return loaded;
}

// Subtracting zero keeps the sign of a zero, so the compiler makes this a plain broadcast.
inline Floats splat(float value) {
  return value - Floats{};
}

inline Floats choose(Ints condition, Floats whenTrue, Floats whenFalse) {
  return (Floats)((condition & (Ints)whenTrue) | (~condition & (Ints)whenFalse));
}

inline Floats squareRoot(Floats values) {
  Floats roots;
  for (uint32_t lane = 0; lane < kLanes; lane++) roots[lane] = __builtin_sqrtf(values[lane]);
  return roots;
}

// `floor` must not be NaN.
inline Floats atLeast(Floats values, Floats floor) {
#if defined(__AVX512F__)
  return _mm512_max_ps(values, floor);
#elif defined(__AVX2__)
  return _mm256_max_ps(values, floor);
#elif defined(__SSE2__)
  return _mm_max_ps(values, floor);
#else
  return vmaxnmq_f32(values, floor);
#endif
}

#if defined(__AVX512F__)
using LaneMask = __mmask16;

inline LaneMask below(Floats values, Floats limit) {
  return _mm512_cmp_ps_mask(values, limit, _CMP_LT_OQ);
}

inline void addWhere(LaneMask mask, Floats& sum, Floats addend) {
  sum = _mm512_mask_add_ps(sum, mask, sum, addend);
}

inline void countWhere(LaneMask mask, Ints& count) {
  count = (Ints)_mm512_mask_sub_epi32((__m512i)count, mask, (__m512i)count, _mm512_set1_epi32(-1));
}
#else
using LaneMask = Ints;

inline LaneMask below(Floats values, Floats limit) {
  return values < limit;
}

// A sum that starts at +0 is never −0, so adding +0 to it changes nothing.
inline void addWhere(LaneMask mask, Floats& sum, Floats addend) {
  sum += (Floats)(mask & (Ints)addend);
}

inline void countWhere(LaneMask mask, Ints& count) {
  count -= mask;
}
#endif

}  // namespace
}  // namespace shoal
