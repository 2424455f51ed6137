#include "kernels/collision/queries.h"

namespace shoal::collision {
namespace {

// Calls `ask(search, shape, row)` for each probe from `first`, until it returns false.
template <typename Ask>
size_t askEach(const Index& index, const Query& query, Span<Probe> probes, size_t first, Ask ask) {
  Search search(index, query.mask);
  Convex shape{{}, query.half, query.radius, Rotation::of(query.rotation, query.rotationW)};
  size_t row = first;
  for (; row < probes.size; row++) {
    shape.center = probes[row].origin;
    search.ignored = probes[row].ignored;
    if (!ask(search, shape, row)) break;
  }
  return row;
}

}  // namespace

void writeHit(const Hit& hit, Span<double> hits, size_t row) {
  const auto& [distance, point, normal] = hit.touch;
  const double values[kHitColumns] = {hit.node, distance, point.x,  point.y,
                                      point.z,  normal.x, normal.y, normal.z};
  // Adding zero leaves no −0.
  for (size_t column = 0; column < kHitColumns; column++)
    hits[column * (hits.size / kHitColumns) + row] = values[column] + 0.0;
}

size_t overlapEach(const Index& index, const Query& query, Span<Probe> probes, size_t first,
                   Span<uint32_t> starts, Span<double> nodes, Span<Item> spare) {
  const Span<Identity> identities = index.memory.identities;
  return askEach(index, query, probes, first, [&](const Search& search, const Convex& shape, size_t row) {
    const Span<Item> found = spare.slice(0, search.overlapping(shape, spare));
    size_t used = starts[row];
    if (used + found.size > nodes.size) return false;
    sortByNumber(found, spare.slice(found.size, found.size),
                 [&](uint32_t entry) { return identities[entry].number; });
    for (const Item item : found) nodes.data[used++] = identities[item.entry].handle;
    starts[row + 1] = used;
    return true;
  });
}

void nearestEach(const Index& index, const Query& query, Span<Probe> probes, Span<double> hits) {
  askEach(index, query, probes, 0, [&](const Search& search, const Convex& shape, size_t row) {
    writeHit(search.nearest(shape, query.limit, 0), hits, row);
    return true;
  });
}

void castEach(const Index& index, const Query& query, Span<Probe> probes, Span<double> hits) {
  askEach(index, query, probes, 0, [&](const Search& search, const Convex& shape, size_t row) {
    const Vector direction = probes[row].direction;
    const double size = length(direction);
    writeHit(size > 0 ? search.cast(shape, direction / size, query.limit) : search.nearest(shape, 0, 0), hits,
             row);
    return true;
  });
}

}  // namespace shoal::collision
