#include "kernels/block-coder.h"

#include "kernels/bit-writer.h"

namespace shoal {
namespace {

bool isNeeded(const Block& block) {
  return block.needsDelta || block.needsBaseline;
}

// One block's words in a history.
struct Words {
  Span<uint32_t> all;
  uint32_t count;

  Words(Span<uint32_t> history, uint32_t at, uint32_t members, const SentTable& table)
      : all(history.slice(at, size_t{members} * 2 * (1 + table.channelCount))), count(members) {}

  uint32_t* slots() const { return all.data; }
  uint32_t* generations() const { return all.data + count; }
  // Quantised: the value in steps, and its last change. Exact: the low and high halves. Text: start and
  // length.
  uint32_t* first(uint32_t channel) const { return all.data + size_t{count} * (2 + 2 * channel); }
  uint32_t* second(uint32_t channel) const { return first(channel) + count; }
};

bool isQuantised(const Channel& channel) {
  return channel.type == ChannelType::kQuantised32 || channel.type == ChannelType::kQuantised64;
}

// The steps of a value too large for them. The value itself follows on the wire.
constexpr uint32_t kBeyondSteps = 0x80000000;

// To the nearest step.
uint32_t quantise(double value, double stepsPerUnit) {
  // Adding this leaves a double no fraction, and its integer in the low bits.
  constexpr double kRounder = 6755399441055744.0;
  const double steps = value * stepsPerUnit;
  const double rounded = (__builtin_fabs(steps) <= INT32_MAX ? steps : INT32_MIN) + kRounder;
  uint64_t bits;
  memcpy(&bits, &rounded, sizeof bits);
  return uint32_t(bits);
}

class BlockCoder {
 public:
  BlockCoder(const EncoderMemory& memory, Span<uint8_t> state, Span<uint8_t> texts)
      : memory_(memory), state_(state), texts_(texts) {
    uint32_t& parity = memory.header[0].parity;
    before_ = memory.history[parity & 1];
    parity ^= 1;
    after_ = memory.history[parity & 1];
    for (size_t index = 0, first = 0; index < memory.tables.size; first += memory.tables[index++].capacity) {
      firstRow_[index] = first;
    }
  }

  // Lists the members that are still in the block, and takes them out of `blockOfRow`.
  void placeStayers(uint32_t id, Block& block) {
    block.firstMember = nextMember_;
    nextMember_ += block.count;
    block.placed = 0;
    const SentTable& table = memory_.tables[block.table];
    const Span<uint32_t> blockOfRow = rowsOf(block.table);
    const Span<uint32_t> rows = state_.as<uint32_t>(table.rowsAt, table.capacity);
    const Span<uint32_t> generations = state_.as<uint32_t>(table.generationsAt, table.capacity);
    const Words old = wordsBefore(block);
    for (uint32_t source = 0; source < old.count; source++) {
      const uint32_t slot = old.slots()[source];
      const uint32_t row = rows[slot];
      if (row >= blockOfRow.size || blockOfRow[row] != id || generations[slot] != old.generations()[source])
        continue;
      blockOfRow[row] = kNone;
      memory_.memberSources[block.firstMember + block.placed] = source;
      memory_.memberRows[block.firstMember + block.placed++] = row;
    }
    block.stayed = block.placed;
  }

  void placeEntrants(uint8_t table) {
    const Span<uint32_t> blockOfRow = rowsOf(table);
    for (uint32_t row = 0; row < blockOfRow.size; row++) {
      if (blockOfRow[row] == kNone) continue;
      Block& block = memory_.blocks[blockOfRow[row]];
      if (isNeeded(block)) memory_.memberRows[block.firstMember + block.placed++] = row;
    }
  }

  void encode(uint32_t id, Block& block) {
    const SentTable& table = memory_.tables[block.table];
    const Words old = wordsBefore(block);
    const Words now(after_, nextWord_, block.count, table);
    block.historyAt = nextWord_;
    nextWord_ += now.all.size;
    const Span<uint32_t> sources = memory_.memberSources.slice(block.firstMember, block.stayed);
    const Span<uint32_t> rows = memory_.memberRows.slice(block.firstMember, block.count);
    gather(table, rows, sources, old, now);

    if (block.needsDelta) {
      BitWriter out(memory_.blockBytes, nextByte_);
      out.varint(recordHead(Operation::kDelta, id));
      const bool saysSomething = write(out, table, rows, sources, old, now);
      block.deltaAt = nextByte_;
      if (saysSomething) nextByte_ = out.finish();
      block.deltaLength = nextByte_ - block.deltaAt;
    }
    if (block.needsBaseline) {
      BitWriter out(memory_.blockBytes, nextByte_);
      out.varint(recordHead(Operation::kBaseline, id));
      out.bits(block.table | (table.handleTable & 0xff) << 8 | block.layer << 16, 24);
      write(out, table, rows, {}, Words(before_, 0, 0, table), now);
      block.baselineAt = nextByte_;
      nextByte_ = out.finish();
      block.baselineLength = nextByte_ - block.baselineAt;
    }
  }

 private:
  Span<uint32_t> rowsOf(uint8_t table) const {
    return memory_.blockOfRow.slice(firstRow_[table],
                                    state_.as<uint32_t>(memory_.tables[table].countAt, 1)[0]);
  }

  // Only a block that somebody holds was encoded last tick.
  Words wordsBefore(const Block& block) const {
    const SentTable& table = memory_.tables[block.table];
    return block.needsDelta ? Words(before_, block.historyAt, block.previousCount, table)
                            : Words(before_, 0, 0, table);
  }

  template <typename Stored, typename Convert>
  static void gatherColumn(Span<Stored> column, Span<uint32_t> rows, uint32_t* first, uint32_t* second,
                           Convert convert) {
    for (size_t member = 0; member < rows.size; member++) {
      const uint64_t words = convert(column[rows.data[member]]);
      first[member] = uint32_t(words);
      second[member] = words >> 32;
    }
  }

  void gatherChannel(const Channel& channel, uint32_t capacity, Span<uint32_t> rows, uint32_t* first,
                     uint32_t* second) {
    const auto exact = [](uint64_t value) { return value; };
    const auto inSteps = [stepsPerUnit = 1 / channel.precision](double value) {
      return quantise(value, stepsPerUnit);
    };
    switch (channel.type) {
      case ChannelType::kExact1:
        return gatherColumn(state_.as<uint8_t>(channel.at, capacity), rows, first, second, exact);
      case ChannelType::kExact2:
        return gatherColumn(state_.as<uint16_t>(channel.at, capacity), rows, first, second, exact);
      case ChannelType::kExact4:
        return gatherColumn(state_.as<uint32_t>(channel.at, capacity), rows, first, second, exact);
      case ChannelType::kExact8:
        return gatherColumn(state_.as<uint64_t>(channel.at, capacity), rows, first, second, exact);
      case ChannelType::kQuantised32:
        return gatherColumn(state_.as<float>(channel.at, capacity), rows, first, second, inSteps);
      case ChannelType::kQuantised64:
        return gatherColumn(state_.as<double>(channel.at, capacity), rows, first, second, inSteps);
      case ChannelType::kText:
        return gatherColumn(texts_.as<uint64_t>(channel.at, capacity), rows, first, second, exact);
    }
    refuse("there is no such type of channel");
  }

  void gather(const SentTable& table, Span<uint32_t> rows, Span<uint32_t> sources, const Words& old,
              const Words& now) {
    const Span<uint32_t> slots = state_.as<uint32_t>(table.slotsAt, table.capacity);
    const Span<uint32_t> generations = state_.as<uint32_t>(table.generationsAt, table.capacity);
    for (uint32_t member = 0; member < now.count; member++) {
      now.slots()[member] = slots[rows[member]];
      now.generations()[member] = generations[now.slots()[member]];
    }
    for (uint32_t index = 0; index < table.channelCount; index++) {
      const Channel& channel = memory_.channels[table.firstChannel + index];
      gatherChannel(channel, table.capacity, rows, now.first(index), now.second(index));
      if (!isQuantised(channel)) continue;
      const Span<uint32_t> oldSteps{old.first(index), old.count};
      for (uint32_t member = 0; member < sources.size; member++) {
        now.second(index)[member] = now.first(index)[member] - oldSteps[sources.data[member]];
      }
    }
  }

  // The members past `sources` enter. Returns false if a client could skip the result.
  bool write(BitWriter& out, const SentTable& table, Span<uint32_t> rows, Span<uint32_t> sources,
             const Words& old, const Words& now) {
    out.small(old.count - sources.size);
    for (uint32_t source = 0, member = 0, kept = 0; source < old.count && old.count > sources.size;
         source++) {
      if (member < sources.size && sources[member] == source) {
        member++;
        kept++;
      } else {
        out.small(kept);
        kept = 0;
      }
    }
    out.small(now.count - sources.size);
    for (uint32_t member = sources.size; member < now.count; member++) {
      out.wide(now.slots()[member]);
      out.wide(now.generations()[member]);
    }

    bool saysSomething = old.count > sources.size || now.count > sources.size;
    for (uint32_t index = 0; index < table.channelCount; index++) {
      const Channel& channel = memory_.channels[table.firstChannel + index];
      if (sources.size > 0) {
        saysSomething |= isQuantised(channel) ? writeResiduals(out, channel, index, rows, sources, old, now)
                                              : writeChanges(out, channel, index, sources, old, now);
      }
      for (uint32_t member = sources.size; member < now.count; member++) {
        writeWhole(out, channel, now.first(index)[member], now.second(index)[member]);
        if (isQuantised(channel) && now.first(index)[member] == kBeyondSteps)
          out.f64(floatAt(channel, rows[member]));
      }
    }
    return saysSomething;
  }

  double floatAt(const Channel& channel, uint32_t row) const {
    return channel.type == ChannelType::kQuantised32 ? state_.as<float>(channel.at, row + 1)[row]
                                                     : state_.as<double>(channel.at, row + 1)[row];
  }

  // The history has no room for a value beyond its steps, so that is sent every tick.
  bool writeResiduals(BitWriter& shared, const Channel& channel, uint32_t index, Span<uint32_t> rows,
                      Span<uint32_t> sources, const Words& old, const Words& now) const {
    const uint32_t* steps = now.first(index);
    const uint32_t* rates = now.second(index);
    const uint32_t* oldRates = old.second(index);
    uint32_t moves = 0;
    for (size_t member = 0; member < sources.size; member++)
      moves |= rates[member] | oldRates[sources.data[member]] | (steps[member] == kBeyondSteps);
    // A local copy stays in registers while its bytes are stored.
    BitWriter out = shared;
    out.bits(moves != 0, 1);
    for (size_t member = 0; moves != 0 && member < sources.size; member++) {
      out.small(zigzag(rates[member] - oldRates[sources.data[member]]));
      if (steps[member] == kBeyondSteps) out.f64(floatAt(channel, rows[member]));
    }
    shared = out;
    return moves != 0;
  }

  bool writeChanges(BitWriter& out, const Channel& channel, uint32_t index, Span<uint32_t> sources,
                    const Words& old, const Words& now) {
    const auto hasChanged = [&](uint32_t member) {
      const uint32_t source = sources.data[member];
      const uint32_t length = now.second(index)[member];
      if (length != old.second(index)[source]) return true;
      if (channel.type != ChannelType::kText) return now.first(index)[member] != old.first(index)[source];
      return memcmp(texts_.slice(now.first(index)[member], length).data,
                    texts_.slice(old.first(index)[source], length).data, length) != 0;
    };
    bool isAnyChanged = false;
    for (uint32_t member = 0; member < sources.size && !isAnyChanged; member++)
      isAnyChanged = hasChanged(member);
    out.bits(isAnyChanged, 1);
    for (uint32_t member = 0; isAnyChanged && member < sources.size; member++) {
      const bool isChanged = hasChanged(member);
      out.bits(isChanged, 1);
      if (isChanged) writeWhole(out, channel, now.first(index)[member], now.second(index)[member]);
    }
    return isAnyChanged;
  }

  void writeWhole(BitWriter& out, const Channel& channel, uint32_t first, uint32_t second) {
    if (isQuantised(channel)) {
      out.wide(zigzag(first));
      out.small(zigzag(second));
    } else if (channel.type == ChannelType::kText) {
      out.bytes(texts_.slice(first, second));
    } else {
      const uint32_t bits = 8 << uint32_t(channel.type);
      out.bits(first, least(bits, 32u));
      if (bits > 32) out.bits(second, 32);
    }
  }

  const EncoderMemory& memory_;
  const Span<uint8_t> state_;
  const Span<uint8_t> texts_;
  Span<uint32_t> before_;
  Span<uint32_t> after_;
  size_t firstRow_[256] = {};
  uint32_t nextMember_ = 0;
  uint32_t nextWord_ = 0;
  uint32_t nextByte_ = 0;
};

}  // namespace

void encodeBlocks(const EncoderMemory& memory, Span<Block> blocks, Span<uint8_t> state, Span<uint8_t> texts) {
  BlockCoder coder(memory, state, texts);
  for (uint32_t id = 0; id < blocks.size; id++) {
    if (isNeeded(blocks[id])) coder.placeStayers(id, blocks[id]);
  }
  for (size_t table = 0; table < memory.tables.size; table++) coder.placeEntrants(table);
  for (uint32_t id = 0; id < blocks.size; id++) {
    if (isNeeded(blocks[id])) coder.encode(id, blocks[id]);
  }
}

}  // namespace shoal
