// Sums over boids' neighbours. Each lane holds one boid, and candidates are broadcast one at a time in list
// order, so a boid sums its neighbours in the same order at every width.
#pragma once

#include "kernels/flock/candidates.h"

namespace shoal {
namespace {

// Keeps coincident boids from dividing by zero.
constexpr float kLeastSquaredDistance = 0.01f;

// What one rule saw. Alignment sums velocities, cohesion offsets, and the others offsets over their squared
// lengths.
struct Sum {
  Floats along[3];
  Ints count;
};

// Up to a vector of sorted boids from one line.
struct Group {
  uint32_t first;
  uint32_t count;
  Floats position[3];
  Floats velocity[3];
  Sum sums[kRules];
  // Towards the cap.
  Ints neighbours;
};

// Of a sorted boid. Without species, every boid has the first.
inline const Species& speciesOf(const Flock& flock, uint32_t boid) {
  const uint32_t bit = flock.columns.layers ? flock.scratch.speciesBits.data[boid] : 1;
  return flock.settings.species[__builtin_ctz(bit | 1u << (kMostSpecies - 1))];
}

// For values below 2²²: adding the constant leaves a float no fraction.
inline Floats nearestWhole(Floats values) {
  constexpr float kRounder = 12582912.0f;
  return (values + kRounder) - kRounder;
}

// The three classic rules with one radius and no view angle, among boids of one species. A boid is among its
// own neighbours here, which adds nothing to its offsets and saves a test. Only cohesion keeps the count.
// This is the hot loop. It is not inlined, so that it has every register to itself.
template <int kAxes>
__attribute__((noinline)) void sensePlainly(const Flock& flock, Group& group, const uint32_t* others,
                                            size_t count) {
  const Floats limit = splat(flock.settings.radius * flock.settings.radius);
  const Floats one = opaqueOne();
  const float* sorted[6];
  for (int column = 0; column < 6; column++) sorted[column] = flock.scratch.sorted[column].data;
  Floats position[3], pushes[3], offsets[3], velocities[3], nextOffset[3];
  Ints neighbours = group.sums[kCohesion].count;
  for (int axis = 0; axis < kAxes; axis++) {
    position[axis] = group.position[axis];
    pushes[axis] = group.sums[kSeparation].along[axis];
    offsets[axis] = group.sums[kCohesion].along[axis];
    velocities[axis] = group.sums[kAlignment].along[axis];
    nextOffset[axis] = sorted[axis][others[0]] - position[axis];
  }
  Floats nextSquared = dot<kAxes>(nextOffset, nextOffset);

  // Each distance is found a turn early, which shortens the chain that the processor has to wait on.
  for (size_t index = 0; index < count; index++) {
    const Floats squared = nextSquared;
    Floats offset[3];
    for (int axis = 0; axis < kAxes; axis++) {
      offset[axis] = nextOffset[axis];
      nextOffset[axis] = sorted[axis][others[index + 1]] - position[axis];
    }
    nextSquared = dot<kAxes>(nextOffset, nextOffset);
    const LaneMask isNear = below(squared, limit);
    const Floats weight = 1.0f / atLeast(squared, splat(kLeastSquaredDistance));
    for (int axis = 0; axis < kAxes; axis++) {
      addWhere(isNear, pushes[axis], offset[axis] * weight);
      addWhere(isNear, offsets[axis], offset[axis]);
      addWhereByMultiplier(isNear, velocities[axis], splat(sorted[3 + axis][others[index]]), one);
    }
    countWhere(isNear, neighbours);
  }

  group.sums[kCohesion].count = neighbours;
  for (int axis = 0; axis < kAxes; axis++) {
    group.sums[kSeparation].along[axis] = pushes[axis];
    group.sums[kCohesion].along[axis] = offsets[axis];
    group.sums[kAlignment].along[axis] = velocities[axis];
  }
}

// For each rule, the species that each boid heeds.
inline void findHeeded(const Flock& flock, const Group& group, Ints* heeded) {
  uint32_t sets[kRules][kLanes] = {};
  for (uint32_t lane = 0; lane < group.count; lane++) {
    const Species& species = speciesOf(flock, group.first + lane);
    sets[kSeparation][lane] = ~species.chases;
    sets[kAlignment][lane] = sets[kCohesion][lane] = species.schoolsWith;
    sets[kChase][lane] = species.chases;
    sets[kFlee][lane] = species.flees;
  }
  memcpy(heeded, sets, sizeof sets);
}

// Every feature. Each is behind a branch that goes the same way for a whole flock.
template <int kAxes>
__attribute__((noinline)) void senseFully(const Flock& flock, Group& shared, const uint32_t* others,
                                          size_t count) {
  const FlockSettings& settings = flock.settings;
  const Span<float>* sorted = flock.scratch.sorted;
  const bool hasSpecies = flock.columns.layers != nullptr;
  // A local copy stays in registers.
  Group group = shared;
  const Ints self = laneNumbers() + int32_t(group.first);
  const Floats speedSquared = dot<kAxes>(group.velocity, group.velocity);
  Ints heeded[kRules] = {};
  if (hasSpecies) findHeeded(flock, group, heeded);

  for (size_t index = 0; index < count; index++) {
    const int32_t other = others[index];
    Floats offset[3];
    for (int axis = 0; axis < kAxes; axis++) {
      offset[axis] = sorted[axis].data[other] - group.position[axis];
      const float period = settings.max[axis] - settings.min[axis];
      if (settings.edges == Edges::kWrap) offset[axis] -= period * nearestWhole(offset[axis] * (1 / period));
    }
    const Floats squared = dot<kAxes>(offset, offset);
    LaneMask isNear = both(isNonZero(self ^ other), below(squared, splat(settings.radius * settings.radius)));
    if (settings.maxNeighbours > 0) {
      isNear = both(isNear, below(group.neighbours, settings.maxNeighbours));
      countWhere(isNear, group.neighbours);
    }
    const Floats weight = 1.0f / atLeast(squared, splat(kLeastSquaredDistance));

#pragma GCC unroll 5
    for (int rule = 0; rule < kRules; rule++) {
      const Rule& wanted = settings.rules[rule];
      if (wanted.weight == 0) continue;
      LaneMask isSeen = both(isNear, below(squared, splat(wanted.radius * wanted.radius)));
      if (hasSpecies)
        isSeen = both(isSeen, isNonZero(heeded[rule] & int32_t(flock.scratch.speciesBits.data[other])));
      if (wanted.view > -1) {
        // Comparing signed squares needs no root. A boid at rest sees all round.
        const Floats ahead = dot<kAxes>(offset, group.velocity);
        isSeen = both(isSeen, notBelow(ahead * (Floats)((Ints)ahead & INT32_MAX),
                                       wanted.view * speedSquared * squared));
      }
      for (int axis = 0; axis < kAxes; axis++) {
        const Floats value = rule == kAlignment  ? splat(sorted[3 + axis].data[other])
                             : rule == kCohesion ? offset[axis]
                                                 : offset[axis] * weight;
        addWhere(isSeen, group.sums[rule].along[axis], value);
      }
      countWhere(isSeen, group.sums[rule].count);
    }
  }
  shared = group;
}

}  // namespace
}  // namespace shoal
