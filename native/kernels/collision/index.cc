#include "kernels/collision/index.h"

namespace shoal::collision {
namespace {

Convex seenFrom(const Convex& frame, Convex shape) {
  shape.center = frame.rotation.undo(shape.center - frame.center);
  for (Vector& axis : shape.rotation.axes) axis = frame.rotation.undo(axis);
  return shape;
}

void leaveFrame(const Convex& frame, Touch& touch) {
  touch.point = frame.center + frame.rotation.apply(touch.point);
  touch.normal = frame.rotation.apply(touch.normal);
}

}  // namespace

IndexMemory::IndexMemory(Carver& carver, uint32_t entries)
    : header(carver.take<IndexHeader>(1)),
      bodies(carver.take<Body>(entries)),

      nodes(carver.take<Node>(Tree::nodesFor(entries))),
      items(carver.take<Item>(entries)),
      spare(carver.take<Item>(entries)),
      details(carver.take<Detail>(entries)) {}

Index::Index(Carver carver, const IndexHeader& given, Span<uint8_t> meshes)
    : header(given),
      memory(carver, header.entries),
      meshes(meshes),
      tree(memory.nodes, least(header.count, header.entries), header.axes, header.hasOnlyPoints) {}

Convex Index::convexOf(uint32_t entry) const {
  const Body& body = memory.bodies[entry];
  if (body.form == Form::kPoint) return {vectorOf(body.center), {}, 0, {}};
  const Detail& detail = memory.details[entry];
  return {vectorOf(body.center), vectorOf(detail.half), detail.radius,
          Rotation::of(vectorOf(detail.rotation), detail.rotation[3])};
}

Mesh Index::meshOf(uint32_t entry) const {
  const size_t offset = meshOffset(meshes, memory.bodies[entry].mesh);
  return Mesh(meshes.slice(offset, meshes.size - offset));
}

Bounds Index::sweptBoundsOf(uint32_t entry) const {
  Convex shape = convexOf(entry);
  if (isMesh(entry)) {
    const Bounds own = meshOf(entry).bounds();
    shape.center = shape.center + shape.rotation.apply((own.low + own.high) * 0.5);
    shape.half = (own.high - own.low) * 0.5;
  }
  return shape.bounds().swept(velocityOf(entry) * -header.dt);
}

bool Index::overlaps(const Convex& shape, uint32_t entry) const {
  const Convex own = convexOf(entry);
  return isMesh(entry) ? meshOf(entry).overlaps(seenFrom(own, shape)) : collision::overlaps(shape, own);
}

bool Index::separation(const Convex& shape, uint32_t entry, double within, Touch& touch) const {
  const Convex own = convexOf(entry);
  if (!isMesh(entry)) {
    touch = collision::separation(shape, own, isFlat());
    return touch.distance <= within;
  }
  if (!meshOf(entry).separation(seenFrom(own, shape), within, touch)) return false;
  leaveFrame(own, touch);
  return true;
}

bool Index::cast(const Convex& shape, Vector motion, double limit, uint32_t entry, const Facing& facing,
                 Touch& touch) const {
  const Convex own = convexOf(entry);
  if (!isMesh(entry))
    return collision::cast(shape, motion, limit, own, isFlat(), touch) && facing.admits(touch.normal);
  const Facing turned{own.rotation.undo(facing.direction), facing.least};
  if (!meshOf(entry).cast(seenFrom(own, shape), own.rotation.undo(motion), limit, turned, touch))
    return false;
  leaveFrame(own, touch);
  return true;
}

}  // namespace shoal::collision
