// Sets of rows as bits: filtering a byte column by a 256-bit mask, counting, and listing.
#pragma once

#include <stddef.h>

#include "kernels/lanes.h"

namespace shoal {
namespace {

// Byte i is 1 << i.
constexpr uint64_t kBitOfByte = 0x8040201008040201;

// A value's top five bits pick one of the mask's 32 bytes, and its low three a bit of that, both by byte
// shuffles.
#if defined(__AVX512F__)
inline uint64_t matchWord(const uint8_t* column, const uint8_t* mask) {
  const __m512i low = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i*)mask));
  const __m512i high = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i*)mask + 1));
  const __m512i values = _mm512_loadu_si512(column);
  const __m512i index = _mm512_and_si512(_mm512_srli_epi16(values, 3), _mm512_set1_epi8(15));
  const __m512i bytes =
      _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(low, index), _mm512_movepi8_mask(values), high, index);
  const __m512i bit =
      _mm512_shuffle_epi8(_mm512_set1_epi64(kBitOfByte), _mm512_and_si512(values, _mm512_set1_epi8(7)));
  return _mm512_test_epi8_mask(bytes, bit);
}
#elif defined(__AVX2__)
inline uint64_t matchWord(const uint8_t* column, const uint8_t* mask) {
  const __m256i low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)mask));
  const __m256i high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)mask + 1));
  uint64_t word = 0;
  for (int half = 0; half < 2; half++) {
    const __m256i values = _mm256_loadu_si256((const __m256i*)column + half);
    const __m256i index = _mm256_and_si256(_mm256_srli_epi16(values, 3), _mm256_set1_epi8(15));
    const __m256i bytes =
        _mm256_blendv_epi8(_mm256_shuffle_epi8(low, index), _mm256_shuffle_epi8(high, index), values);
    const __m256i bit =
        _mm256_shuffle_epi8(_mm256_set1_epi64x(kBitOfByte), _mm256_and_si256(values, _mm256_set1_epi8(7)));
    const uint32_t found = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_and_si256(bytes, bit), bit));
    word |= uint64_t{found} << (32 * half);
  }
  return word;
}
#elif defined(__aarch64__)
inline uint64_t matchWord(const uint8_t* column, const uint8_t* mask) {
  const uint8x16x2_t table = {{vld1q_u8(mask), vld1q_u8(mask + 16)}};
  const uint8x16_t bitOfByte = vreinterpretq_u8_u64(vdupq_n_u64(kBitOfByte));
  uint8x16_t found[4];
  for (int quarter = 0; quarter < 4; quarter++) {
    const uint8x16_t values = vld1q_u8(column + 16 * quarter);
    const uint8x16_t bit = vqtbl1q_u8(bitOfByte, vandq_u8(values, vdupq_n_u8(7)));
    found[quarter] = vandq_u8(vtstq_u8(vqtbl2q_u8(table, vshrq_n_u8(values, 3)), bit), bitOfByte);
  }
  const uint8x16_t sums = vpaddq_u8(vpaddq_u8(found[0], found[1]), vpaddq_u8(found[2], found[3]));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}
#else
// SSE2 has no byte shuffle.
inline uint64_t matchWord(const uint8_t* column, const uint8_t* mask) {
  uint64_t word = 0;
  for (int row = 63; row >= 0; row--) word = 2 * word + (mask[column[row] >> 3] >> (column[row] & 7) & 1);
  return word;
}
#endif

void matchRows(const uint8_t* column, size_t words, const uint8_t* __restrict mask,
               uint64_t* __restrict bits) {
  for (size_t word = 0; word < words; word++) bits[word] = matchWord(column + 64 * word, mask);
}

size_t countRows(const uint64_t* bits, size_t words) {
  size_t count = 0;
  for (size_t word = 0; word < words; word++) count += __builtin_popcountll(bits[word]);
  return count;
}

#if defined(__AVX512F__)
// Plane k has bit i set if i has bit k. Extracting the word's bits from each gives the positions, a bit at a
// time.
inline uint32_t* listWord(uint64_t word, uint32_t firstRow, uint32_t* out) {
  constexpr uint64_t kPlanes[] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                  0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  __m512i positions = _mm512_setzero_si512();
  for (int plane = 0; plane < 6; plane++) {
    positions = _mm512_mask_add_epi8(positions, _pext_u64(kPlanes[plane], word), positions,
                                     _mm512_set1_epi8(1 << plane));
  }
  const auto store = [&](int quarter, __m128i bytes) {
    _mm512_storeu_si512(out + 16 * quarter,
                        _mm512_add_epi32(_mm512_cvtepu8_epi32(bytes), _mm512_set1_epi32(firstRow)));
  };
  const int count = __builtin_popcountll(word);
  store(0, _mm512_castsi512_si128(positions));
  store(1, _mm512_extracti32x4_epi32(positions, 1));
  if (count > 32) {
    store(2, _mm512_extracti32x4_epi32(positions, 2));
    store(3, _mm512_extracti32x4_epi32(positions, 3));
  }
  return out + count;
}
#else
inline uint32_t* listWord(uint64_t word, uint32_t firstRow, uint32_t* __restrict out) {
  for (uint32_t row = firstRow; row < firstRow + 64; row += 8, word >>= 8) {
    for (int index = 0; index < 8; index++) out[index] = row + kBitPositions.positions[(uint8_t)word][index];
    out += kBitPositions.counts[(uint8_t)word];
  }
  return out;
}
#endif

size_t listRows(const uint64_t* bits, size_t words, uint32_t* rows) {
  uint32_t* out = rows;
  for (size_t word = 0; word < words; word++) {
    if (bits[word] != 0) out = listWord(bits[word], 64 * word, out);
  }
  return out - rows;
}

}  // namespace
}  // namespace shoal
