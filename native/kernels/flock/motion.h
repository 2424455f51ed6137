// Turns what a group sensed into new velocities and positions.
#pragma once

#include "kernels/flock/senses.h"

namespace shoal {
namespace {

inline Floats clamp(Floats values, Floats min, Floats max) {
  return choose(values < min, min, choose(values > max, max, values));
}

template <int kAxes, bool kIsPlain>
class Motion {
 public:
  Motion(const Flock& flock, const Group& group)
      : flock_(flock),
        settings_(flock.settings),
        sums_(group.sums),
        first_(group.first),
        count_(group.count) {
    for (int axis = 0; axis < kAxes; axis++) {
      position_[axis] = group.position[axis];
      velocity_[axis] = group.velocity[axis];
    }
  }

  // Writes the results to the boids' rows. Returns false if one is NaN.
  __attribute__((always_inline)) bool move() {
    followFlock();
    if (!kIsPlain && flock_.columns.layers) followOtherSpecies();
    if (flock_.columns.fleeing) followGuidance();
    if (settings_.edges == Edges::kSoft) turnFromEdges();
    if (settings_.maxForce > 0) keepLengthBetween(force_, Floats{}, splat(settings_.maxForce));

    for (int axis = 0; axis < kAxes; axis++) velocity_[axis] += settings_.dt * force_[axis];
    const Floats topSpeed = choose(isFleeing_, speeds(&Species::fleeSpeed), speeds(&Species::maxSpeed));
    keepLengthBetween(velocity_, speeds(&Species::minSpeed), topSpeed);
    for (int axis = 0; axis < kAxes; axis++) {
      position_[axis] += velocity_[axis] * settings_.dt;
      if (settings_.edges == Edges::kHard) bounce(axis);
      if (!kIsPlain && settings_.edges == Edges::kWrap) wrap(axis);
    }
    return writeRows();
  }

 private:
  // A zero vector stays.
  static void keepLengthBetween(Floats* vector, Floats min, Floats max) {
    const Floats length = squareRoot(dot<kAxes>(vector, vector));
    const Floats scale = choose(length > 0.0f, clamp(length, min, max) / length, splat(1));
    for (int axis = 0; axis < kAxes; axis++) vector[axis] *= scale;
  }

  uint32_t rowOf(uint32_t lane) const {
    return least(flock_.scratch.order.data[first_ + lane], flock_.count - 1);
  }

  Floats speeds(float Species::*speed) const {
    Floats lanes = splat(settings_.species[0].*speed);
    for (uint32_t lane = 0; !kIsPlain && flock_.columns.layers && lane < count_; lane++)
      lanes[lane] = speciesOf(flock_, first_ + lane).*speed;
    return lanes;
  }

  void followFlock() {
    // The plain senses count the boid itself, and the full ones do not.
    const float self = float(settings_.alignsWithSelf != 0) - kIsPlain;
    const Floats aligned =
        __builtin_convertvector(sums_[kIsPlain ? kCohesion : kAlignment].count, Floats) + self;
    const Floats near = __builtin_convertvector(sums_[kCohesion].count, Floats) - float(kIsPlain);
    const Rule* rules = settings_.rules;
    for (int axis = 0; axis < kAxes; axis++) {
      const Floats own = velocity_[axis];
      const Floats alignment =
          choose(aligned > 0.0f, (sums_[kAlignment].along[axis] + self * own) / aligned - own, Floats{});
      const Floats cohesion = choose(near > 0.0f, sums_[kCohesion].along[axis] / near, Floats{});
      force_[axis] = rules[kAlignment].weight * alignment + rules[kCohesion].weight * cohesion -
                     rules[kSeparation].weight * sums_[kSeparation].along[axis];
    }
  }

  // Each has its rule's weight, and a direction in which nearer boids count for more.
  void followOtherSpecies() {
    Sum prey = sums_[kChase];
    Sum predators = sums_[kFlee];
    keepLengthBetween(prey.along, splat(1), splat(1));
    keepLengthBetween(predators.along, splat(1), splat(1));
    for (int axis = 0; axis < kAxes; axis++) {
      force_[axis] += settings_.rules[kChase].weight * prey.along[axis] -
                      settings_.rules[kFlee].weight * predators.along[axis];
    }
    isFleeing_ = predators.count > 0;
  }

  void followGuidance() {
    float pushes[kAxes][kLanes] = {};
    float fleeing[kLanes] = {};
    for (uint32_t lane = 0; lane < count_; lane++) {
      const uint32_t row = rowOf(lane);
      for (int axis = 0; axis < kAxes; axis++) pushes[axis][lane] = flock_.columns.push[axis][row];
      fleeing[lane] = flock_.columns.fleeing[row];
    }
    for (int axis = 0; axis < kAxes; axis++) force_[axis] += load(pushes[axis]);
    isFleeing_ |= load(fleeing) > 0.0f;
  }

  // The push grows with the depth into the margin, and goes on growing outside.
  void turnFromEdges() {
    for (int axis = 0; axis < kAxes; axis++) {
      const Floats low = (settings_.min[axis] + settings_.margin) - position_[axis];
      const Floats high = position_[axis] - (settings_.max[axis] - settings_.margin);
      const Floats depth = choose(low > 0.0f, low, Floats{}) - choose(high > 0.0f, high, Floats{});
      force_[axis] += depth * (settings_.edgeWeight / settings_.margin);
    }
  }

  void bounce(int axis) {
    const Floats min = splat(settings_.min[axis]);
    const Floats max = splat(settings_.max[axis]);
    const Floats moved = position_[axis];
    velocity_[axis] = choose((moved < min) | (moved > max), -velocity_[axis], velocity_[axis]);
    // The clamp would hide an infinite position. This makes it a NaN, and leaves all else as it is.
    velocity_[axis] -= moved - moved;
    // One mirroring does not bring back a boid that is further out than the bounds are wide.
    position_[axis] = clamp(
        choose(moved < min, (min - moved) + min, choose(moved > max, (max - moved) + max, moved)), min, max);
  }

  void wrap(int axis) {
    const Floats min = splat(settings_.min[axis]);
    const Floats max = splat(settings_.max[axis]);
    const Floats moved = position_[axis];
    const Floats turns = nearestWhole((moved - min) / (max - min) - 0.5f);
    position_[axis] =
        clamp(choose((moved < min) | (moved > max), moved - turns * (max - min), moved), min, max);
  }

  bool writeRows() const {
    Ints isNaN = {};
    float results[6][kLanes];
    for (int axis = 0; axis < kAxes; axis++) {
      isNaN |= (position_[axis] != position_[axis]) | (velocity_[axis] != velocity_[axis]);
      memcpy(results[axis], &position_[axis], sizeof(Floats));
      memcpy(results[3 + axis], &velocity_[axis], sizeof(Floats));
    }
    float* columns[6];
    memcpy(columns, flock_.columns.motion, sizeof columns);
    int found = 0;
    for (uint32_t lane = 0; lane < count_; lane++) {
      const uint32_t row = rowOf(lane);
      for (int axis = 0; axis < kAxes; axis++) {
        columns[axis][row] = results[axis][lane];
        columns[3 + axis][row] = results[3 + axis][lane];
      }
      found |= isNaN[lane];
    }
    return found == 0;
  }

  const Flock& flock_;
  const FlockSettings& settings_;
  const Sum* sums_;
  const uint32_t first_;
  const uint32_t count_;
  Floats position_[3];
  Floats velocity_[3];
  Floats force_[3];
  Ints isFleeing_ = {};
};

}  // namespace
}  // namespace shoal
