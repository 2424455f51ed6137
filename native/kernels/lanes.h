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

inline Ints laneNumbers() {
  constexpr int32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Ints numbers;
  memcpy(&numbers, kNumbers, sizeof numbers);
  return numbers;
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

// `ceiling` must not be NaN.
inline Floats atMost(Floats values, Floats ceiling) {
#if defined(__AVX512F__)
  return _mm512_min_ps(values, ceiling);
#elif defined(__AVX2__)
  return _mm256_min_ps(values, ceiling);
#elif defined(__SSE2__)
  return _mm_min_ps(values, ceiling);
#else
  return vminnmq_f32(values, ceiling);
#endif
}

#if defined(__AVX512F__)
using LaneMask = __mmask16;

inline LaneMask below(Floats values, Floats limit) {
  return _mm512_cmp_ps_mask(values, limit, _CMP_LT_OQ);
}

inline LaneMask below(Ints values, int32_t limit) {
  return _mm512_cmplt_epi32_mask((__m512i)values, _mm512_set1_epi32(limit));
}

inline LaneMask notBelow(Floats values, Floats limit) {
  return _mm512_cmp_ps_mask(values, limit, _CMP_GE_OQ);
}

inline LaneMask isNonZero(Ints values) {
  return _mm512_test_epi32_mask((__m512i)values, (__m512i)values);
}

// The same sum, as `addend` × 1 + `sum`. That runs on the multipliers, where a loop has more additions than
// adders.
inline void addWhereByMultiplier(LaneMask mask, Floats& sum, Floats addend, Floats one) {
  sum = _mm512_mask3_fmadd_ps(addend, one, sum, mask);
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

inline LaneMask below(Ints values, int32_t limit) {
  return values < limit;
}

inline LaneMask notBelow(Floats values, Floats limit) {
  return values >= limit;
}

inline LaneMask isNonZero(Ints values) {
  return values != 0;
}

inline void addWhereByMultiplier(LaneMask mask, Floats& sum, Floats addend, Floats) {
  sum += (Floats)(mask & (Ints)addend);
}

// A sum that starts at +0 is never −0, so adding +0 to it changes nothing.
inline void addWhere(LaneMask mask, Floats& sum, Floats addend) {
  sum += (Floats)(mask & (Ints)addend);
}

inline void countWhere(LaneMask mask, Ints& count) {
  count -= mask;
}
#endif

// A bit for each lane, lowest first.
inline uint32_t bitsOf(LaneMask mask) {
#if defined(__AVX512F__)
  return mask;
#elif defined(__AVX2__)
  return _mm256_movemask_ps((Floats)mask);
#elif defined(__SSE2__)
  return _mm_movemask_ps((Floats)mask);
#else
  return vaddvq_s32(mask & Ints{1, 2, 4, 8});
#endif
}

#if !defined(__AVX512F__)
// For each byte, the positions of its set bits, and how many there are.
struct BitPositions {
  uint32_t positions[256][8] = {};
  uint8_t counts[256] = {};

  constexpr BitPositions() {
    for (uint32_t byte = 0; byte < 256; byte++) {
      for (uint32_t bit = 0; bit < 8; bit++) {
        if (byte >> bit & 1) positions[byte][counts[byte]++] = bit;
      }
    }
  }
};

constexpr BitPositions kBitPositions;

#endif

// Writes `first` plus the number of each lane that is set, and returns how many those are. It overwrites a
// vector.
inline uint32_t listLanes(LaneMask mask, int32_t first, uint32_t* out) {
  const uint32_t bits = bitsOf(mask);
#if defined(__AVX512F__)
  _mm512_storeu_si512(out, _mm512_maskz_compress_epi32(bits, (__m512i)(laneNumbers() + first)));
  return __builtin_popcount(bits);
#else
  Ints lanes;
  memcpy(&lanes, kBitPositions.positions[bits], sizeof lanes);
  lanes += first;
  memcpy(out, &lanes, sizeof lanes);
  return kBitPositions.counts[bits];
#endif
}

// Combines all lanes, and gives the result in each.
template <typename Combine>
inline Floats acrossLanes(Floats values, Combine combine) {
#if defined(__AVX512F__)
  values = combine(values, _mm512_shuffle_f32x4(values, values, 0x4e));
  values = combine(values, _mm512_shuffle_f32x4(values, values, 0xb1));
  values = combine(values, _mm512_permute_ps(values, 0x4e));
  return combine(values, _mm512_permute_ps(values, 0xb1));
#elif defined(__AVX2__)
  values = combine(values, _mm256_permute2f128_ps(values, values, 1));
  values = combine(values, _mm256_permute_ps(values, 0x4e));
  return combine(values, _mm256_permute_ps(values, 0xb1));
#else
  values = combine(values, Floats{values[2], values[3], values[0], values[1]});
  return combine(values, Floats{values[1], values[0], values[3], values[2]});
#endif
}

inline LaneMask both(LaneMask first, LaneMask second) {
  return first & second;
}

// A 1 that the compiler cannot see through.
inline Floats opaqueOne() {
  static volatile const float kOne = 1;
  return splat(kOne);
}

}  // namespace
}  // namespace shoal
