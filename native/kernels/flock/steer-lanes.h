// Steers sorted boids: a vector of them from one line senses its neighbours, and moves.
#pragma once

#include "kernels/flock/motion.h"

namespace shoal {
namespace {

// Thinning keeps one run of this many candidates in every so many.
constexpr uint32_t kSampledRun = 4;

// A cap thins out the candidates of this many boids alike. It is the same at every width.
constexpr uint32_t kBlock = 16;

// Which candidates a block of boids looks at: of every `step` in sorted order, the run from `phase` on.
struct Sample {
  uint32_t step = kSampledRun;
  uint32_t phase = 0;
};

// Thins a crowd evenly until a boid can expect no more neighbours than the cap. Simply stopping at the cap
// would take them all from one side, and push the crowd the other way.
inline Sample sampleFor(const Flock& flock, const Lines& lines, const Reach& reach, uint32_t boid) {
  uint64_t candidates = 0;
  forEachRange(flock, lines, reach, [&](uint32_t start, uint32_t end) { candidates += end - start; });
  uint64_t cells = reach.stretches[0][1] - reach.stretches[0][0];
  if (reach.isSplit) cells += reach.stretches[1][1] - reach.stretches[1][0];
  // A boid's sphere has the volume of about 17 cells, and its circle the area of 13.
  const uint64_t expected =
      candidates * (lines.count == 9 ? 17 : 13) / (lines.count * greatest<uint64_t>(cells, 1));
  const uint32_t thinning = expected / flock.settings.maxNeighbours + 1;
  // Each block and tick takes other runs.
  return {kSampledRun * thinning, kSampledRun * ((flock.settings.tick + boid / kBlock) % thinning)};
}

template <int kAxes, bool kIsPlain>
inline bool steerGroup(const Flock& flock, const Lines& lines, const Reach& reach, Sample sample,
                       uint32_t first, uint32_t count) {
  Group group;
  group.first = first;
  group.count = count;
  group.neighbours = Ints{};
  for (int rule = 0; rule < (kIsPlain ? kChase : kRules); rule++) {
    for (int axis = 0; axis < kAxes; axis++) group.sums[rule].along[axis] = Floats{};
    group.sums[rule].count = Ints{};
  }
  for (int axis = 0; axis < kAxes; axis++) {
    group.position[axis] = load(flock.scratch.sorted[axis].data + first);
    group.velocity[axis] = load(flock.scratch.sorted[3 + axis].data + first);
  }

  typename Candidates<kAxes>::Storage storage;
  Candidates<kAxes> candidates(flock, group.position, count, storage);
  const auto sense = [&](const uint32_t* others, size_t listed) {
    (kIsPlain ? sensePlainly<kAxes> : senseFully<kAxes>)(flock, group, others, listed);
  };
  forEachRange(
      flock, lines, reach, [&](uint32_t start, uint32_t end) __attribute__((always_inline)) {
        if (kIsPlain || sample.step == kSampledRun) return candidates.add(start, end, sense);
        for (uint32_t run = start / sample.step * sample.step + sample.phase; run < end; run += sample.step) {
          candidates.add(greatest(run, start), least(run + kSampledRun, end), sense);
        }
      });
  candidates.flush(sense);
  return Motion<kAxes, kIsPlain>(flock, group).move();
}

// Rows are scattered over a few slabs of the flock. They are fetched while their boids sense their
// neighbours.
template <int kAxes>
inline void prefetchRows(const Flock& flock, uint32_t start, uint32_t end) {
  for (uint32_t boid = start; boid < end; boid++) {
    const uint32_t row = least(flock.scratch.order.data[boid], flock.count - 1);
    for (int axis = 0; axis < kAxes; axis++) {
      __builtin_prefetch(flock.columns.motion[axis] + row, 1);
      __builtin_prefetch(flock.columns.motion[3 + axis] + row, 1);
    }
  }
}

// Every index read from scratch is clamped, so scratch that was never sorted gives nonsense but no stray
// access.
template <int kAxes, bool kIsPlain>
bool steerWith(const Flock& flock, uint32_t start, uint32_t end) {
  const Grid& grid = flock.grid;
  const uint32_t* cells = flock.scratch.cells.data;
  const uint32_t lineCells = grid.size[0];
  bool isSound = true;
  for (uint32_t boid = start; boid < end;) {
    const uint32_t line = least(cells[boid], grid.cells - 1) / lineCells;
    const Lines lines(grid, line);
    const uint32_t lineEnd =
        least(end, greatest(boid + 1, flock.scratch.cellStart.data[(line + 1) * lineCells]));
    const auto reachOf = [&](uint32_t first, uint32_t after) {
      const auto xOf = [&](uint32_t index) { return least(cells[index] - line * lineCells, lineCells - 1); };
      return Reach(xOf(first), xOf(after - 1), lineCells);
    };
    while (boid < lineEnd) {
      const uint32_t blockEnd = least(boid + kBlock, lineEnd);
      const bool isCapped = !kIsPlain && flock.settings.maxNeighbours > 0;
      const Sample sample = isCapped ? sampleFor(flock, lines, reachOf(boid, blockEnd), boid) : Sample{};
      prefetchRows<kAxes>(flock, boid, blockEnd);
      for (uint32_t after; boid < blockEnd; boid = after) {
        after = least(boid + kLanes, blockEnd);
        isSound &=
            steerGroup<kAxes, kIsPlain>(flock, lines, reachOf(boid, after), sample, boid, after - boid);
      }
    }
  }
  return isSound;
}

inline bool isPlain(const Flock& flock) {
  const FlockSettings& settings = flock.settings;
  const auto isSimple = [&](const Rule& rule) {
    return rule.weight == 0 || (rule.radius == settings.radius && rule.view <= -1);
  };
  return !flock.columns.layers && settings.maxNeighbours == 0 && settings.edges != Edges::kWrap &&
         isSimple(settings.rules[kSeparation]) && isSimple(settings.rules[kAlignment]) &&
         isSimple(settings.rules[kCohesion]);
}

bool steer(const Flock& flock, uint32_t start, uint32_t end) {
  const bool isFlat = flock.grid.size[2] == 1;
  if (isPlain(flock)) return (isFlat ? steerWith<2, true> : steerWith<3, true>)(flock, start, end);
  return (isFlat ? steerWith<2, false> : steerWith<3, false>)(flock, start, end);
}

}  // namespace
}  // namespace shoal
