// Each surface that a character meets becomes a plane, and it heads for the point nearest to its target that
// all the planes allow. That point moves smoothly with the target, so corners do not jitter. It rests a skin
// from surfaces but casts with half a skin, so it does not catch on the seams of what it slides along.
#include "kernels/collision/slide.h"

namespace shoal::collision {
namespace {

// Shares of the skin.
constexpr double kCastSkin = 0.5;
constexpr double kSettled = 1e-3;
constexpr double kRounding = 1e-7;
// A wedge that would throw a character out by more than this many times its overlap holds it instead.
constexpr double kMostLeverage = 32;
// Normals whose angle has a smaller squared sine are parallel.
constexpr double kParallel = 1e-12;

// Allows the points whose dot product with the normal is at least the offset.
struct Plane {
  Vector normal;
  double offset;

  double shortfall(Vector point) const { return offset - dot(normal, point); }
};

// Finds the allowed point nearest to `point`, on the `held` planes whose normals span `basis`. Whichever
// plane a best point so far breaks, the next best lies on it.
bool project(Vector& point, const Plane* planes, size_t count, double rounding, Vector* basis, size_t held) {
  const Vector target = point;
  for (size_t index = 0; index < count; index++) {
    if (planes[index].shortfall(point) <= rounding) continue;
    Vector free = planes[index].normal;
    for (size_t axis = 0; axis < held; axis++) free = across(free, basis[axis]);
    if (held == 3 || !(squared(free) > kParallel)) return false;
    basis[held] = free;
    point = target + free * (planes[index].shortfall(target) / squared(free));
    if (!project(point, planes, index, rounding, basis, held + 1)) return false;
  }
  return true;
}

class Slider {
 public:
  Slider(const Search& search, const Convex& shape, double skin, Moved& moved)
      : search_(search), shape_(shape), skin_(skin), moved_(moved) {}

  Vector position() const { return shape_.center; }
  size_t touched() const { return touched_; }

  Hit cast(Vector motion, const Facing& facing) const {
    Convex padded = shape_;
    padded.radius += kCastSkin * skin_;
    return search_.cast(padded, motion, 1, facing);
  }

  void slide(Vector motion) {
    start_ = position();
    planeCount_ = 0;
    isWedged_ = false;
    while (planeCount_ < kMostSurfaces) {
      const Vector step = start_ + goalFor(motion) - position();
      const bool isStep = length(step) > kRounding * skin_;
      Hit hit = isStep ? cast(step, Facing::against(step)) : Hit{};
      const double share = hit.node != 0 ? hit.touch.distance : 1;
      if (isStep) shape_.center = position() + step * share;
      travelled_ += share * length(step);
      if (hit.node != 0) {
        meet(hit, gapTo(hit));
        continue;
      }
      if (isWedged_) return;
      hit = search_.nearest(shape_, (1 - kSettled) * skin_, -kInfinity);
      if (hit.node == 0) return;
      meet(hit, hit.touch.distance);
    }
  }

 private:
  // A cast that went anywhere stopped at its own skin.
  double gapTo(const Hit& hit) const {
    if (hit.touch.distance > 0) return kCastSkin * skin_;
    const Vector normal = hit.touch.normal;
    return dot(position() + shape_.support(-normal) - hit.touch.point, normal) - shape_.radius;
  }

  void meet(Hit hit, double gap) {
    const Vector normal = hit.touch.normal;
    planes_[planeCount_++] = {normal, dot(normal, position() - start_) + skin_ - gap};
    for (size_t index = 0; index < touched_; index++) {
      if (reported_[index].node == hit.node && dot(reported_[index].touch.normal, normal) > 0.999) return;
    }
    if (touched_ == kMostSurfaces) return;
    hit.touch.distance = travelled_;
    reported_[touched_] = hit;
    writeHit(hit, {moved_.touched[touched_++], kHitColumns}, 0);
  }

  // From `start_`, as the planes are.
  Vector goalFor(Vector target) {
    const Vector here = position() - start_;
    const double rounding = kRounding * skin_;
    double overlap = 0;
    for (size_t index = 0; index < planeCount_; index++)
      overlap = greatest(overlap, planes_[index].shortfall(here));
    Vector basis[3];
    Vector goal = target;
    const double farthest = length(target - here) + kMostLeverage * overlap + skin_;
    if (project(goal, planes_, planeCount_, rounding, basis, 0) && length(goal - here) <= farthest)
      return goal;

    // There is no room for a skin all round, so it only keeps from going deeper.
    isWedged_ = true;
    for (size_t index = 0; index < planeCount_; index++)
      planes_[index].offset = least(planes_[index].offset, dot(planes_[index].normal, here));
    goal = target;
    return project(goal, planes_, planeCount_, rounding, basis, 0) ? goal : here;
  }

  const Search& search_;
  Convex shape_;
  const double skin_;
  Moved& moved_;
  Vector start_{};
  Plane planes_[kMostSurfaces];
  size_t planeCount_ = 0;
  Hit reported_[kMostSurfaces];
  size_t touched_ = 0;
  double travelled_ = 0;
  bool isWedged_ = false;
};

}  // namespace

int moveAndSlide(const Index& index, uint32_t entry, const Move& move, Span<uint32_t> matrix, Moved& moved) {
  if (entry >= index.header.entries || index.memory.bodies[entry].handle != move.node) return kTakesNoPart;
  const Body body = index.memory.bodies[entry];
  if (body.form == Form::kAbsent) return kTakesNoPart;
  if (body.form == Form::kMesh) return kIsMesh;
  Search search(index, matrix.size > 0 ? matrix.slice(body.layer * kMaskWords, kMaskWords).data : move.mask);
  search.ignored = move.node;
  search.alsoIgnored = move.ignored;
  Convex shape = index.convexOf(entry);
  if (move.hasStart != 0) shape.center = move.start;

  Slider slider(search, shape, move.skin, moved);
  // Out of any overlap first, so that the motion is not spent on that.
  slider.slide({});
  slider.slide(move.motion);
  moved.position = slider.position();
  // It rests half a skin above the cast's own, and farther than that straight down a slope.
  const Vector up = move.up / length(move.up);
  Hit ground = slider.cast(up * (-2 * move.skin), {up, move.flatness});
  ground.touch.distance *= 2 * move.skin;
  writeHit(ground, {moved.ground, kHitColumns}, 0);
  return slider.touched();
}

}  // namespace shoal::collision
