// Finds the pairs of nodes that touched during a tick.
#pragma once

#include "kernels/collision/search.h"

namespace shoal::collision {

// src/logic/collision/contacts.ts reads this as doubles. The first node is the one created first.
struct Pair {
  double nodes[2];
  double numbers[2];
  Vector point;
};

// Adds the pairs of the entries from `start` to `end` in sorted order. Chunks may run at once, and share
// `count`. Once that is past the room in `pairs` they give up. `matrix` has a mask for each physics value.
void findPairs(const Index& index, Span<uint32_t> matrix, uint32_t start, uint32_t end, uint32_t& count,
               Span<Pair> pairs);

// Lists the pairs in creation order, as the entries of the first half of `order`.
void sortPairs(Span<Pair> pairs, Span<Item> order);

}  // namespace shoal::collision
