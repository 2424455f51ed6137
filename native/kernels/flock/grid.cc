#include "kernels/flock/grid.h"

namespace shoal {
namespace {

// Cells are a little wider than the radius, so that no rounding puts neighbours two cells apart.
constexpr double kMargin = 1.0001;
constexpr int32_t kCellsAlong[3] = {kCellsPerRadius, 1, 1};
// The least size, in radii, at which a cell's neighbours on either side are different cells.
constexpr uint32_t kLeastRadii = 3;
// A band has about this many boids, so that sorting it stays in the cache.
constexpr uint32_t kBoidsPerBand = 4096;
// Bounds further from 0 than this many radii would cost cells their precision, and are no use as an origin.
constexpr double kFarthestOrigin = 1e8;

uint32_t mostCells(uint32_t count) {
  return 4 * count + 128;
}

// With wrapping bounds, the grid must come round exactly when the boids do. Returns how many radii wide to
// take the bounds for: a multiple of the grid's size, or 0, which puts everything in one cell.
double periodOf(double radii, double size) {
  return radii >= size ? size * uint32_t(least(radii, kFarthestOrigin) / size) : 0;
}

}  // namespace

uint32_t chunksOf(uint32_t count, uint32_t perChunk) {
  return (count + perChunk - 1) / perChunk;
}

Grid::Grid(const FlockSettings& settings, uint32_t count) {
  if (!(settings.radius > 0)) refuse("a flock's radius must be above 0");
  if (settings.axes != 2 && settings.axes != 3) refuse("a flock has 2 or 3 axes");
  const bool wraps = settings.edges == Edges::kWrap;
  const double width = settings.radius * kMargin;
  double extents[3];
  double radii[3] = {1, 1, 1};
  for (uint32_t axis = 0; axis < settings.axes; axis++) {
    extents[axis] = double{settings.max[axis]} - settings.min[axis];
    // Without wrapping, an empty cell more keeps opposite walls apart.
    const double wanted = extents[axis] / width + (wraps ? 0 : 2);
    radii[axis] = wanted > kLeastRadii ? uint32_t(least<double>(wanted, mostCells(count))) : kLeastRadii;
  }
  while (kCellsPerRadius * radii[0] * radii[1] * radii[2] > mostCells(count)) {
    double* longest = &radii[2];
    if (radii[1] > *longest) longest = &radii[1];
    if (radii[0] > *longest) longest = &radii[0];
    *longest = greatest<uint32_t>(kLeastRadii, *longest * 0.75);
  }

  for (uint32_t axis = 0; axis < 3; axis++) {
    size[axis] = radii[axis] * kCellsAlong[axis];
    const double min = settings.min[axis];
    origin[axis] = __builtin_fabs(min) < kFarthestOrigin * width ? min : 0;
    const bool isPeriodic = wraps && axis < settings.axes;
    const double period = isPeriodic ? periodOf(extents[axis] / width, radii[axis]) : 0;
    cellsPerUnit[axis] = kCellsAlong[axis] * (!isPeriodic  ? 1 / width
                                              : period > 0 ? period / extents[axis]
                                                           : 0);
  }
  cells = size[0] * size[1] * size[2];

  const uint32_t wanted = least(kMostBands, 2 * (count / kBoidsPerBand) + 1);
  bandShift = 0;
  while (cells >> bandShift >= wanted) bandShift++;
  bands = (cells >> bandShift) + 1;
}

FlockScratch::FlockScratch(Carver& carver, uint32_t count)
    : order(carver.take<uint32_t>(count)),
      cells(carver.take<uint32_t>(count)),
      banded(carver.take<Located>(count)),
      bandCounts(carver.take<uint32_t>(size_t{chunksOf(count, kRowsPerChunk)} * kMostBands)) {
  for (Span<float>& column : sorted) column = carver.take<float>(count + kPadding);
  speciesBits = carver.take<uint32_t>(count + kPadding);
  cellStart = carver.take<uint32_t>(mostCells(count) + 1);
}

}  // namespace shoal
