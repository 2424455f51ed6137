// Walks over a tree. They test boxes in floats and always err towards a visit, so that only the exact tests
// on entries decide a result.
#pragma once

#include "kernels/collision/tree.h"

namespace shoal::collision {

// Covers the rounding of a few operations on floats.
constexpr float kSlack = 1.00001f;

// Measures how far boxes are from a shape, given as the bounds of its core and its radius.
class Nearness {
 public:
  Nearness(const Bounds& core, double radius) : core_(core), box_(Box::of(core)), radius_(radius) {}

  // The greatest measure that something within `distance` can have.
  float limitFor(double distance) const { return (distance + radius_) * (distance + radius_) * kSlack; }

  template <uint32_t kAxes>
  Quad measure(Corners low, Corners high, uint32_t slot) const {
    return squaredGaps<Quad, kAxes>(low, high, slot, box_.low, box_.high);
  }

  // For coincident points this is their distance to the bit.
  double leastDistance(const Bounds& bounds) const {
    return greatest(length(upper(upper(bounds.low - core_.high, core_.low - bounds.high), {})) - radius_,
                    0.0);
  }

 private:
  Bounds core_;
  Box box_;
  double radius_;
};

// Measures at what multiple of a motion some bounds first meet boxes.
class Approach {
 public:
  Approach(const Bounds& bounds, Vector motion)
      : box_(Box::of(bounds)), inverse_{inverseOf(motion.x), inverseOf(motion.y), inverseOf(motion.z)} {}

  float limitFor(double multiple) const { return multiple * kSlack; }

  // A miss is NaN, which is within no limit.
  template <uint32_t kAxes>
  Quad measure(Corners low, Corners high, uint32_t slot) const {
    Quad enter{};
    Quad leave = Quad{} + __builtin_inff();
    for (uint32_t axis = 0; axis < kAxes; axis++) {
      const Quad first = (loadQuad<Quad>(low[axis] + slot) - box_.high[axis]) * inverse_[axis];
      const Quad second = (loadQuad<Quad>(high[axis] + slot) - box_.low[axis]) * inverse_[axis];
      enter = upper(enter, lower(first, second));
      leave = lower(leave, upper(first, second));
    }
    return (Quad)((IntQuad)enter | (enter > leave * kSlack));
  }

  double leastDistance(const Bounds&) const { return 0; }

 private:
  static float inverseOf(double speed) { return __builtin_fabs(speed) > 1e-36 ? 1 / speed : 1e36; }

  Box box_;
  float inverse_[3];
};

// Measures a node's children, and gives a bit for each that is within the limit and may have one of `layers`.
template <typename Metric>
__attribute__((always_inline)) inline uint32_t childrenWithin(const Tree& tree, uint32_t level,
                                                              uint32_t index, const Metric& metric,
                                                              float limit, uint32_t layers, float* measures) {
  const Node& node = tree.node(level, index);
  const Corners high = tree.highOf(node, level);
  uint32_t bits = 0;
  for (uint32_t slot = 0; slot < kFanOut; slot += 4) {
    const Quad measure = tree.axes == 2 ? metric.template measure<2>(node.low, high, slot)
                                        : metric.template measure<3>(node.low, high, slot);
    memcpy(measures + slot, &measure, sizeof measure);
    bits |= bitsOf(measure <= limit) << slot;
  }
  for (uint32_t slot = 0; layers != kEveryLayer && slot < kFanOut; slot += 4)
    bits &= ~(bitsOf((loadQuad<IntQuad>(node.layers + slot) & int32_t(layers)) == 0) << slot);
  return bits & ((1u << tree.childCount(level, index)) - 1);
}

// Calls `visit(entry)` for all that may touch the shape, in no useful order, until it returns true. Returns
// whether it did.
template <typename Visit>
bool walkTouching(const Tree& tree, const Nearness& nearness, uint32_t layers, Visit visit) {
  constexpr uint32_t kLevelBits = 3;
  const float limit = nearness.limitFor(0);
  float measures[kFanOut];
  uint32_t stack[kMostLevels * kFanOut];
  stack[0] = tree.root;
  for (uint32_t depth = 1; depth > 0;) {
    const uint32_t level = stack[--depth] % (1 << kLevelBits);
    const uint32_t index = stack[depth] >> kLevelBits;
    uint32_t bits = childrenWithin(tree, level, index, nearness, limit, layers, measures);
    if (level > 0) {
      for (; bits != 0; bits &= bits - 1)
        stack[depth++] = (index * kFanOut + __builtin_ctz(bits)) << kLevelBits | (level - 1);
    }
    for (; bits != 0; bits &= bits - 1) {
      if (visit(tree.node(0, index).entries[__builtin_ctz(bits)])) return true;
    }
  }
  return false;
}

// What an entry has to beat: a distance, and then a creation number.
struct Record {
  double distance;
  uint64_t number = UINT64_MAX;

  bool losesTo(double otherDistance, uint64_t otherNumber) const {
    return otherDistance < distance || (otherDistance == distance && otherNumber < number);
  }
};

// Calls `visit(entry)`, which may improve the record, for all that might beat it. The likeliest come first.
template <typename Metric, typename Visit>
void walkBest(const Tree& tree, const Metric& metric, uint32_t layers, const Record& record,
              const Visit& visit, uint32_t depth = 0, uint32_t index = 0) {
  const uint32_t level = tree.root - depth;
  const Node& node = tree.node(level, index);
  const auto limit = [&] { return metric.limitFor(greatest(record.distance, 0.0)); };
  float measures[kFanOut];
  for (uint32_t bits = childrenWithin(tree, level, index, metric, limit(), layers, measures); bits != 0;) {
    uint32_t slot = __builtin_ctz(bits);
    for (uint32_t rest = bits & (bits - 1); rest != 0; rest &= rest - 1) {
      const uint32_t other = __builtin_ctz(rest);
      const bool winsTie =
          level > 0 && measures[other] == measures[slot] && node.earliest[other] < node.earliest[slot];
      if (measures[other] < measures[slot] || winsTie) slot = other;
    }
    if (measures[slot] > limit()) return;
    bits &= ~(1u << slot);
    if (level == 0) {
      visit(node.entries[slot]);
      continue;
    }
    const auto corner = [&](Corners of) {
      return Vector{of[0][slot], of[1][slot], tree.axes == 2 ? 0 : of[2][slot]};
    };
    // In doubles, since from far enough away every box measures the same in floats.
    const double nearest = metric.leastDistance({corner(node.low), corner(node.high)});
    if (record.distance < 0 || record.losesTo(nearest, node.earliest[slot]))
      walkBest(tree, metric, layers, record, visit, depth + 1, index * kFanOut + slot);
  }
}

}  // namespace shoal::collision
