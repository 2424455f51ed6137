// Finds the sorted boids that may be near a group, as one list in an order that no width changes.
#pragma once

#include <string.h>

#include "kernels/flock/grid.h"
#include "kernels/lanes.h"

namespace shoal {
namespace {

// The first cell of each line around one: its own, then opposite ones in pairs, so that a cap favours no
// side.
struct Lines {
  uint32_t firstCell[9];
  uint32_t count;

  Lines(const Grid& grid, uint32_t line) : count(grid.size[2] == 1 ? 3 : 9) {
    constexpr int32_t kSteps[9][2] = {{0, 0},   {-1, 0}, {1, 0},  {0, -1}, {0, 1},
                                      {-1, -1}, {1, 1},  {1, -1}, {-1, 1}};
    const int32_t y = line % grid.size[1];
    const int32_t z = line / grid.size[1];
    const auto wrap = [](int32_t cell, int32_t size) {
      return cell < 0 ? size - 1 : cell == size ? 0 : cell;
    };
    for (uint32_t index = 0; index < 9; index++) {
      const int32_t otherY = wrap(y + kSteps[index][0], grid.size[1]);
      const int32_t otherZ = wrap(z + kSteps[index][1], grid.size[2]);
      firstCell[index] = (otherZ * grid.size[1] + otherY) * grid.size[0];
    }
  }
};

// The cells in x that a group's neighbours can be in: one stretch, or two in ascending order where they wrap
// round.
struct Reach {
  int32_t stretches[2][2];
  bool isSplit = false;

  Reach(int32_t firstX, int32_t lastX, int32_t size) {
    const int32_t low = firstX - kCellsPerRadius;
    const int32_t high = lastX + kCellsPerRadius + 1;
    stretches[0][0] = low;
    stretches[0][1] = high;
    if (low >= 0 && high <= size) return;
    isSplit = high - low < size;
    stretches[0][0] = 0;
    stretches[0][1] = !isSplit ? size : low < 0 ? high : high - size;
    stretches[1][0] = low < 0 ? low + size : low;
    stretches[1][1] = size;
  }
};

// Visits each range of sorted boids in reach. Ranges are clamped, so garbage in scratch leads to no stray
// access.
template <typename Visit>
inline void forEachRange(const Flock& flock, const Lines& lines, const Reach& reach, Visit visit) {
  const uint32_t count = flock.count;
  const uint32_t* cellStart = flock.scratch.cellStart.data;
  const auto visitStretch = [&](uint32_t line, const int32_t* stretch) __attribute__((always_inline)) {
    const uint32_t* starts = cellStart + lines.firstCell[line];
    const uint32_t end = least(starts[stretch[1]], count);
    visit(least(starts[stretch[0]], end), end);
  };
  for (uint32_t line = 0; line < lines.count; line++) {
    visitStretch(line, reach.stretches[0]);
    if (__builtin_expect(reach.isSplit, false)) visitStretch(line, reach.stretches[1]);
  }
}

template <int kAxes>
inline Floats dot(const Floats* first, const Floats* second) {
  const Floats flat = first[0] * second[0] + first[1] * second[1];
  return kAxes == 2 ? flat : flat + first[2] * second[2];
}

// Lists the boids of some ranges that are within the radius of a group's bounding box. Testing a vector of
// them at once costs about as much as sensing one, and a third or more fail. Rounding is monotonic, so no
// neighbour does.
template <int kAxes>
class Candidates {
 public:
  static constexpr uint32_t kCapacity = 1024;
  using Storage = uint32_t[kCapacity + kLanes + 1];

  // Only the first `count` lanes of `positions` are the group's.
  Candidates(const Flock& flock, const Floats* positions, uint32_t count, Storage& storage)
      : limit_(splat(flock.settings.radius * flock.settings.radius)), boids_(storage) {
    for (int axis = 0; axis < kAxes; axis++) {
      sorted_[axis] = flock.scratch.sorted[axis].data;
      const Floats own = choose(laneNumbers() < int32_t(count), positions[axis], splat(positions[axis][0]));
      low_[axis] = acrossLanes(own, atMost);
      high_[axis] = acrossLanes(own, atLeast);
      // With wrapping edges, a neighbour may be a whole period away.
      if (flock.settings.edges != Edges::kWrap) continue;
      low_[axis] = splat(-__builtin_inff());
      high_[axis] = splat(__builtin_inff());
    }
  }

  // Calls `take` whenever the list is full.
  template <typename Take>
  __attribute__((always_inline)) void add(uint32_t start, uint32_t end, Take take) {
    for (; start < end; start += kLanes) {
      Floats gap[3];
      for (int axis = 0; axis < kAxes; axis++) {
        const Floats position = load(sorted_[axis] + start);
        gap[axis] = position - atMost(atLeast(position, low_[axis]), high_[axis]);
      }
      const LaneMask isNear = both(below(laneNumbers(), end - start), below(dot<kAxes>(gap, gap), limit_));
      count_ += listLanes(isNear, start, boids_ + count_);
      if (__builtin_expect(count_ >= kCapacity, false)) flush(take);
    }
  }

  // The list that `take` gets has one more valid entry, so that it can look ahead.
  template <typename Take>
  __attribute__((always_inline)) void flush(Take take) {
    boids_[count_] = 0;
    take(boids_, count_);
    count_ = 0;
  }

 private:
  const Floats limit_;
  const float* sorted_[kAxes];
  Floats low_[kAxes];
  Floats high_[kAxes];
  size_t count_ = 0;
  uint32_t* const boids_;
};

}  // namespace
}  // namespace shoal
