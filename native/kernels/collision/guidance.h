// Steers boids towards or away from targets, and round obstacles.
#pragma once

#include "kernels/collision/search.h"

namespace shoal::collision {

enum class Urge : uint32_t { kSeek, kFlee, kAvoid };

// src/logic/flocking/guidance.ts writes this.
struct Guide {
  uint32_t mask[kMaskWords];
  double weight;
  // A target's radius, or the clearance from obstacles.
  double reach;
  // In seconds.
  double lookAhead;
};

// Columns by row. In two axes, those for z are empty.
struct Boids {
  // A bit for each row that heeds this guide.
  Span<uint64_t> heeding;
  // The entry of row 0, if the boids are in the index themselves.
  uint32_t firstEntry;
  Span<float> position[3], velocity[3], push[3];
  Span<uint8_t> fleeing;
};

constexpr uint32_t kNoEntry = UINT32_MAX;

// Zeroes `push` and `fleeing` in the rows from `start` to `end`.
void clearGuidance(const Boids& boids, uint32_t start, uint32_t end);

// Adds to them. `start` is a multiple of 16.
void guide(const Index& index, Urge urge, const Guide& guide, const Boids& boids, uint32_t start,
           uint32_t end);

}  // namespace shoal::collision
