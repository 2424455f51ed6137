#pragma once

#include "kernels/span.h"

namespace shoal {

// As src/logic/flock.ts packs them.
struct FlockSettings {
  float radius;
  float dt;
  float separation;
  float alignment;
  float cohesion;
  float minSpeed;
  float maxSpeed;
  float min[3];
  float max[3];
};

// Cells are one radius wide in y and z, and this many to a radius in x. A line is the cells that share y and
// z, so the candidates for a run of boids in one line are contiguous in each of nine lines.
constexpr int32_t kCellsPerRadius = 4;
// Rows that one chunk locates and spreads.
constexpr uint32_t kRowsPerChunk = 16384;
// Bands are ranges of cells that are sorted independently.
constexpr uint32_t kMostBands = 256;
// A vector may be loaded from the last boid.
constexpr uint32_t kPadding = 16;

// The grid wraps round on every axis, so its size follows from the number of boids however far apart they
// are. Boids that only share a cell by wrapping fail the distance test.
struct Grid {
  double origin[3];
  double cellsPerUnit[3];
  int32_t size[3];
  uint32_t cells;
  // A cell's band is its number shifted right by this.
  uint32_t bandShift;
  uint32_t bands;

  Grid(const FlockSettings& settings, uint32_t count);
};

// Nothing here outlives a tick. Its layout follows from the count alone.
struct FlockScratch {
  // The row of each sorted boid.
  Span<uint32_t> order;
  Span<uint32_t> cellOfRow;
  // Rows grouped by band, each band in row order.
  Span<uint32_t> banded;
  // For each chunk, how many of its rows are in each band.
  Span<uint32_t> bandCounts;
  Span<uint32_t> sortedCell;
  // Position, then velocity, in sorted order.
  Span<float> sorted[6];
  // For each cell, its first sorted boid; then the count.
  Span<uint32_t> cellStart;

  FlockScratch(Carver& carver, uint32_t count);
};

struct Flock {
  FlockSettings settings;
  uint32_t count;
  Grid grid;
  FlockScratch scratch;
  // Position, then velocity, by row.
  float* columns[6];
};

uint32_t chunksOf(uint32_t count, uint32_t perChunk);

}  // namespace shoal
