// A flock's tick, in stages. The chunks of one stage may run in any order and on any threads.
//
// Stage 0 finds each row's cell, and counts rows by band. Stage 1 groups the rows by band. Each later stage
// is a wave through the flock: it sorts some more bands by cell, stably, and copies their boids in that
// order; and it steers the boids whose surroundings earlier waves sorted, while those are still in the cache.
#pragma once

#include "kernels/flock/grid.h"
#include "kernels/vector-kernels.h"

namespace shoal {

constexpr uint32_t kMostBoids = 1 << 24;

size_t flockScratchBytes(uint32_t count);
// It never falls as the count rises.
uint32_t flockStages(uint32_t count);
// The stages before must be done. It needs none of the flock's columns.
uint32_t flockChunks(const Flock& flock, uint32_t stage);

// Returns false if a result is NaN.
bool runFlock(const VectorKernels& vectors, const Flock& flock, uint32_t stage, uint32_t chunk);

}  // namespace shoal
