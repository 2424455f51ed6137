// A bounding volume hierarchy with no pointers: node n has the children 16n to 16n + 15 of the level below.
#pragma once

#include "kernels/collision/key-sort.h"
#include "kernels/collision/quads.h"
#include "kernels/collision/vector.h"

namespace shoal::collision {

constexpr uint32_t kFanOut = 16;
constexpr uint32_t kMostLevels = 7;
constexpr uint32_t kMostEntries = 1 << 28;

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

class Tree {
 public:
  // With `hasOnlyPoints`, leaves keep no `high`. With two axes, no node keeps z.
  Tree(Span<Node> nodes, uint32_t count, uint32_t axes, bool hasOnlyPoints);

  static size_t nodesFor(uint32_t count);

  uint32_t axes() const { return axes_; }
  uint32_t root() const { return root_; }
  uint32_t leafCount() const { return children_[1]; }
  const Node& node(uint32_t level, uint32_t index) const { return levels_[level][index]; }

  // The high corners of a node's children.
  auto highOf(const Node& node, uint32_t level) const {
    return level == 0 && hasOnlyPoints_ ? node.low : node.high;
  }

  uint32_t childCount(uint32_t level, uint32_t index) const {
    return least(children_[level] - index * kFanOut, kFanOut);
  }

  // Fills the leaves from `start` to `end` with `describe(entry)`, a Summary. `items` are in curve order.
  template <typename Describe>
  void fillLeaves(Span<Item> items, uint32_t start, uint32_t end, Describe describe) const {
    for (uint32_t index = start; index < least(end, leafCount()); index++) {
      Node& leaf = levels_[0][index];
      const Span<Item> own = items.slice(index * kFanOut, childCount(0, index));
      Summary all = nothing();
      for (uint32_t slot = 0; slot < own.size; slot++) {
        const uint32_t entry = own.data[slot].entry;
        const Summary summary = describe(entry);
        leaf.entries[slot] = entry;
        place(leaf, slot, summary, !hasOnlyPoints_);
        include(all, summary);
      }
      report(0, index, all);
    }
  }

  // Once every leaf is filled.
  void fillBranches() const;

 private:
  static Summary nothing() { return {{Quad{} + __builtin_inff(), Quad{} - __builtin_inff()}, 0, UINT64_MAX}; }

  static void include(Summary& all, const Summary& one) {
    all = {{lower(all.box.low, one.box.low), upper(all.box.high, one.box.high)},
           all.layers | one.layers,
           least(all.earliest, one.earliest)};
  }

  void place(Node& node, uint32_t slot, const Summary& summary, bool keepsHigh) const {
    for (uint32_t axis = 0; axis < 3; axis++) {
      if (axis == 2 && axes_ == 2) break;
      node.low[axis][slot] = summary.box.low[axis];
      if (keepsHigh) node.high[axis][slot] = summary.box.high[axis];
    }
    node.layers[slot] = summary.layers;
  }

  // Tells a node's parent of it.
  void report(uint32_t level, uint32_t index, const Summary& summary) const;

  Node* levels_[kMostLevels];
  // How many children all the nodes of each level have together.
  uint32_t children_[kMostLevels + 1];
  uint32_t root_ = 0;
  uint32_t axes_;
  bool hasOnlyPoints_;
};

}  // namespace shoal::collision
