#include "kernels/collision/convex.h"

namespace shoal::collision {
namespace {

// A cast ends within this share of the shapes' scale.
constexpr double kArrived = 1e-12;
// A grazing cast, which is the slowest, halves what is left at each step.
constexpr int kMostSteps = 64;
// Edges whose angle has a smaller squared sine are parallel.
constexpr double kParallel = 1e-18;

// How far a's core lies beyond b's along a unit direction.
double gapAlong(const Convex& a, const Convex& b, Vector direction) {
  return dot(a.center - b.center + a.support(-direction) - b.support(direction), direction);
}

// For cores that meet. The shortest way out is at right angles to two of their edges.
void findWayOut(const Convex& a, const Convex& b, bool isFlat, Touch& touch) {
  const Vector* own = a.rotation.axes;
  const Vector* other = b.rotation.axes;
  Vector edges[6] = {own[2], own[0], own[1], other[0], other[1], other[2]};
  for (int edge = 0; b.isTriangle && edge < 3; edge++) edges[3 + edge] = other[(edge + 1) % 3] - other[edge];
  touch.distance = -kInfinity;
  // In the plane, the first edge is the z axis.
  for (int first = 0; first < (isFlat ? 1 : 5); first++) {
    for (int second = first + 1; second < 6; second++) {
      const Vector axis = cross(edges[first], edges[second]);
      if (!(squared(axis) > kParallel * squared(edges[first]) * squared(edges[second]))) continue;
      const Vector unit = axis / length(axis);
      const Vector directions[] = {unit, -unit};
      for (const Vector direction : directions) {
        const double gap = gapAlong(a, b, direction);
        if (gap > touch.distance) touch = {gap, touch.point, direction};
      }
    }
  }
  touch.distance = least(touch.distance, 0.0);
}

// Spheres that are apart meet at a root of a quadratic.
bool castSpheres(const Convex& a, Vector motion, double limit, const Convex& b, Touch& touch) {
  const Vector offset = a.center - b.center;
  const double radius = a.radius + b.radius;
  const double nearestAt = -dot(offset, motion) / squared(motion);
  const Vector nearest = offset + motion * nearestAt;
  const double room = radius * radius - squared(nearest);
  if (!(nearestAt > 0 && room >= 0)) return false;
  const double before = __builtin_sqrt(room / squared(motion));
  const Vector outward = nearest - motion * before;
  const Vector normal = squared(outward) > 0 ? outward / length(outward) : -motion / length(motion);
  touch = {greatest(nearestAt - before, 0.0), b.center + normal * b.radius, normal};
  return touch.distance <= limit;
}

}  // namespace

Touch separation(const Convex& a, const Convex& b, bool isFlat) {
  const ClosestPoints closest = closestPoints(a, b);
  Touch touch{length(closest.toA), closest.onB, {0, 1, 0}};
  if (touch.distance > 0) {
    touch.normal = closest.toA / touch.distance;
    touch.point = touch.point + touch.normal * least(b.radius, touch.distance);
  } else {
    findWayOut(a, b, isFlat, touch);
  }
  touch.distance -= a.radius + b.radius;
  return touch;
}

// Conservative advancement: each step goes as far as the plane that parts the shapes.
bool cast(Convex a, Vector motion, double limit, const Convex& b, bool isFlat, Touch& touch) {
  touch = separation(a, b, isFlat);
  if (touch.distance <= 0) {
    touch.distance = 0;
    return true;
  }
  if (a.hasPointCore() && b.hasPointCore()) return castSpheres(a, motion, limit, b, touch);

  const double radius = a.radius + b.radius;
  const double arrived = kArrived * (scaleOf(a, b) + radius);
  // From b's centre, so that rounding does not grow with the distance from the origin.
  Convex target = b;
  target.center = {};
  const Vector start = a.center - b.center;
  a.center = start;
  touch.distance = 0;
  for (int step = 0; step < kMostSteps; step++) {
    const double gap = gapAlong(a, target, touch.normal) - radius;
    if (gap <= arrived) return true;
    const double closing = -dot(touch.normal, motion);
    if (!(closing > 0)) return false;
    touch.distance += gap / closing;
    if (!(touch.distance <= limit)) return false;
    a.center = start + motion * touch.distance;
    const ClosestPoints closest = closestPoints(a, target);
    const double distance = length(closest.toA);
    // Cores that touch give no direction, and the plane that led there is the surface.
    if (distance > arrived) touch.normal = closest.toA / distance;
    touch.point = b.center + closest.onB + touch.normal * b.radius;
  }
  return true;
}

}  // namespace shoal::collision
