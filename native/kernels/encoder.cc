#include "kernels/encoder.h"

#include "kernels/bit-writer.h"
#include "kernels/block-coder.h"
#include "kernels/cell-blocks.h"

namespace shoal {
namespace {

// A record's head, and the BitWriter's wide store after it.
constexpr size_t kRecordSlack = 16;

// Visits what a client must be told of each block. No list of what it holds is kept: that follows from its
// last view.
template <typename Visit>
void forEachRecord(const CellBlocks& cells, const View& last, const View& view, Visit visit) {
  cells.forEachNear(view, last, [&](uint32_t id, Block& block) {
    const bool had = block.previousCount > 0 && cells.sees(last, block);
    const bool has = block.count > 0 && cells.sees(view, block);
    if (had || has)
      visit(!has ? Operation::kDrop : had ? Operation::kDelta : Operation::kBaseline, id, block);
  });
}

// Returns where the frame ends, or 0 if it does not fit.
size_t writeFrame(const EncoderMemory& memory, const CellBlocks& cells, const View& last, const View& view,
                  Span<uint8_t> prefix, Span<uint8_t> frames, size_t start) {
  BitWriter out(frames, start);
  bool fits = true;
  const auto hasRoom = [&](size_t length) {
    return fits = fits && out.finish() + length + kRecordSlack <= frames.size;
  };
  if (!hasRoom(prefix.size)) return 0;
  out.bytes(prefix);
  if (last.occupant == 0) out.varint(recordHead(Operation::kReset, 0));
  forEachRecord(cells, last, view, [&](Operation operation, uint32_t id, const Block& block) {
    if (operation == Operation::kDrop) {
      if (hasRoom(0)) out.varint(recordHead(operation, id));
      return;
    }
    const Span<uint8_t> record = operation == Operation::kDelta
                                     ? memory.blockBytes.slice(block.deltaAt, block.deltaLength)
                                     : memory.blockBytes.slice(block.baselineAt, block.baselineLength);
    if (hasRoom(record.size)) out.bytes(record);
  });
  return fits ? out.finish() : 0;
}

}  // namespace

size_t encoderScratchBytes(Span<uint8_t> plan) {
  Carver carver;
  const EncoderMemory measured(plan, carver);
  return carver.used();
}

void encodeFrames(const EncoderMemory& memory, Span<uint8_t> state, Span<uint8_t> texts, Span<Viewer> viewers,
                  Span<uint8_t> prefix, Span<uint8_t> frames) {
  uint32_t& seatEnd = memory.header[0].seatEnd;
  for (size_t seat = viewers.size; seat < seatEnd; seat++) memory.lastViews[seat].occupant = 0;
  seatEnd = viewers.size;

  const CellBlocks cells(memory, state);
  for (size_t seat = 0; seat < viewers.size; seat++) {
    View& last = memory.lastViews[seat];
    if (last.occupant != viewers[seat].view.occupant) last.occupant = 0;
    if (viewers[seat].view.occupant == 0) continue;
    forEachRecord(cells, last, viewers[seat].view, [](Operation operation, uint32_t, Block& block) {
      block.needsDelta |= operation == Operation::kDelta;
      block.needsBaseline |= operation == Operation::kBaseline;
    });
  }
  encodeBlocks(memory, cells.blocks(), state, texts);

  size_t used = 0;
  for (size_t seat = 0; seat < viewers.size; seat++) {
    Viewer& viewer = viewers[seat];
    View& last = memory.lastViews[seat];
    const size_t end =
        viewer.view.occupant == 0 ? 0 : writeFrame(memory, cells, last, viewer.view, prefix, frames, used);
    viewer.frameAt = used;
    viewer.frameLength = end == 0 ? 0 : end - used;
    used += viewer.frameLength;
    last = end == 0 ? View{} : viewer.view;
  }
}

}  // namespace shoal
