#include "kernels/collision/key-sort.h"

#include "kernels/collision/quads.h"

namespace shoal::collision {
namespace {

constexpr uint32_t kFewBits = 6;
constexpr uint32_t kFew = 1 << kFewBits;
constexpr uint32_t kMostDigitBits = 12;

// An item's place is the number of smaller ones. Counting them takes no branch that could be mispredicted.
void sortFew(Span<Item> items) {
  constexpr uint32_t kAtOnce = 8;
  const uint32_t count = items.size;
  int32_t keys[kFew] = {};
  int32_t places[kFew];
  Item copies[kFew];
  for (uint32_t index = 0; index < count; index++) {
    copies[index] = items.data[index];
    keys[index] = copies[index].key << kFewBits | index;
  }
  for (uint32_t first = 0; first < count; first += kAtOnce) {
    const IntQuad own[] = {loadQuad<IntQuad>(keys + first), loadQuad<IntQuad>(keys + first + 4)};
    IntQuad smaller[2] = {};
    for (uint32_t other = 0; other < count; other++) {
      smaller[0] -= own[0] > keys[other];
      smaller[1] -= own[1] > keys[other];
    }
    memcpy(places + first, smaller, sizeof smaller);
  }
  for (uint32_t index = 0; index < count; index++) items.data[places[index]] = copies[index];
}

void sortByDigit(Span<Item> from, Span<Item> to, uint32_t shift, uint32_t bits) {
  const uint32_t mask = (1 << bits) - 1;
  uint32_t places[1 << kMostDigitBits];
  memset(places, 0, sizeof(uint32_t) << bits);
  for (const Item item : from) places[item.key >> shift & mask]++;
  for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
    const uint32_t count = places[digit];
    places[digit] = sum;
    sum += count;
  }
  for (const Item item : from) to[places[item.key >> shift & mask]++] = item;
}

}  // namespace

void sortByKey(Span<Item> items, Span<Item> spare, uint32_t bits) {
  if (items.size <= kFew) return sortFew(items);
  // Few items get narrow digits, or clearing the counts would take longer than sorting.
  const uint32_t widest = least(bitsIn(items.size) + 1, kMostDigitBits);
  const uint32_t passes = (bits + widest - 1) / widest;
  Span<Item> sides[] = {items, spare.slice(0, items.size)};
  for (uint32_t pass = 0; pass < passes; pass++) {
    const uint32_t width = (bits + passes - 1) / passes;
    sortByDigit(sides[pass % 2], sides[1 - pass % 2], pass * width, width);
  }
  if (passes % 2 == 1) memcpy(items.data, spare.data, items.size * sizeof(Item));
}

}  // namespace shoal::collision
