#include "kernels/flock/flock.h"

#include <string.h>

namespace shoal {
namespace {

// A cap's sampling depends on where chunks end, so changing this changes results.
constexpr uint32_t kBoidsPerSteerChunk = 2048;

struct Range {
  uint32_t start;
  uint32_t end;
};

Range rangeOf(uint32_t chunk, uint32_t perChunk, uint32_t count) {
  return {chunk * perChunk, least(count, (chunk + 1) * perChunk)};
}

void locate(const VectorKernels& vectors, const Flock& flock, uint32_t chunk) {
  const Range rows = rangeOf(chunk, kRowsPerChunk, flock.count);
  uint32_t* cells = flock.scratch.cells.data;
  vectors.locate(flock, rows.start, rows.end);
  if (const uint64_t* members = flock.columns.members) {
    for (uint32_t row = rows.start; row < rows.end; row++) {
      if ((members[row / 64] >> row % 64 & 1) == 0) cells[row] = flock.grid.cells;
    }
  }

  // Most rows are in the band of the one before, so one set of counters would wait on itself.
  constexpr uint32_t kSets = 4;
  uint32_t sets[kSets][kMostBands] = {};
  const uint32_t shift = flock.grid.bandShift;
  for (uint32_t row = rows.start; row < rows.end; row++)
    sets[row % kSets][(cells[row] >> shift) % kMostBands]++;
  const Span<uint32_t> counts = flock.scratch.bandCounts.slice(chunk * kMostBands, flock.grid.bands);
  for (uint32_t band = 0; band < counts.size; band++)
    counts[band] = sets[0][band] + sets[1][band] + sets[2][band] + sets[3][band];
}

// For each band, where the rows of `chunk` start among the banded rows. For one past the last chunk, that is
// where the band ends.
void findBandOffsets(const Flock& flock, uint32_t chunk, Span<uint32_t> offsets) {
  uint32_t totals[kMostBands] = {};
  for (uint32_t& offset : offsets) offset = 0;
  for (uint32_t other = 0; other < chunksOf(flock.count, kRowsPerChunk); other++) {
    const uint32_t* counts = flock.scratch.bandCounts.slice(other * kMostBands, offsets.size).data;
    for (uint32_t band = 0; band < offsets.size; band++) totals[band] += counts[band];
    if (other + 1 == chunk) memcpy(offsets.data, totals, offsets.size * sizeof(uint32_t));
  }
  for (uint32_t band = 0, start = 0; band < offsets.size; start += totals[band++]) offsets[band] += start;
}

void spread(const Flock& flock, uint32_t chunk) {
  uint32_t next[kMostBands] = {};
  findBandOffsets(flock, chunk, {next, flock.grid.bands});
  const Range rows = rangeOf(chunk, kRowsPerChunk, flock.count);
  const Span<Located> banded = flock.scratch.banded;
  const uint32_t* cells = flock.scratch.cells.data;
  const uint32_t shift = flock.grid.bandShift;
  for (uint32_t row = rows.start; row < rows.end; row++) {
    const uint32_t cell = cells[row];
    banded[next[(cell >> shift) % kMostBands]++] = {row, cell};
  }
}

void sortBand(const VectorKernels& vectors, const Flock& flock, uint32_t band) {
  const FlockScratch& scratch = flock.scratch;
  uint32_t bandEnds[kMostBands];
  findBandOffsets(flock, chunksOf(flock.count, kRowsPerChunk), {bandEnds, band + 1});
  const uint32_t first = band == 0 ? 0 : bandEnds[band - 1];
  const Span<Located> rows = scratch.banded.slice(first, bandEnds[band] - first);
  const Range cells = rangeOf(band, 1 << flock.grid.bandShift, flock.grid.cells + 1);
  const Span<uint32_t> starts = scratch.cellStart.slice(cells.start, cells.end - cells.start);

  // Each counter becomes its cell's end, and counts down to its start as the rows are placed from the last.
  for (uint32_t& start : starts) start = 0;
  for (const Located& located : rows) starts[located.cell - cells.start]++;
  uint32_t end = first;
  for (uint32_t& start : starts) start = end += start;
  const Span<uint32_t> order = scratch.order;
  uint32_t* sortedCells = scratch.cells.data;
  for (size_t index = rows.size; index-- > 0;) {
    const Located located = rows.data[index];
    const uint32_t boid = --starts[located.cell - cells.start];
    order[boid] = located.row;
    sortedCells[boid] = located.cell;
  }
  vectors.gatherBoids(flock, first, first + rows.size);
}

}  // namespace

size_t flockScratchBytes(uint32_t count) {
  Carver carver;
  const FlockScratch measured(carver, count);
  return carver.used();
}

uint32_t flockChunks(FlockStage stage, uint32_t count, const Grid& grid) {
  if (count == 0) return 0;
  if (stage == FlockStage::kSort) return grid.bands;
  return chunksOf(count, stage == FlockStage::kSteer ? kBoidsPerSteerChunk : kRowsPerChunk);
}

bool runFlock(const VectorKernels& vectors, const Flock& flock, FlockStage stage, uint32_t chunk) {
  if (chunk >= flockChunks(stage, flock.count, flock.grid)) refuse("the flock has no such chunk");
  switch (stage) {
    case FlockStage::kLocate:
      locate(vectors, flock, chunk);
      return true;
    case FlockStage::kSpread:
      spread(flock, chunk);
      return true;
    case FlockStage::kSort:
      sortBand(vectors, flock, chunk);
      return true;
    case FlockStage::kSteer:
      const uint32_t members = least(flock.count, flock.scratch.cellStart[flock.grid.cells]);
      const Range boids = rangeOf(chunk, kBoidsPerSteerChunk, members);
      return vectors.steer(flock, boids.start, boids.end);
  }
  refuse("the flock has no such stage");
}

}  // namespace shoal
