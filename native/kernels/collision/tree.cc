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
    : axes_(axes == 2 ? 2 : 3), hasOnlyPoints_(hasOnlyPoints) {
  if (count > kMostEntries) refuse("a tree has too many entries");
  children_[0] = count;
  for (size_t used = 0;; root_++) {
    const uint32_t size = parentsOf(children_[root_]);
    levels_[root_] = nodes.slice(used, greatest(size, 1u)).data;
    children_[root_ + 1] = size;
    used += size;
    if (size <= 1) break;
  }
}

void Tree::report(uint32_t level, uint32_t index, const Summary& summary) const {
  if (level == root_) return;
  Node& parent = levels_[level + 1][index / kFanOut];
  place(parent, index % kFanOut, summary, true);
  parent.earliest[index % kFanOut] = summary.earliest;
}

void Tree::fillBranches() const {
  for (uint32_t level = 1; level < root_; level++) {
    for (uint32_t index = 0; index < children_[level + 1]; index++) {
      const Node& own = node(level, index);
      Summary all = nothing();
      for (uint32_t slot = 0; slot < childCount(level, index); slot++) {
        const Box box{{own.low[0][slot], own.low[1][slot], own.low[2][slot]},
                      {own.high[0][slot], own.high[1][slot], own.high[2][slot]}};
        include(all, {box, own.layers[slot], own.earliest[slot]});
      }
      report(level, index, all);
    }
  }
}

}  // namespace shoal::collision
