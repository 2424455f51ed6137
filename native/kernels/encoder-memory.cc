#include "kernels/encoder-memory.h"

namespace shoal {
namespace {

// Upper bounds on what a block's encoding takes.
constexpr size_t kBytesPerNode = 32;
// The mean of a delta's 110 bits and a baseline's 146, for a value beyond its steps.
constexpr size_t kBytesPerChannel = 16;
constexpr size_t kBytesForWideStores = 64;

}  // namespace

EncoderMemory::EncoderMemory(Span<uint8_t> planBytes, Carver& carver)
    : plan(planBytes.as<PlanHeader>(0, 1)[0]) {
  tables = planBytes.as<SentTable>(sizeof plan, plan.tableCount);
  channels = planBytes.as<Channel>(sizeof plan + tables.size * sizeof(SentTable), plan.channelCount);
  if (tables.size > 256 || !(plan.cellSize > 0)) refuse("the encoder's plan is not valid");

  size_t nodes = 0;
  size_t values = 0;
  for (const SentTable& table : tables) {
    nodes += table.capacity;
    values += size_t{table.capacity} * channels.slice(table.firstChannel, table.channelCount).size;
  }
  header = carver.take<EncoderHeader>(1);
  lastViews = carver.take<View>(plan.seats);
  // Every node may be alone in its block, and have left another that lingers for a tick.
  blocks = carver.take<Block>(2 * nodes);
  freeBlocks = carver.take<uint32_t>(2 * nodes);
  cellTable = carver.take<uint32_t>(8 * nodes + 64);
  blockOfRow = carver.take<uint32_t>(nodes);
  memberRows = carver.take<uint32_t>(nodes);
  memberSources = carver.take<uint32_t>(nodes);
  for (Span<uint32_t>& words : history) words = carver.take<uint32_t>(2 * (nodes + values));
  // A block may be encoded both as a delta and as a baseline.
  blockBytes = carver.take<uint8_t>(2 * (kBytesPerNode * nodes + kBytesPerChannel * values + plan.textBytes) +
                                    kBytesForWideStores);
}

}  // namespace shoal
