#include "kernels/flock-grid.h"

namespace shoal {
namespace {

// Cells are a little wider than the radius, so that no rounding puts neighbours two cells apart.
constexpr double kMargin = 1.0001;
constexpr int32_t kCellsAlong[3] = {kCellsPerRadius, 1, 1};
// A band has about this many boids, so that sorting it stays in the cache.
constexpr uint32_t kBoidsPerBand = 8192;
// Bounds further from 0 than this many radii would cost cells their precision, and are no use as an origin.
constexpr double kFarthestOrigin = 1e8;

uint32_t mostCells(uint32_t count) {
  return 4 * count + 128;
}

}  // namespace

uint32_t chunksOf(uint32_t count, uint32_t perChunk) {
  return (count + perChunk - 1) / perChunk;
}

Grid::Grid(const FlockSettings& settings, uint32_t count) {
  if (!(settings.radius > 0)) refuse("a flock's radius must be above 0");
  const double width = settings.radius * kMargin;
  // Sizes in radii. One more than the bounds need keeps opposite walls apart, and three is the least at which
  // a cell's neighbours on either side are different cells.
  double radii[3];
  for (int axis = 0; axis < 3; axis++) {
    const double min = settings.min[axis];
    const double extent = (settings.max[axis] - min) / width + 2;
    radii[axis] = extent > 3 ? uint32_t(least<double>(extent, mostCells(count))) : 3;
    origin[axis] = __builtin_fabs(min) < kFarthestOrigin * width ? min : 0;
    cellsPerUnit[axis] = kCellsAlong[axis] / width;
  }
  while (kCellsPerRadius * radii[0] * radii[1] * radii[2] > mostCells(count)) {
    double* longest = &radii[2];
    if (radii[1] > *longest) longest = &radii[1];
    if (radii[0] > *longest) longest = &radii[0];
    *longest = greatest<uint32_t>(3, *longest * 0.75);
  }
  for (int axis = 0; axis < 3; axis++) size[axis] = radii[axis] * kCellsAlong[axis];
  cells = size[0] * size[1] * size[2];

  const uint32_t wanted = least(kMostBands, 2 * (count / kBoidsPerBand) + 1);
  bandShift = 0;
  while ((cells - 1) >> bandShift >= wanted) bandShift++;
  bands = ((cells - 1) >> bandShift) + 1;
}

FlockScratch::FlockScratch(Carver& carver, uint32_t count)
    : order(carver.take<uint32_t>(count)),
      cellOfRow(carver.take<uint32_t>(count)),
      banded(carver.take<uint32_t>(count)),
      bandCounts(carver.take<uint32_t>(size_t{chunksOf(count, kRowsPerChunk)} * kMostBands)),
      sortedCell(carver.take<uint32_t>(count)) {
  for (Span<float>& column : sorted) column = carver.take<float>(count + kPadding);
  cellStart = carver.take<uint32_t>(mostCells(count) + 1);
}

}  // namespace shoal
