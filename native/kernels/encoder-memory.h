// What the state encoder reads and keeps. src/logic/replication packs the plan and the viewers.
#pragma once

#include "kernels/span.h"

namespace shoal {

constexpr uint32_t kNone = 0xffffffff;

enum class ChannelType : uint32_t { kExact1, kExact2, kExact4, kExact8, kQuantised32, kQuantised64, kText };

// One sent column.
struct Channel {
  ChannelType type;
  // A byte offset into the state. For text it is into the texts, where each row has a start and a length.
  uint32_t at;
  double precision;
};

// One sent table. Each `…At` is a byte offset into the state, or kNone for a column that the table lacks.
struct SentTable {
  uint32_t capacity;
  // Its number in handles.
  uint32_t handleTable;
  uint32_t countAt;
  uint32_t slotsAt;
  uint32_t rowsAt;
  uint32_t generationsAt;
  // Without it, no mask hides the table's nodes.
  uint32_t layerAt;
  uint32_t inactiveAt;
  // Without x, its nodes are in view everywhere. Without z, they are in the plane.
  uint32_t positionAt[3];
  uint32_t firstChannel;
  uint32_t channelCount;
  uint32_t unused;
};

// Followed by the tables, then the channels.
struct PlanHeader {
  double cellSize;
  uint32_t tableCount;
  uint32_t channelCount;
  uint32_t seats;
  // The most bytes of text in one tick.
  uint32_t textBytes;
};

struct View {
  // Different for each player who takes the seat; 0 if the seat is sent nothing this tick.
  uint32_t occupant;
  float center[3];
  float radius;
  uint32_t mask[8];
};

struct Viewer {
  View view;
  // Set by the encoder. A length of 0 means that there is no frame.
  uint32_t frameAt;
  uint32_t frameLength;
};

struct Cell {
  int32_t along[3];
};

// The nodes of one table that share a cell and a rendering value. Its index is its id on the wire.
struct Block {
  Cell cell;
  uint8_t table;
  uint8_t layer;
  bool needsDelta;
  bool needsBaseline;
  uint32_t nextInCell;
  uint32_t count;
  uint32_t previousCount;
  // Where its members are in `memberRows`: first those that stayed, in their old order, then those that
  // entered.
  uint32_t firstMember;
  uint32_t stayed;
  uint32_t placed;
  // Where its last encoding's words are in the history.
  uint32_t historyAt;
  // Where its encodings are in `blockBytes`.
  uint32_t deltaAt;
  uint32_t deltaLength;
  uint32_t baselineAt;
  uint32_t baselineLength;
};

struct EncoderHeader {
  // Which history is last tick's.
  uint32_t parity;
  // Blocks past this one are free.
  uint32_t blockEnd;
  // Seats past this one were sent nothing last tick.
  uint32_t seatEnd;
};

// The plan, and the scratch that it implies. Zeroed scratch is an encoder that has sent nothing.
struct EncoderMemory {
  PlanHeader plan;
  Span<SentTable> tables;
  Span<Channel> channels;

  Span<EncoderHeader> header;
  // What each seat was sent last tick.
  Span<View> lastViews;
  Span<Block> blocks;
  Span<uint32_t> freeBlocks;
  // Open addressing, by cell, to one more than the first block in it.
  Span<uint32_t> cellTable;
  // By row, for each table in turn.
  Span<uint32_t> blockOfRow;
  Span<uint32_t> memberRows;
  // For each member that stayed, its place in the block last tick.
  Span<uint32_t> memberSources;
  // For each encoded block, arrays as long as its count: slots, generations, then two words for each channel.
  Span<uint32_t> history[2];
  Span<uint8_t> blockBytes;

  EncoderMemory(Span<uint8_t> planBytes, Carver& carver);
};

}  // namespace shoal
