#pragma once

#include "kernels/collision/queries.h"

namespace shoal::collision {

// The surfaces that one move can meet.
constexpr size_t kMostSurfaces = 16;

// src/logic/collision/slide.ts writes this.
struct Move {
  uint32_t mask[kMaskWords];
  Vector motion;
  // Used instead of the entry's own place, unless `hasStart` is 0.
  Vector start;
  double hasStart;
  Vector up;
  // The cosine of the steepest ground.
  double flatness;
  // The gap to keep.
  double skin;
  double node;
  double ignored;
};

struct Moved {
  Vector position;
  double ground[kHitColumns];
  double touched[kMostSurfaces][kHitColumns];
};

constexpr int kTakesNoPart = -1;
constexpr int kIsMesh = -2;

// Returns how many surfaces it touched, or one of the above. With `matrix`, which has a mask for each physics
// value, the entry's own replaces the move's.
int moveAndSlide(const Index& index, uint32_t entry, const Move& move, Span<uint32_t> matrix, Moved& moved);

}  // namespace shoal::collision
