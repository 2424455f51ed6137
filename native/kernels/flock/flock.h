// A flock's tick, in four stages. The chunks of one stage may run in any order and on any threads.
#pragma once

#include "kernels/flock/grid.h"
#include "kernels/vector-kernels.h"

namespace shoal {

enum class FlockStage : uint32_t {
  // Finds each row's cell, and counts rows by band.
  kLocate,
  // Groups rows by band.
  kSpread,
  // Sorts each band by cell, stably, and copies its boids in that order.
  kSort,
  // Reads the sorted copies, and writes new positions and velocities to the rows.
  kSteer,
};

constexpr uint32_t kMostBoids = 1 << 24;

size_t flockScratchBytes(uint32_t count);
uint32_t flockChunks(FlockStage stage, uint32_t count, const Grid& grid);

// Returns false if a result is NaN.
bool runFlock(const VectorKernels& vectors, const Flock& flock, FlockStage stage, uint32_t chunk);

}  // namespace shoal
