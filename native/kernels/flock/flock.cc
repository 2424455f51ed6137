#include "kernels/flock/flock.h"

#include <string.h>

namespace shoal {
namespace {

// A cap's sampling depends on where chunks end, so changing this changes results.
constexpr uint32_t kBoidsPerSteerChunk = 2048;

constexpr uint32_t kFirstWave = 2;
// Two waves' worth of boids should fit in the last cache, with room to spare.
constexpr uint32_t kBoidsPerWave = 49152;
constexpr uint32_t kMostWaves = 48;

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

// Of which all but the last sort.
uint32_t wavesOf(uint32_t count) {
  return 2 + least(count / kBoidsPerWave, kMostWaves - 2);
}

// What one wave does. Slabs are the cells that share z, or y in 2D.
class Wave {
 public:
  Wave(const Flock& flock, uint32_t wave)
      : flock_(flock),
        sortingWaves_(wavesOf(flock.count) - 1),
        slabCells_(flock.grid.size[0] * (flock.grid.size[2] > 1 ? flock.grid.size[1] : 1)),
        lastSlabBand_((flock.grid.cells - slabCells_) >> flock.grid.bandShift),
        bands_{bandsSortedBy(wave), bandsSortedBy(wave + 1)},
        chunks_{wave == 0 ? 0 : chunksReadyAfter(wave - 1), chunksReadyAfter(wave)},
        // The grid wraps round, so the first slab needs the last.
        lastBands_(wave == 0 ? flock.grid.bands - lastSlabBand_ : 0) {}

  uint32_t chunks() const { return steerChunks() + (bands_.end - bands_.start) + lastBands_; }

  // Steering comes first, since its chunks are the longer.
  bool run(const VectorKernels& vectors, uint32_t chunk) const {
    if (chunk < steerChunks()) {
      const Range boids = rangeOf(chunks_.start + chunk, kBoidsPerSteerChunk, members());
      return vectors.steer(flock_, boids.start, boids.end);
    }
    const uint32_t band = bands_.start + chunk - steerChunks();
    sortBand(vectors, flock_, band < bands_.end ? band : lastSlabBand_ + band - bands_.end);
    return true;
  }

 private:
  uint32_t steerChunks() const { return chunks_.end - least(chunks_.start, chunks_.end); }
  uint32_t members() const { return least(flock_.count, flock_.scratch.cellStart[flock_.grid.cells]); }
  uint32_t bandsSortedBy(uint32_t waves) const {
    return lastSlabBand_ * least(waves, sortingWaves_) / sortingWaves_;
  }

  // A boid needs the slab after its own, and the start of the cell after that.
  uint32_t chunksReadyAfter(uint32_t waves) const {
    if (waves >= sortingWaves_) return chunksOf(members(), kBoidsPerSteerChunk);
    const uint32_t sortedCells = bandsSortedBy(waves) << flock_.grid.bandShift;
    if (sortedCells <= slabCells_) return 0;
    const uint32_t readySlabs = (sortedCells - 1) / slabCells_ - 1;
    return least(flock_.count, flock_.scratch.cellStart[readySlabs * slabCells_]) / kBoidsPerSteerChunk;
  }

  const Flock& flock_;
  const uint32_t sortingWaves_;
  const uint32_t slabCells_;
  const uint32_t lastSlabBand_;
  const Range bands_;
  const Range chunks_;
  const uint32_t lastBands_;
};

}  // namespace

size_t flockScratchBytes(uint32_t count) {
  Carver carver;
  const FlockScratch measured(carver, count);
  return carver.used();
}

uint32_t flockStages(uint32_t count) {
  return count == 0 ? 0 : kFirstWave + wavesOf(count);
}

uint32_t flockChunks(const Flock& flock, uint32_t stage) {
  if (stage >= flockStages(flock.count)) return 0;
  return stage < kFirstWave ? chunksOf(flock.count, kRowsPerChunk) : Wave(flock, stage - kFirstWave).chunks();
}

bool runFlock(const VectorKernels& vectors, const Flock& flock, uint32_t stage, uint32_t chunk) {
  if (chunk >= flockChunks(flock, stage)) refuse("the flock has no such chunk");
  if (stage >= kFirstWave) return Wave(flock, stage - kFirstWave).run(vectors, chunk);
  if (stage == 0) {
    locate(vectors, flock, chunk);
  } else {
    spread(flock, chunk);
  }
  return true;
}

}  // namespace shoal
