#include "kernels/flock.h"

#include <string.h>

namespace shoal {
namespace {

constexpr uint32_t kBoidsPerSteerChunk = 2048;

struct Range {
  uint32_t start;
  uint32_t end;
};

Range rangeOf(uint32_t chunk, uint32_t perChunk, uint32_t count) {
  return {chunk * perChunk, least(count, (chunk + 1) * perChunk)};
}

// Rows are nearly sorted, so they come in long runs of one band. Taking a run at a time keeps a band's
// counter out of the loop over rows.
template <typename Visit>
void forEachRun(const Flock& flock, Range rows, Visit visit) {
  const uint32_t* cells = flock.scratch.cellOfRow.data;
  const uint32_t shift = flock.grid.bandShift;
  for (uint32_t start = rows.start, end; start < rows.end; start = end) {
    const uint32_t band = cells[start] >> shift;
    for (end = start + 1; end < rows.end && cells[end] >> shift == band;) end++;
    visit(band, Range{start, end});
  }
}

void locate(const VectorKernels& vectors, const Flock& flock, uint32_t chunk) {
  const Range rows = rangeOf(chunk, kRowsPerChunk, flock.count);
  vectors.locate(flock, rows.start, rows.end);
  const Span<uint32_t> counts = flock.scratch.bandCounts.slice(chunk * kMostBands, flock.grid.bands);
  for (uint32_t& count : counts) count = 0;
  forEachRun(flock, rows, [&](uint32_t band, Range run) { counts[band] += run.end - run.start; });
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
  uint32_t storage[kMostBands];
  const Span<uint32_t> next{storage, flock.grid.bands};
  findBandOffsets(flock, chunk, next);
  forEachRun(flock, rangeOf(chunk, kRowsPerChunk, flock.count), [&](uint32_t band, Range run) {
    const Span<uint32_t> rows = flock.scratch.banded.slice(next[band], run.end - run.start);
    for (uint32_t& row : rows) row = run.start++;
    next[band] += rows.size;
  });
}

void sortBand(const Flock& flock, uint32_t band) {
  const FlockScratch& scratch = flock.scratch;
  uint32_t bandEnds[kMostBands];
  findBandOffsets(flock, chunksOf(flock.count, kRowsPerChunk), {bandEnds, band + 1});
  const uint32_t first = band == 0 ? 0 : bandEnds[band - 1];
  const Span<uint32_t> rows = scratch.banded.slice(first, bandEnds[band] - first);
  const Range cells = rangeOf(band, 1 << flock.grid.bandShift, flock.grid.cells);
  const Span<uint32_t> starts = scratch.cellStart.slice(cells.start, cells.end - cells.start);
  const Span<uint32_t> cellOfRow = scratch.cellOfRow;

  // Each counter becomes its cell's end, and counts down to its start as the rows are placed from the last.
  for (uint32_t& start : starts) start = 0;
  for (const uint32_t row : rows) starts[cellOfRow[row] - cells.start]++;
  uint32_t end = first;
  for (uint32_t& start : starts) start = end += start;
  if (cells.end == flock.grid.cells) scratch.cellStart[cells.end] = flock.count;
  const Span<uint32_t> order = scratch.order;
  for (size_t index = rows.size; index-- > 0;) {
    const uint32_t row = rows.data[index];
    order[--starts[cellOfRow[row] - cells.start]] = row;
  }

  for (uint32_t boid = first; boid < first + rows.size; boid++) {
    const uint32_t row = order.data[boid];
    scratch.sortedCell.data[boid] = cellOfRow[row];
    for (int column = 0; column < 6; column++) scratch.sorted[column].data[boid] = flock.columns[column][row];
  }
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
      sortBand(flock, chunk);
      return true;
    case FlockStage::kSteer:
      const Range boids = rangeOf(chunk, kBoidsPerSteerChunk, flock.count);
      return vectors.steer(flock, boids.start, boids.end);
  }
  refuse("the flock has no such stage");
}

}  // namespace shoal
