#pragma once

#include "kernels/flock/settings.h"
#include "kernels/span.h"

namespace shoal {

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
  // Rows that take no part are in one more cell, which has this number.
  uint32_t cells;
  // A cell's band is its number shifted right by this.
  uint32_t bandShift;
  uint32_t bands;

  Grid(const FlockSettings& settings, uint32_t count);
};

struct Located {
  uint32_t row;
  uint32_t cell;
};

// Nothing here outlives a tick. Its layout follows from the count alone.
struct FlockScratch {
  // The row of each sorted boid.
  Span<uint32_t> order;
  // By row until the rows are banded, and then by sorted boid.
  Span<uint32_t> cells;
  // Rows grouped by band, each band in row order.
  Span<Located> banded;
  // For each chunk, how many of its rows are in each band.
  Span<uint32_t> bandCounts;
  // Position, then velocity, in sorted order.
  Span<float> sorted[6];
  // With species, the bit of each sorted boid's.
  Span<uint32_t> speciesBits;
  // For each cell, its first sorted boid.
  Span<uint32_t> cellStart;

  FlockScratch(Carver& carver, uint32_t count);
};

// By row. Those that a flock has no use for are null.
struct FlockColumns {
  // Position, then velocity. In 2D there is no z.
  float* motion[6];
  // A bit for each row that takes part.
  const uint64_t* members;
  // The value that gives its species.
  const uint8_t* layers;
  // An acceleration from targets and obstacles, and whether that is a flight.
  const float* push[3];
  const uint8_t* fleeing;
};

struct Flock {
  const FlockSettings& settings;
  uint32_t count;
  Grid grid;
  FlockScratch scratch;
  FlockColumns columns;
};

uint32_t chunksOf(uint32_t count, uint32_t perChunk);

}  // namespace shoal
