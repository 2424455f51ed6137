#pragma once

#include "kernels/collision/key-sort.h"
#include "kernels/collision/quads.h"
#include "kernels/collision/tree-shape.h"
#include "kernels/collision/vector.h"

namespace shoal::collision {

// Bounds in floats, rounded outwards.
struct Box {
  Quad low, high;

  static Box of(const Bounds& bounds);
};

// What a node knows of one child.
struct Summary {
  Box box;
  // A bit for each physics value, modulo 32, so that a walk passes over what its mask leaves out.
  uint32_t layers;
  // The least creation number, so that a walk passes over what could only lose a tie.
  uint64_t earliest;
};

class Tree : public TreeShape {
 public:
  Tree(Span<Node> nodes, uint32_t count, uint32_t axes, bool hasOnlyPoints);

  static size_t nodesFor(uint32_t count);

  uint32_t leafCount() const { return children[1]; }
  const Node& node(uint32_t level, uint32_t index) const { return levels[level][index]; }

  // The high corners of a node's children.
  Corners highOf(const Node& node, uint32_t level) const {
    return level == 0 && hasOnlyPoints ? node.low : node.high;
  }

  uint32_t childCount(uint32_t level, uint32_t index) const {
    return least(children[level] - index * kFanOut, kFanOut);
  }

  // Fills the leaves from `start` to `end` with `describe(entry)`, a Summary. `items` are in curve order.
  template <typename Describe>
  void fillLeaves(Span<Item> items, uint32_t start, uint32_t end, Describe describe) const {
    uint64_t earliest[kFanOut];
    for (uint32_t first = start; first < least(end, leafCount()); first += kFanOut) {
      const uint32_t count = least(least(end, leafCount()) - first, kFanOut);
      for (uint32_t leaf = 0; leaf < count; leaf++) earliest[leaf] = fillLeaf(items, first + leaf, describe);
      // Afterwards, since a vector load stalls on single stores that were just made.
      for (uint32_t leaf = 0; leaf < count; leaf++) report(0, first + leaf, earliest[leaf]);
    }
  }

  // Once every leaf is filled.
  void fillBranches() const;

 private:
  // Returns the least creation number.
  template <typename Describe>
  uint64_t fillLeaf(Span<Item> items, uint32_t index, Describe describe) const {
    Node& leaf = levels[0][index];
    const Span<Item> own = items.slice(index * kFanOut, childCount(0, index));
    const bool keepsHigh = !hasOnlyPoints;
    const bool keepsZ = axes == 3;
    uint64_t earliest = UINT64_MAX;
    for (uint32_t slot = 0; slot < kFanOut; slot++) {
      // Spare slots repeat the last entry, which leaves the summary as it is.
      const uint32_t entry = own.data[least<size_t>(slot, own.size - 1)].entry;
      const Summary summary = describe(entry);
      leaf.entries[slot] = entry;
      place(leaf, slot, summary, keepsHigh, keepsZ);
      earliest = least(earliest, summary.earliest);
    }
    return earliest;
  }

  static void place(Node& node, uint32_t slot, const Summary& summary, bool keepsHigh, bool keepsZ) {
    for (uint32_t axis = 0; axis < 3; axis++) {
      if (axis == 2 && !keepsZ) break;
      node.low[axis][slot] = summary.box.low[axis];
      if (keepsHigh) node.high[axis][slot] = summary.box.high[axis];
    }
    node.layers[slot] = summary.layers;
  }

  // Tells a full node's parent of it.
  void report(uint32_t level, uint32_t index, uint64_t earliest) const;
};

}  // namespace shoal::collision
