#include "kernels/collision/guidance.h"

namespace shoal::collision {
namespace {

// Rows that one box test can pass over.
constexpr uint32_t kRun = 16;
// A normal with less than this across the heading is head-on.
constexpr double kHeadOn = 1e-6;

Vector rowOf(const Span<float>* columns, uint32_t row) {
  return {columns[0][row], columns[1][row], columns[2].size > 0 ? columns[2][row] : 0};
}

// Around the rows of a run, each now and after `seconds`.
Bounds boundsOfRun(const Boids& boids, uint32_t first, uint32_t count, float seconds) {
  if (count < kRun) return {{-kInfinity, -kInfinity, -kInfinity}, {kInfinity, kInfinity, kInfinity}};
  float lows[3] = {};
  float highs[3] = {};
  for (uint32_t axis = 0; axis < 3 && boids.position[axis].size > 0; axis++) {
    const float* position = boids.position[axis].slice(first, kRun).data;
    const float* velocity = boids.velocity[axis].slice(first, kRun).data;
    Quad low = loadQuad<Quad>(position);
    Quad high = low;
    for (uint32_t row = 0; row < kRun; row += 4) {
      const Quad now = loadQuad<Quad>(position + row);
      const Quad later = seconds > 0 ? now + loadQuad<Quad>(velocity + row) * (seconds * kSlack) : now;
      low = lower(low, lower(now, later));
      high = upper(high, upper(now, later));
    }
    lows[axis] = leastOf(low);
    highs[axis] = greatestOf(high);
  }
  return {vectorOf(lows), vectorOf(highs)};
}

// A unit vector at right angles to the heading, on the side that the surface faces.
Vector sideways(Vector normal, Vector heading, bool isFlat) {
  Vector side = across(normal, heading);
  if (length(side) < kHeadOn) {
    const bool isVertical = heading.y * heading.y > 0.5 * squared(heading);
    side = cross(isFlat || isVertical ? Vector{0, 0, 1} : Vector{0, 1, 0}, heading);
  }
  return side / length(side);
}

// Of at most unit length.
Vector avoidance(const Search& search, const Guide& guide, Vector position, Vector velocity) {
  const Convex boid{position, {}, guide.reach, {}};
  Vector sum = search.nearest(boid, 0, -kInfinity).touch.normal;
  const Hit ahead = search.cast(boid, velocity * guide.lookAhead, 1, {}, guide.lookAhead);
  if (ahead.node != 0) {
    const Vector heading = velocity - search.index.velocityOf(ahead.entry);
    sum = sum + sideways(ahead.touch.normal, heading, search.index.isFlat()) * (1 - ahead.touch.distance);
  }
  return sum / greatest(length(sum), 1.0);
}

}  // namespace

void clearGuidance(const Boids& boids, uint32_t start, uint32_t end) {
  const auto clear = [&](auto column) {
    for (auto& cell : column.slice(start, end - start)) cell = 0;
  };
  for (uint32_t axis = 0; axis < 3 && boids.position[axis].size > 0; axis++) clear(boids.push[axis]);
  clear(boids.fleeing);
}

void guide(const Index& index, Urge urge, const Guide& guide, const Boids& boids, uint32_t start,
           uint32_t end) {
  const double seconds = urge == Urge::kAvoid ? guide.lookAhead : 0;
  const Vector drift = vectorOf(index.header.fastest) * seconds;
  Search search(index, guide.mask);
  for (size_t first = start; first < end; first += kRun) {
    const uint32_t count = least<size_t>(end - first, kRun);
    uint32_t rows = boids.heeding[first / 64] >> first % 64 & ((1u << count) - 1);
    if (rows == 0) continue;
    search.ignored = 0;
    const Nearness run(boundsOfRun(boids, first, count, seconds).grown(drift), guide.reach);
    if (!search.candidates(run, [](uint32_t) { return true; })) continue;

    for (; rows != 0; rows &= rows - 1) {
      const uint32_t row = first + __builtin_ctz(rows);
      if (boids.firstEntry != kNoEntry)
        search.ignored = index.memory.bodies[size_t{boids.firstEntry} + row].handle;
      const Vector position = rowOf(boids.position, row);
      Vector push{};
      if (urge == Urge::kAvoid) {
        push = avoidance(search, guide, position, rowOf(boids.velocity, row));
      } else {
        const Hit target = search.nearest({position, {}, 0, {}}, guide.reach, 0);
        if (target.node == 0) continue;
        if (urge == Urge::kFlee) boids.fleeing[row] = 1;
        // One that has reached its target has nowhere left to go.
        push = urge == Urge::kFlee         ? target.touch.normal
               : target.touch.distance > 0 ? -target.touch.normal
                                           : push;
      }
      // An infinite position or velocity is for the flock to report.
      if (!(squared(push) > 0)) continue;
      const double parts[] = {push.x, push.y, push.z};
      for (uint32_t axis = 0; axis < index.tree.axes; axis++)
        boids.push[axis][row] += parts[axis] * guide.weight;
    }
  }
}

}  // namespace shoal::collision
