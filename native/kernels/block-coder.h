// Encodes each block that somebody needs, once. protocol/wire.md specifies the bits.
#pragma once

#include "kernels/encoder-memory.h"

namespace shoal {

enum class Operation : uint32_t { kDelta, kBaseline, kDrop, kReset };

inline uint32_t recordHead(Operation operation, uint32_t block) {
  return block << 2 | uint32_t(operation);
}

// Fills in the encodings of those `blocks` that need one. A delta that would say nothing has length 0.
void encodeBlocks(const EncoderMemory& memory, Span<Block> blocks, Span<uint8_t> state, Span<uint8_t> texts);

}  // namespace shoal
