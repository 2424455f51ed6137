#pragma once

#include "kernels/span.h"

namespace shoal::collision {

constexpr uint32_t kKeyBits = 24;

struct Item {
  uint32_t key;
  uint32_t entry;
};

inline uint32_t bitsIn(uint64_t value) {
  return value == 0 ? 0 : 64 - __builtin_clzll(value);
}

// A creation number as an integer. Whatever is out of range gives 0.
inline uint64_t wholeNumber(double number) {
  return number >= 0 && number < 0x1p62 ? int64_t(number) : 0;
}

// A stable sort in linear time, by keys of up to `bits` bits. `spare` is as long as `items`.
void sortByKey(Span<Item> items, Span<Item> spare, uint32_t bits);

// A stable sort by `numberOf(entry)`, a 64-bit integer.
template <typename NumberOf>
void sortByNumber(Span<Item> items, Span<Item> spare, NumberOf numberOf) {
  uint64_t left = 1;
  for (uint32_t shift = 0; shift < 64 && left != 0; shift += kKeyBits) {
    left = 0;
    for (Item& item : items) {
      const uint64_t number = numberOf(item.entry) >> shift;
      item.key = number & ((1 << kKeyBits) - 1);
      left |= number;
    }
    sortByKey(items, spare, least(bitsIn(left), kKeyBits));
    left >>= kKeyBits;
  }
}

}  // namespace shoal::collision
