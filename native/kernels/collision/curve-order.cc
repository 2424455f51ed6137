#include "kernels/collision/curve-order.h"

#include "kernels/collision/quads.h"

namespace shoal::collision {
namespace {

// The order within a leaf does not matter.
constexpr size_t kCrowded = 16;
// Each level is at least 4 times as fine, and floats span 2^277.
constexpr uint32_t kMostLevels = 140;
// Cells for each item, as a power of two.
constexpr uint32_t kSpareBits = 3;

// Spreads a coordinate's bits out, for interleaving into Morton order.
template <uint32_t kAxes>
struct Spread {
  uint32_t of[1 << kKeyBits / kAxes] = {};

  constexpr Spread() {
    for (uint32_t cell = 1; cell < 1 << kKeyBits / kAxes; cell++)
      of[cell] = of[cell >> 1] << kAxes | (cell & 1);
  }
};

// Halved, so that no difference overflows.
Quad halfOf(const uint8_t* site) {
  return (Quad)(loadQuad<IntQuad>(site) & IntQuad{-1, -1, -1, 0}) * 0.5f;
}

template <uint32_t kAxes>
void sortLevel(Span<Item> items, Span<Item> spare, Sites sites, uint32_t level) {
  static constexpr Spread<kAxes> kSpread;
  if (items.size <= kCrowded || level == kMostLevels) return;
  Quad low = halfOf(sites[items[0].entry]);
  Quad high = low;
  for (const Item item : items) {
    low = lower(low, halfOf(sites[item.entry]));
    high = upper(high, halfOf(sites[item.entry]));
  }
  const Quad size = high - low;
  const uint32_t bits = least(bitsIn(items.size) + kSpareBits, kKeyBits) / kAxes;
  const float last = (1 << bits) - 1;
  const float scale = (last + 1) / greatest(greatest(size[0], size[1]), size[2]);
  // They coincide.
  if (!(scale < __builtin_inff())) return;

  for (Item& item : items) {
    const Quad scaled = (halfOf(sites[item.entry]) - low) * scale;
    const IntQuad cell = __builtin_convertvector(lower(upper(scaled, Quad{}), Quad{} + last), IntQuad);
    item.key = 0;
    for (uint32_t axis = 0; axis < kAxes; axis++) item.key |= kSpread.of[cell[axis]] << axis;
  }
  sortByKey(items, spare, bits * kAxes);

  for (size_t start = 0; start + kCrowded < items.size;) {
    const uint32_t key = items.data[start].key;
    size_t end = start + 1;
    if (items.data[start + kCrowded].key == key) {
      while (end < items.size && items.data[end].key == key) end++;
      if (end - start < items.size)
        sortLevel<kAxes>(items.slice(start, end - start), spare, sites, level + 1);
    }
    start = end;
  }
}

}  // namespace

void sortAlongCurve(Span<Item> items, Span<Item> spare, Sites sites, uint32_t axes) {
  if (axes == 2) return sortLevel<2>(items, spare, sites, 0);
  sortLevel<3>(items, spare, sites, 0);
}

}  // namespace shoal::collision
