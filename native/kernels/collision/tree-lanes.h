// Compiled for each instruction set.
#pragma once

#include "kernels/collision/tree-shape.h"
#include "kernels/lanes.h"

namespace shoal {
namespace {

// A level at a time and for all reaches together, so that no branch depends on a box and cache misses
// overlap.
template <uint32_t kAxes>
size_t listReachedIn(const collision::TreeShape& tree, const collision::Reaches& reaches, uint32_t* lists,
                     size_t room) {
  using namespace collision;
  const Floats limit = splat(reaches.limit);
  const int32_t wanted = reaches.layers;
  uint32_t* parents = lists + (tree.root % 2 == 0 ? room : 0);
  uint32_t* children = lists + (tree.root % 2 == 0 ? 0 : room);
  size_t count = reaches.count;
  for (uint32_t reach = 0; reach < count; reach++) parents[reach] = reach << kPlaceBits;
  for (uint32_t level = tree.root + 1; level-- > 0;) {
    const Node* nodes = tree.levels[level];
    const int32_t all = tree.children[level];
    const bool isPoints = level == 0 && tree.hasOnlyPoints;
    size_t found = 0;
    for (size_t parent = 0; parent < count; parent++) {
      if (found + kFanOut > room) return SIZE_MAX;
      const uint32_t reach = parents[parent] >> kPlaceBits;
      const uint32_t index = parents[parent] % kMostEntries;
      const Node& node = nodes[index];
      if (level == 0) __builtin_prefetch(node.entries);
      for (uint32_t slot = 0; slot < kFanOut; slot += kLanes) {
        const uint32_t first = index * kFanOut + slot;
        const Floats gaps = squaredGaps<Floats, kAxes>(node.low, isPoints ? node.low : node.high, slot,
                                                       reaches.low[reach], reaches.high[reach]);
        LaneMask reached = both(notBelow(limit, gaps), below(laneNumbers(), all - int32_t(first)));
        if (uint32_t(wanted) != kEveryLayer) {
          Ints layers;
          memcpy(&layers, node.layers + slot, sizeof layers);
          reached = both(reached, isNonZero(layers & wanted));
        }
        found += listLanes(reached, reach << kPlaceBits | first, children + found);
      }
    }
    uint32_t* const used = parents;
    parents = children;
    children = used;
    count = found;
  }
  return count;
}

size_t listReached(const collision::TreeShape& tree, const collision::Reaches& reaches, uint32_t* lists,
                   size_t room) {
  return tree.axes == 2 ? listReachedIn<2>(tree, reaches, lists, room)
                        : listReachedIn<3>(tree, reaches, lists, room);
}

}  // namespace
}  // namespace shoal
