// Distances and casts between two convex shapes.
#pragma once

#include "kernels/collision/vector.h"

namespace shoal::collision {

// All that lies within `radius` of a core. The core is a triangle or a box, which half extents of zero make a
// rectangle, a segment or a point.
struct Convex {
  Vector center{};
  Vector half{};
  double radius = 0;
  // A triangle keeps its corners here, from `center`.
  Rotation rotation;
  bool isTriangle = false;

  bool hasPointCore() const { return !isTriangle && squared(half) == 0; }

  // The core's farthest point in a direction, from `center`.
  Vector support(Vector direction) const {
    const Vector along = rotation.undo(direction);
    if (isTriangle)
      return rotation.axes[along.x >= greatest(along.y, along.z) ? 0 : along.y >= along.z ? 1 : 2];
    return rotation.apply(
        {along.x < 0 ? -half.x : half.x, along.y < 0 ? -half.y : half.y, along.z < 0 ? -half.z : half.z});
  }

  // Of a box core.
  Bounds coreBounds() const {
    const Vector* axes = rotation.axes;
    return Bounds::around(
        center, absolute(axes[0]) * half.x + absolute(axes[1]) * half.y + absolute(axes[2]) * half.z);
  }

  Bounds bounds() const { return coreBounds().grown({radius, radius, radius}); }
};

// No less than the distance between any two points of the cores. Rounding errors are in proportion to it.
double scaleOf(const Convex& a, const Convex& b);

struct ClosestPoints {
  Vector onB;
  // From there to the closest point of a's core. It is exactly zero if the cores meet.
  Vector toA;
};

// Here and below, only `b` may be a triangle.
ClosestPoints closestPoints(const Convex& a, const Convex& b);

struct Touch {
  // Between the surfaces, and negative in an overlap. For a cast it is the multiple of the motion instead.
  double distance;
  // The point of b that is nearest to a's core.
  Vector point;
  // Of unit length: the way that a leaves b soonest.
  Vector normal;
};

inline bool overlaps(const Convex& a, const Convex& b) {
  return length(closestPoints(a, b).toA) <= a.radius + b.radius;
}

// With `isFlat`, both lie in the plane z = 0, and so does the normal.
Touch separation(const Convex& a, const Convex& b, bool isFlat);

// Moves `a` by up to `limit` times `motion`, until it touches `b`. Shapes that overlap touch at 0.
bool cast(Convex a, Vector motion, double limit, const Convex& b, bool isFlat, Touch& touch);

}  // namespace shoal::collision
