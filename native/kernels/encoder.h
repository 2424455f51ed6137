// Turns a room's state into one frame for each client.
#pragma once

#include "kernels/encoder-memory.h"

namespace shoal {

size_t encoderScratchBytes(Span<uint8_t> plan);

// To be called once a tick, with `viewers` by seat. Each frame is `prefix` and then records. A seat that got
// no frame last tick, because it was off or because `frames` was full, starts afresh.
void encodeFrames(const EncoderMemory& memory, Span<uint8_t> state, Span<uint8_t> texts, Span<Viewer> viewers,
                  Span<uint8_t> prefix, Span<uint8_t> frames);

}  // namespace shoal
