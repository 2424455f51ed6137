#include "kernels/collision/tree.h"

namespace shoal::collision {
namespace {

uint32_t parentsOf(uint32_t children) {
  return (children + kFanOut - 1) / kFanOut;
}

Quad quadOf(Vector vector) {
  constexpr Vector kLargest{__FLT_MAX__, __FLT_MAX__, __FLT_MAX__};
  const Vector held = lower(upper(vector, -kLargest), kLargest);
  return Quad{float(held.x), float(held.y), float(held.z), 0};
}

template <Quad kCombine(Quad, Quad)>
Quad combineSlots(const float* values) {
  return kCombine(kCombine(loadQuad<Quad>(values), loadQuad<Quad>(values + 4)),
                  kCombine(loadQuad<Quad>(values + 8), loadQuad<Quad>(values + 12)));
}

}  // namespace

Box Box::of(const Bounds& bounds) {
  // Two units in a float's last place, and never nothing: a ray along a side must still be inside.
  constexpr double kShare = 2.4e-7;
  constexpr Vector kLeast{1e-18, 1e-18, 1e-18};
  const Bounds grown = bounds.grown(upper(absolute(bounds.low), absolute(bounds.high)) * kShare + kLeast);
  return {quadOf(grown.low), quadOf(grown.high)};
}

size_t Tree::nodesFor(uint32_t count) {
  return count / (kFanOut - 1) + kMostLevels;
}

Tree::Tree(Span<Node> nodes, uint32_t count, uint32_t axes, bool hasOnlyPoints)
    : TreeShape{{}, {}, 0, axes == 2 ? 2u : 3u, hasOnlyPoints} {
  if (count > kMostEntries) refuse("a tree has too many entries");
  children[0] = count;
  for (size_t used = 0;; root++) {
    const uint32_t size = parentsOf(children[root]);
    levels[root] = nodes.slice(used, greatest(size, 1u)).data;
    children[root + 1] = size;
    used += size;
    if (size <= 1) break;
  }
}

void Tree::report(uint32_t level, uint32_t index, uint64_t earliest) const {
  if (level == root) return;
  const Node& own = node(level, index);
  Summary summary{{}, 0, earliest};
  for (uint32_t axis = 0; axis < axes; axis++) {
    summary.box.low[axis] = leastOf(combineSlots<lower>(own.low[axis]));
    summary.box.high[axis] = greatestOf(combineSlots<upper>(highOf(own, level)[axis]));
  }
  for (const uint32_t layers : own.layers) summary.layers |= layers;
  Node& parent = levels[level + 1][index / kFanOut];
  const uint32_t end = index + 1 == children[level + 1] ? kFanOut : index % kFanOut + 1;
  for (uint32_t slot = index % kFanOut; slot < end; slot++) {
    place(parent, slot, summary, true, true);
    parent.earliest[slot] = earliest;
  }
}

void Tree::fillBranches() const {
  for (uint32_t level = 1; level < root; level++) {
    for (uint32_t index = 0; index < children[level + 1]; index++) {
      uint64_t earliest = UINT64_MAX;
      for (const uint64_t each : node(level, index).earliest) earliest = least(earliest, each);
      report(level, index, earliest);
    }
  }
}

}  // namespace shoal::collision
