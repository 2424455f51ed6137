// The flock's vector stages. Each lane holds one boid, and candidates are broadcast one at a time in sorted
// order, so a boid sums its neighbours in the same order at every width.
#pragma once

#include "kernels/flock-grid.h"
#include "kernels/lanes.h"

namespace shoal {
namespace {

// Keeps coincident boids from dividing by zero.
constexpr float kLeastSquaredDistance = 0.01f;
// Cell coordinates stop here, so that they fit an integer. Whatever lies beyond shares the last cell.
constexpr double kFarthestCell = 1e9;

inline int32_t cellAlong(const Grid& grid, int axis, float position) {
  double cell = (position - grid.origin[axis]) * grid.cellsPerUnit[axis];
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
    int32_t along[3][kBatch];
    for (int axis = 0; axis < 3; axis++) {
      const float* positions = flock.columns[axis] + first;
      const int32_t size = grid.size[axis];
      int isOutside = 0;
      for (uint32_t index = 0; index < count; index++) {
        along[axis][index] = cellAlong(grid, axis, positions[index]);
        isOutside |= uint32_t(along[axis][index]) >= uint32_t(size);
      }
      for (uint32_t index = 0; isOutside && index < count; index++) {
        const int32_t rest = along[axis][index] % size;
        along[axis][index] = rest < 0 ? rest + size : rest;
      }
    }
    uint32_t* cells = flock.scratch.cellOfRow.data + first;
    for (uint32_t index = 0; index < count; index++) {
      cells[index] = (along[2][index] * grid.size[1] + along[1][index]) * grid.size[0] + along[0][index];
    }
  }
}

// Up to a vector of sorted boids from one line, and their sums over all within the radius, themselves
// included.
struct Group {
  Floats position[3];
  Floats velocity[3];
  Floats push[3] = {};
  Floats offsets[3] = {};
  Floats velocities[3] = {};
  Ints count = {};
};

// The hot loop. Its locals stay in registers, which members of a Group would not.
inline void addCandidates(const Flock& flock, Group& group, uint32_t start, uint32_t end) {
  const Floats radiusSquared = splat(flock.settings.radius * flock.settings.radius);
  const Span<float>* sorted = flock.scratch.sorted;
  for (size_t other = start; other < end; other++) {
    Floats offset[3];
    for (int axis = 0; axis < 3; axis++) offset[axis] = sorted[axis].data[other] - group.position[axis];
    const Floats squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
    const LaneMask isNear = below(squared, radiusSquared);
    const Floats weight = 1.0f / atLeast(squared, splat(kLeastSquaredDistance));
    for (int axis = 0; axis < 3; axis++) {
      addWhere(isNear, group.push[axis], offset[axis] * weight);
      addWhere(isNear, group.offsets[axis], offset[axis]);
      addWhere(isNear, group.velocities[axis], splat(sorted[3 + axis].data[other]));
    }
    countWhere(isNear, group.count);
  }
}

// The first cell of each of the nine lines around one, in an order that no width changes.
struct Lines {
  uint32_t firstCell[9];

  Lines(const Grid& grid, uint32_t line) {
    const int32_t y = line % grid.size[1];
    const int32_t z = line / grid.size[1];
    const auto wrap = [](int32_t cell, int32_t size) {
      return cell < 0 ? size - 1 : cell == size ? 0 : cell;
    };
    for (int index = 0; index < 9; index++) {
      const int32_t otherY = wrap(y + index % 3 - 1, grid.size[1]);
      const int32_t otherZ = wrap(z + index / 3 - 1, grid.size[2]);
      firstCell[index] = (otherZ * grid.size[1] + otherY) * grid.size[0];
    }
  }
};

// Sums the candidates for boids whose cells in x run from `firstX` to `lastX`.
inline void addNeighbours(const Flock& flock, const Lines& lines, Group& group, int32_t firstX,
                          int32_t lastX) {
  const int32_t size = flock.grid.size[0];
  const int32_t low = firstX - kCellsPerRadius;
  const int32_t high = lastX + kCellsPerRadius + 1;
  // Cells that wrap round make a second stretch. Stretches go in ascending order and never overlap.
  int32_t stretches[2][2] = {{low, high}, {0, 0}};
  if (high - low >= size) {
    stretches[0][0] = 0;
    stretches[0][1] = size;
  } else if (low < 0 || high > size) {
    stretches[0][0] = 0;
    stretches[0][1] = low < 0 ? high : high - size;
    stretches[1][0] = low < 0 ? low + size : low;
    stretches[1][1] = size;
  }
  const int used = stretches[1][1] == 0 ? 1 : 2;
  for (const uint32_t firstCell : lines.firstCell) {
    const uint32_t* starts = flock.scratch.cellStart.data + firstCell;
    for (int stretch = 0; stretch < used; stretch++) {
      addCandidates(flock, group, starts[stretches[stretch][0]],
                    least(starts[stretches[stretch][1]], flock.count));
    }
  }
}

inline void accelerate(const FlockSettings& settings, Group& group) {
  const Ints hasNeighbours = group.count > 1;
  const Floats neighbours = __builtin_convertvector(group.count - 1, Floats);
  for (int axis = 0; axis < 3; axis++) {
    const Floats own = group.velocity[axis];
    const Floats alignment = (group.velocities[axis] - own) / neighbours - own;
    const Floats cohesion = group.offsets[axis] / neighbours;
    const Floats steering = settings.alignment * alignment + settings.cohesion * cohesion -
                            settings.separation * group.push[axis];
    group.velocity[axis] = choose(hasNeighbours, own + settings.dt * steering, own);
  }
}

inline Floats clamp(Floats values, float min, float max) {
  return choose(values < min, splat(min), choose(values > max, splat(max), values));
}

inline void move(const FlockSettings& settings, Group& group) {
  const Floats* velocity = group.velocity;
  const Floats speed =
      squareRoot(velocity[0] * velocity[0] + velocity[1] * velocity[1] + velocity[2] * velocity[2]);
  const Floats scale =
      choose(speed > 0.0f, clamp(speed, settings.minSpeed, settings.maxSpeed) / speed, splat(1));
  for (int axis = 0; axis < 3; axis++) {
    const float min = settings.min[axis];
    const float max = settings.max[axis];
    const Floats limited = velocity[axis] * scale;
    const Floats moved = group.position[axis] + limited * settings.dt;
    const Floats mirrored =
        choose(moved < min, (min - moved) + min, choose(moved > max, (max - moved) + max, moved));
    // One mirroring does not bring back a boid that is further out than the bounds are wide.
    group.position[axis] = clamp(mirrored, min, max);
    group.velocity[axis] = choose((moved < min) | (moved > max), -limited, limited);
  }
}

// Returns false if a result is NaN.
inline bool writeRows(const Flock& flock, const Group& group, uint32_t first, uint32_t count) {
  Ints isNaN = {};
  for (int axis = 0; axis < 3; axis++) {
    isNaN |= (group.position[axis] != group.position[axis]) | (group.velocity[axis] != group.velocity[axis]);
  }
  int found = 0;
  for (uint32_t lane = 0; lane < count; lane++) {
    const uint32_t row = least(flock.scratch.order.data[first + lane], flock.count - 1);
    for (int axis = 0; axis < 3; axis++) {
      flock.columns[axis][row] = group.position[axis][lane];
      flock.columns[3 + axis][row] = group.velocity[axis][lane];
    }
    found |= isNaN[lane];
  }
  return found == 0;
}

// Every index read from scratch is clamped, so scratch that was never sorted gives nonsense but no stray
// access.
bool steer(const Flock& flock, uint32_t start, uint32_t end) {
  const Grid& grid = flock.grid;
  const FlockScratch& scratch = flock.scratch;
  const uint32_t lineCells = grid.size[0];
  bool isSound = true;
  for (uint32_t boid = start; boid < end;) {
    const uint32_t line = least(scratch.sortedCell.data[boid], grid.cells - 1) / lineCells;
    const Lines lines(grid, line);
    const uint32_t lineEnd = least(end, greatest(boid + 1, scratch.cellStart.data[(line + 1) * lineCells]));
    const auto xOf = [&](uint32_t index) {
      return least(scratch.sortedCell.data[index] - line * lineCells, lineCells - 1);
    };
    while (boid < lineEnd) {
      const uint32_t count = least(kLanes, lineEnd - boid);
      Group group;
      for (int axis = 0; axis < 3; axis++) {
        group.position[axis] = load(scratch.sorted[axis].data + boid);
        group.velocity[axis] = load(scratch.sorted[3 + axis].data + boid);
      }
      addNeighbours(flock, lines, group, xOf(boid), xOf(boid + count - 1));
      accelerate(flock.settings, group);
      move(flock.settings, group);
      isSound &= writeRows(flock, group, boid, count);
      boid += count;
    }
  }
  return isSound;
}

}  // namespace
}  // namespace shoal
