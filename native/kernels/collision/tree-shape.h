// A bounding volume hierarchy with no pointers: node n has the children 16n to 16n + 15 of the level below.
// This is the part that the vector kernels see.
#pragma once

#include <stdint.h>
#include <string.h>

namespace shoal::collision {

constexpr uint32_t kFanOut = 16;
constexpr uint32_t kMostLevels = 7;
constexpr uint32_t kEveryLayer = ~0u;

struct Node {
  float low[3][kFanOut];
  float high[3][kFanOut];
  uint32_t layers[kFanOut];
  union {
    uint32_t entries[kFanOut];
    // Above the leaves.
    uint64_t earliest[kFanOut];
  };
};

using Corners = const float (*)[kFanOut];

struct TreeShape {
  Node* levels[kMostLevels];
  // How many children all the nodes of each level have together.
  uint32_t children[kMostLevels + 1];
  uint32_t root;
  // With two, no node keeps z.
  uint32_t axes;
  // Then leaves keep no `high`.
  bool hasOnlyPoints;
};

// Up to 16 boxes, each reaching what is within the same squared distance of it and may have one of the
// layers.
struct Reaches {
  static constexpr uint32_t kMost = 16;

  uint32_t count;
  float limit;
  uint32_t layers;
  float low[kMost][4], high[kMost][4];
};

// A walk for several reaches keeps a reach's number above the place of an entry or a node.
constexpr uint32_t kPlaceBits = 28;
constexpr uint32_t kMostEntries = 1 << kPlaceBits;

// The squared distances of as many children as there are lanes, from `slot`. Always inlined, so that no copy
// built for a wide instruction set is linked into baseline code.
template <typename Lanes, uint32_t kAxes, typename Corner>
__attribute__((always_inline)) inline Lanes squaredGaps(Corners low, Corners high, uint32_t slot,
                                                        const Corner& ownLow, const Corner& ownHigh) {
  Lanes sum{};
  for (uint32_t axis = 0; axis < kAxes; axis++) {
    Lanes above, below;
    memcpy(&above, low[axis] + slot, sizeof above);
    memcpy(&below, high[axis] + slot, sizeof below);
    above = above - ownHigh[axis];
    below = ownLow[axis] - below;
    const Lanes wider = above > below ? above : below;
    const Lanes gap = wider > Lanes{} ? wider : Lanes{};
    sum = axis == 0 ? gap * gap : sum + gap * gap;
  }
  return sum;
}

}  // namespace shoal::collision
