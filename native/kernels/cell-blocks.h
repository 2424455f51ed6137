// Groups nodes into blocks, and finds the blocks that a view takes in.
#pragma once

#include "kernels/encoder-memory.h"

namespace shoal {

class CellBlocks {
 public:
  // Starts a tick: frees the blocks that emptied last tick, and counts every active node into its block.
  CellBlocks(const EncoderMemory& memory, Span<uint8_t> state);

  // Those in use are among these.
  Span<Block> blocks() const { return memory_.blocks.slice(0, header_.blockEnd); }

  bool sees(const View& view, const Block& block) const;

  // Visits once each block that either view may see, and perhaps others. Either view may be off.
  template <typename Visit>
  void forEachNear(const View& first, const View& second, Visit visit) const {
    const Box firstBox = boxOf(first);
    const Box secondBox = boxOf(second);
    if (firstBox.volume() + secondBox.volume() > header_.blockEnd) {
      for (uint32_t id = 0; id < header_.blockEnd; id++) visit(id, memory_.blocks[id]);
      return;
    }
    const auto visitCell = [&](const Cell& cell) {
      for (uint32_t id = entryOf(cell) - 1; id != kNone; id = memory_.blocks[id].nextInCell)
        visit(id, memory_.blocks[id]);
    };
    visitCell(kEverywhere);
    firstBox.forEach(visitCell);
    secondBox.forEach([&](const Cell& cell) {
      if (!firstBox.contains(cell)) visitCell(cell);
    });
  }

 private:
  // The cell of the nodes that have no position.
  static constexpr Cell kEverywhere = {{INT32_MIN, 0, 0}};

  // Both corners are included.
  struct Box {
    Cell low;
    Cell high;

    double volume() const;
    bool contains(const Cell& cell) const;

    template <typename Visit>
    void forEach(Visit visit) const {
      for (int32_t z = low.along[2]; z <= high.along[2]; z++) {
        for (int32_t y = low.along[1]; y <= high.along[1]; y++) {
          for (int32_t x = low.along[0]; x <= high.along[0]; x++) visit(Cell{{x, y, z}});
        }
      }
    }
  };

  double inCells(float position) const;
  Box boxOf(const View& view) const;
  void recycle();
  void indexCells();
  void link(uint32_t id);
  uint32_t& entryOf(const Cell& cell) const;
  uint32_t blockFor(const Cell& cell, uint8_t table, uint8_t layer);
  void countNodes(uint8_t tableIndex, Span<uint8_t> state, Span<uint32_t> blockOfRow);

  const EncoderMemory& memory_;
  EncoderHeader& header_;
  const double cellsPerUnit_;
  bool isFlat_ = true;
  uint32_t freeCount_ = 0;
  Span<uint32_t> cellTable_;
};

}  // namespace shoal
