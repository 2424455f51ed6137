// The parts of sorting a flock that the compiler turns into vector code.
#pragma once

#include "kernels/flock/grid.h"

namespace shoal {
namespace {

// Cell coordinates stop here, so that they fit an integer. Whatever lies beyond shares the last cell.
constexpr double kFarthestCell = 1e9;

inline int32_t cellAlong(double origin, double cellsPerUnit, float position) {
  double cell = (position - origin) * cellsPerUnit;
  cell = cell > -kFarthestCell ? cell : -kFarthestCell;
  cell = cell < kFarthestCell ? cell : kFarthestCell;
  // Truncating rounds down while the value is positive.
  return int32_t(cell + kFarthestCell) - int32_t(kFarthestCell);
}

void locate(const Flock& flock, uint32_t start, uint32_t end) {
  constexpr uint32_t kBatch = 256;
  const Grid grid = flock.grid;
  for (uint32_t first = start; first < end; first += kBatch) {
    const uint32_t count = least(kBatch, end - first);
    uint32_t cells[kBatch] = {};
    for (int axis = 2; axis >= 0; axis--) {
      if (!flock.columns.motion[axis]) continue;
      const float* positions = flock.columns.motion[axis] + first;
      const int32_t size = grid.size[axis];
      int32_t along[kBatch];
      int isOutside = 0;
      for (uint32_t index = 0; index < count; index++) {
        along[index] = cellAlong(grid.origin[axis], grid.cellsPerUnit[axis], positions[index]);
        isOutside |= uint32_t(along[index]) >= uint32_t(size);
      }
      for (uint32_t index = 0; isOutside && index < count; index++) {
        const int32_t rest = along[index] % size;
        along[index] = rest < 0 ? rest + size : rest;
      }
      for (uint32_t index = 0; index < count; index++) cells[index] = cells[index] * size + along[index];
    }
    __builtin_memcpy(flock.scratch.cells.data + first, cells, count * sizeof *cells);
  }
}

// A column at a time, so that the rows which a band draws on stay in the cache.
void gatherBoids(const Flock& flock, uint32_t start, uint32_t end) {
  const uint32_t* order = flock.scratch.order.data;
  const uint32_t lastRow = flock.count - 1;
  for (int column = 0; column < 6; column++) {
    const float* from = flock.columns.motion[column];
    float* to = flock.scratch.sorted[column].data;
    if (!from) continue;
    for (uint32_t boid = start; boid < end; boid++) to[boid] = from[least(order[boid], lastRow)];
  }
  const uint8_t* layers = flock.columns.layers;
  for (uint32_t boid = start; layers && boid < end; boid++) {
    const uint32_t species = flock.settings.speciesOfLayer[layers[least(order[boid], lastRow)]];
    flock.scratch.speciesBits.data[boid] = 1u << species % kMostSpecies;
  }
}

}  // namespace
}  // namespace shoal
