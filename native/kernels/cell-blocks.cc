#include "kernels/cell-blocks.h"

#include <string.h>

namespace shoal {
namespace {

// Cell coordinates stop here, so that they fit an integer.
constexpr double kFarthestCell = 1e9;

double bounded(double cells) {
  return cells > -kFarthestCell ? least(cells, kFarthestCell) : -kFarthestCell;
}

int32_t roundDown(double cells) {
  return int32_t(cells) - (cells < int32_t(cells));
}

bool isSame(const Cell& first, const Cell& second) {
  return memcmp(&first, &second, sizeof first) == 0;
}

bool isInUse(const Block& block) {
  return block.count > 0 || block.previousCount > 0;
}

template <typename T>
const T* columnOrNull(Span<uint8_t> state, uint32_t at, uint32_t count) {
  return at == kNone ? nullptr : state.as<T>(at, count).data;
}

}  // namespace

CellBlocks::CellBlocks(const EncoderMemory& memory, Span<uint8_t> state)
    : memory_(memory), header_(memory.header[0]), cellsPerUnit_(1 / memory.plan.cellSize) {
  recycle();
  indexCells();
  size_t firstRow = 0;
  for (size_t index = 0; index < memory.tables.size; index++) {
    const SentTable& table = memory.tables[index];
    isFlat_ &= table.positionAt[2] == kNone;
    countNodes(index, state, memory.blockOfRow.slice(firstRow, table.capacity));
    firstRow += table.capacity;
  }
}

bool CellBlocks::sees(const View& view, const Block& block) const {
  if (view.occupant == 0) return false;
  const bool isMasked = memory_.tables[block.table].layerAt != kNone;
  if (isMasked && (view.mask[block.layer / 32] >> block.layer % 32 & 1) == 0) return false;
  if (isSame(block.cell, kEverywhere)) return true;
  // In cells, from the centre to the nearest point of the block's.
  double squared = 0;
  for (int axis = 0; axis < (isFlat_ ? 2 : 3); axis++) {
    const double offset = inCells(view.center[axis]) - block.cell.along[axis];
    const double gap = greatest(0.0, greatest(-offset, offset - 1));
    squared += gap * gap;
  }
  const double radius = view.radius * cellsPerUnit_;
  return radius >= 0 && squared <= radius * radius;
}

double CellBlocks::Box::volume() const {
  double volume = 1;
  for (int axis = 0; axis < 3; axis++) volume *= greatest(0.0, 1.0 + high.along[axis] - low.along[axis]);
  return volume;
}

bool CellBlocks::Box::contains(const Cell& cell) const {
  bool isInside = true;
  for (int axis = 0; axis < 3; axis++) {
    isInside &= cell.along[axis] >= low.along[axis] && cell.along[axis] <= high.along[axis];
  }
  return isInside;
}

double CellBlocks::inCells(float position) const {
  return bounded(position * cellsPerUnit_);
}

CellBlocks::Box CellBlocks::boxOf(const View& view) const {
  if (view.occupant == 0 || !(view.radius >= 0)) return {{{0, 0, 0}}, {{-1, -1, -1}}};
  // A little wider than the radius, so that rounding never leaves out a cell that `sees` takes in.
  const double reach = view.radius * cellsPerUnit_ + 1e-5;
  Box box = {};
  for (int axis = 0; axis < (isFlat_ ? 2 : 3); axis++) {
    box.low.along[axis] = roundDown(bounded(inCells(view.center[axis]) - reach));
    box.high.along[axis] = roundDown(bounded(inCells(view.center[axis]) + reach));
  }
  return box;
}

// A block that emptied was dropped by its viewers in that tick, so its id is free in the next. Low ids go
// first, since they are shorter on the wire.
void CellBlocks::recycle() {
  for (uint32_t id = blocks().size; id-- > 0;) {
    Block& block = memory_.blocks[id];
    block.previousCount = block.count;
    block.count = 0;
    block.needsDelta = false;
    block.needsBaseline = false;
    if (isInUse(block)) continue;
    if (id + 1 == header_.blockEnd) {
      header_.blockEnd--;
    } else {
      memory_.freeBlocks[freeCount_++] = id;
    }
  }
}

// The table is as large as the blocks need, so a small room touches little of it.
void CellBlocks::indexCells() {
  size_t size = 16;
  while (size <= 2 * size_t{header_.blockEnd}) size *= 2;
  cellTable_ = memory_.cellTable.slice(0, size);
  memset(cellTable_.data, 0, size * sizeof(uint32_t));
  for (uint32_t id = 0; id < header_.blockEnd; id++) {
    if (isInUse(memory_.blocks[id])) link(id);
  }
}

void CellBlocks::link(uint32_t id) {
  Block& block = memory_.blocks[id];
  uint32_t& entry = entryOf(block.cell);
  block.nextInCell = entry - 1;
  entry = id + 1;
}

uint32_t& CellBlocks::entryOf(const Cell& cell) const {
  uint64_t hash = 0;
  for (const int32_t along : cell.along) hash = (hash + uint32_t(along)) * 0x9e3779b97f4a7c15;
  for (size_t probe = hash >> 32;; probe++) {
    uint32_t& entry = cellTable_.data[probe & (cellTable_.size - 1)];
    if (entry == 0 || isSame(memory_.blocks[entry - 1].cell, cell)) return entry;
  }
}

uint32_t CellBlocks::blockFor(const Cell& cell, uint8_t table, uint8_t layer) {
  for (uint32_t id = entryOf(cell) - 1; id != kNone; id = memory_.blocks[id].nextInCell) {
    if (memory_.blocks[id].table == table && memory_.blocks[id].layer == layer) return id;
  }
  if (freeCount_ == 0 && 2 * size_t{header_.blockEnd} >= cellTable_.size) indexCells();
  const uint32_t id = freeCount_ > 0 ? memory_.freeBlocks[--freeCount_] : header_.blockEnd++;
  Block& block = memory_.blocks[id];
  block = {};
  block.cell = cell;
  block.table = table;
  block.layer = layer;
  link(id);
  return id;
}

void CellBlocks::countNodes(uint8_t tableIndex, Span<uint8_t> state, Span<uint32_t> blockOfRow) {
  const SentTable& table = memory_.tables[tableIndex];
  const uint32_t count = state.as<uint32_t>(table.countAt, 1)[0];
  const uint8_t* layers = columnOrNull<uint8_t>(state, table.layerAt, count);
  const uint8_t* inactive = columnOrNull<uint8_t>(state, table.inactiveAt, count);
  const float* positions[3];
  for (int axis = 0; axis < 3; axis++)
    positions[axis] = columnOrNull<float>(state, table.positionAt[axis], count);

  // Neighbouring rows are usually in one block.
  uint32_t id = kNone;
  for (uint32_t row = 0; row < count; row++) {
    if (inactive && inactive[row]) {
      blockOfRow[row] = kNone;
      continue;
    }
    Cell cell = kEverywhere;
    for (int axis = 0; axis < 3; axis++) {
      if (positions[axis]) cell.along[axis] = roundDown(inCells(positions[axis][row]));
    }
    const uint8_t layer = layers ? layers[row] : 0;
    if (id == kNone || !isSame(memory_.blocks[id].cell, cell) || memory_.blocks[id].layer != layer) {
      id = blockFor(cell, tableIndex, layer);
    }
    memory_.blocks[id].count++;
    blockOfRow[row] = id;
  }
}

}  // namespace shoal
