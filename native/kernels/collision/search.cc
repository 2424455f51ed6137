#include "kernels/collision/search.h"

namespace shoal::collision {

size_t Search::overlapping(const Convex& shape, Span<Item> found) const {
  size_t near = 0;
  walkTouching(index.tree, Nearness(shape.coreBounds(), shape.radius), layers_, [&](uint32_t entry) {
    found[near++].entry = entry;
    return false;
  });
  // In a loop of their own, the entries' cache misses overlap.
  const bool isSphere = shape.hasPointCore();
  size_t count = 0;
  for (const Item item : found.slice(0, near)) {
    const Body& body = index.memory.bodies[item.entry];
    found.data[count] = item;
    if (isSphere && body.form == Form::kPoint) {
      count += admits(item.entry) & (length(shape.center - vectorOf(body.center)) <= shape.radius);
    } else {
      count += admits(item.entry) && index.overlaps(shape, item.entry);
    }
  }
  return count;
}

// `test(entry, limit, touch)` says whether an entry is within the limit.
template <typename Metric, typename Test>
Hit Search::best(const Metric& metric, double limit, Test test) const {
  Record record{limit};
  Hit hit;
  walkBest(index.tree, metric, layers_, record, [&](uint32_t entry) {
    Touch touch;
    if (!admits(entry) || !test(entry, record.distance, touch)) return;
    const Identity identity = index.memory.identities[entry];
    if (!record.losesTo(touch.distance, identity.number)) return;
    record = {touch.distance, identity.number};
    hit = {identity.handle, entry, touch};
  });
  return hit;
}

Hit Search::nearest(const Convex& shape, double within, double floor) const {
  return best(Nearness(shape.coreBounds(), shape.radius), within,
              [&](uint32_t entry, double limit, Touch& touch) {
                if (!index.separation(shape, entry, limit, touch)) return false;
                touch.distance = greatest(floor, touch.distance);
                return true;
              });
}

Hit Search::cast(const Convex& shape, Vector motion, double limit, const Facing& facing,
                 double seconds) const {
  const Bounds reach = shape.bounds().grown(vectorOf(index.header.fastest) * seconds);
  return best(Approach(reach, motion), limit, [&](uint32_t entry, double most, Touch& touch) {
    if (seconds == 0) return index.cast(shape, motion, most, entry, facing, touch);
    const Vector relative = motion - index.velocityOf(entry) * seconds;
    return squared(relative) > 0 &&
           index.cast(shape, relative, most, entry, Facing::against(relative), touch);
  });
}

}  // namespace shoal::collision
