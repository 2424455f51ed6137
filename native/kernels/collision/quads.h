// Four lanes, which every supported processor has.
#pragma once

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace shoal::collision {

using Quad = float __attribute__((vector_size(16)));
using IntQuad = int32_t __attribute__((vector_size(16)));

template <typename Lanes, typename Element>
Lanes loadQuad(const Element* values) {
  Lanes loaded;
  memcpy(&loaded, values, sizeof loaded);
  return loaded;
}

inline Quad lower(Quad a, Quad b) {
  return a < b ? a : b;
}

inline Quad upper(Quad a, Quad b) {
  return a > b ? a : b;
}

inline float leastOf(Quad a) {
  return lower(lower(a, Quad{a[2], a[3]}), lower(Quad{a[1]}, Quad{a[3]}))[0];
}

inline float greatestOf(Quad a) {
  return -leastOf(-a);
}

// A bit for each lane of a comparison.
inline uint32_t bitsOf(IntQuad condition) {
#if defined(__SSE2__)
  return _mm_movemask_ps((Quad)condition);
#else
  const IntQuad bits = condition & IntQuad{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

}  // namespace shoal::collision
