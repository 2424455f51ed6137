// Gilbert, Johnson and Keerthi's method: a simplex within the cores' difference closes in on the origin.
#include "kernels/collision/convex.h"

namespace shoal::collision {
namespace {

constexpr int kMostSteps = 48;
// Cores nearer than this share of their scale meet.
constexpr double kMeeting = 1e-13;
// A triangle whose angle has a smaller squared sine is left to its edges.
constexpr double kSliver = 1e-16;

struct Corner {
  Vector difference;
  Vector onB;
};

struct Simplex {
  Corner corners[4];
  double weights[4];
  int count;
  // Its point that is nearest to the origin.
  Vector nearest;
};

// Each of these finds the origin's foot on the corners' line, plane or space, and fails if that is outside.
bool solveSegment(Simplex& simplex) {
  const Vector a = simplex.corners[0].difference;
  const Vector edge = simplex.corners[1].difference - a;
  const double share = -dot(a, edge) / squared(edge);
  if (!(share > 0 && share < 1)) return false;
  simplex.weights[0] = 1 - share;
  simplex.weights[1] = share;
  // Taking the edge out again keeps the direction true when the distance is tiny.
  simplex.nearest = across(a + edge * share, edge);
  return true;
}

bool solveTriangle(Simplex& simplex) {
  const Vector a = simplex.corners[0].difference;
  const Vector ab = simplex.corners[1].difference - a;
  const Vector ac = simplex.corners[2].difference - a;
  const Vector normal = cross(ab, ac);
  const double area = squared(normal);
  if (!(area > kSliver * squared(ab) * squared(ac))) return false;
  double* weights = simplex.weights;
  weights[1] = dot(cross(ac, a), normal) / area;
  weights[2] = dot(cross(a, ab), normal) / area;
  weights[0] = 1 - weights[1] - weights[2];
  simplex.nearest = normal * (dot(a, normal) / area);
  return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0;
}

bool solveTetrahedron(Simplex& simplex) {
  const Vector a = simplex.corners[0].difference;
  Vector edges[3];
  for (int edge = 0; edge < 3; edge++) edges[edge] = simplex.corners[edge + 1].difference - a;
  const double volume = dot(edges[0], cross(edges[1], edges[2]));
  if (!(volume * volume > kSliver * kSliver * squared(edges[0]) * squared(edges[1]) * squared(edges[2])))
    return false;
  simplex.weights[0] = 1;
  Vector reached = a;
  for (int edge = 0; edge < 3; edge++) {
    const double weight = -dot(a, cross(edges[(edge + 1) % 3], edges[(edge + 2) % 3])) / volume;
    if (!(weight >= 0)) return false;
    simplex.weights[edge + 1] = weight;
    simplex.weights[0] -= weight;
    reached = reached + edges[edge] * weight;
  }
  simplex.nearest = {};
  // A flat one has noise for weights, and they do not lead to the origin.
  return simplex.weights[0] >= 0 && squared(reached) <= kSliver * squared(a);
}

// Tries every face that has the new corner, which is slower than telling regions apart but cannot misjudge
// one. Returns false if none is nearer.
bool improve(Simplex& simplex, const Corner& added) {
  const Simplex old = simplex;
  bool isNearer = false;
  for (int subset = 0; subset < 1 << old.count; subset++) {
    Simplex face;
    face.corners[0] = added;
    face.weights[0] = 1;
    face.count = 1;
    face.nearest = added.difference;
    for (int corner = 0; corner < old.count; corner++) {
      if (subset >> corner & 1) face.corners[face.count++] = old.corners[corner];
    }
    const bool isInside = face.count == 1   ? true
                          : face.count == 2 ? solveSegment(face)
                          : face.count == 3 ? solveTriangle(face)
                                            : solveTetrahedron(face);
    if (!isInside || !(squared(face.nearest) < squared(simplex.nearest))) continue;
    simplex = face;
    isNearer = true;
  }
  return isNearer;
}

ClosestPoints closestToPoint(Vector point, const Convex& box) {
  const Vector local = box.rotation.undo(point - box.center);
  const Vector inside = lower(upper(local, -box.half), box.half);
  return {box.center + box.rotation.apply(inside), box.rotation.apply(local - inside)};
}

ClosestPoints closestBySimplex(const Convex& a, const Convex& b, double meeting) {
  const Vector offset = a.center - b.center;
  const auto cornerToward = [&](Vector direction) {
    const Vector onB = b.support(-direction);
    return Corner{offset + a.support(direction) - onB, onB};
  };
  const Corner first = cornerToward(-offset);
  Simplex simplex{{first}, {1}, 1, first.difference};
  for (int step = 0; step < kMostSteps && simplex.count < 4; step++) {
    const Vector nearest = simplex.nearest;
    const double distance = length(nearest);
    if (distance <= meeting) break;
    const Corner corner = cornerToward(-nearest);
    const bool isBest = dot(nearest, nearest - corner.difference) <= distance * meeting;
    if (isBest || !improve(simplex, corner)) break;
  }
  Vector onB{};
  for (int corner = 0; corner < simplex.count; corner++)
    onB = onB + simplex.corners[corner].onB * simplex.weights[corner];
  return {b.center + onB, simplex.nearest};
}

double sumOf(Vector vector) {
  return dot(absolute(vector), {1, 1, 1});
}

}  // namespace

double scaleOf(const Convex& a, const Convex& b) {
  const Vector* corners = b.rotation.axes;
  const double size =
      b.isTriangle ? sumOf(corners[0]) + sumOf(corners[1]) + sumOf(corners[2]) : sumOf(b.half);
  return sumOf(a.center - b.center) + sumOf(a.half) + size;
}

ClosestPoints closestPoints(const Convex& a, const Convex& b) {
  if (a.hasPointCore() && b.hasPointCore()) return {b.center, a.center - b.center};
  const double meeting = kMeeting * scaleOf(a, b);
  ClosestPoints closest;
  if (b.hasPointCore()) {
    closest = {b.center, -closestToPoint(b.center, a).toA};
  } else {
    closest =
        a.hasPointCore() && !b.isTriangle ? closestToPoint(a.center, b) : closestBySimplex(a, b, meeting);
  }
  if (squared(closest.toA) <= meeting * meeting) closest.toA = {};
  return closest;
}

}  // namespace shoal::collision
