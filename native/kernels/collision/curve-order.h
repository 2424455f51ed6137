#pragma once

#include "kernels/collision/key-sort.h"

namespace shoal::collision {

// Where an entry is. The last number is not used.
struct Site {
  float center[3];
  uint32_t rest;
};

// Sorts items along a space-filling curve through their sites, in 2 or 3 axes, so that any run of them is
// compact. Cells that stay crowded get a finer curve of their own, so a far outlier spoils nothing.
void sortAlongCurve(Span<Item> items, Span<Item> spare, Span<Site> sites, uint32_t axes);

}  // namespace shoal::collision
