// The writing half of protocol/bit-reader.ts.
#pragma once

#include <string.h>

#include "kernels/span.h"

namespace shoal {

class BitWriter {
 public:
  BitWriter(Span<uint8_t> out, size_t offset) : out_(out), offset_(offset) {}

  // `value` must fit in `count` bits, of which there may be 56.
  void bits(uint64_t value, uint32_t count) {
    pending_ |= value << pendingCount_;
    pendingCount_ += count;
    memcpy(out_.slice(offset_, sizeof pending_).data, &pending_, sizeof pending_);
    offset_ += pendingCount_ / 8;
    pending_ >>= pendingCount_ & ~7u;
    pendingCount_ %= 8;
  }

  void wide(uint32_t value) {
    const uint32_t width = 32 - __builtin_clz(value | 1);
    bits(uint64_t{value} << kWidthBits | (width - 1), kWidthBits + width);
  }

  void small(uint32_t value) {
    if (value < kEscape) return bits(1u << value, value + 1);
    bits(0, kEscape);
    wide(value);
  }

  void f64(double value) {
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    bits(uint32_t(word), 32);
    bits(word >> 32, 32);
  }

  // On a whole byte only.
  void varint(uint32_t value) {
    for (; value >= 0x80; value >>= 7) bits((value & 0x7f) | 0x80, 8);
    bits(value, 8);
  }

  // Pads to a whole byte first.
  void bytes(Span<uint8_t> values) {
    memmove(out_.slice(finish(), values.size).data, values.data, values.size);
    offset_ += values.size;
  }

  // Pads to a whole byte, and returns the offset after it.
  size_t finish() {
    if (pendingCount_ > 0) bits(0, 8 - pendingCount_);
    return offset_;
  }

 private:
  static constexpr uint32_t kEscape = 8;
  static constexpr uint32_t kWidthBits = 5;

  Span<uint8_t> out_;
  size_t offset_;
  uint64_t pending_ = 0;
  uint32_t pendingCount_ = 0;
};

// 0, −1, 1, −2… become 0, 1, 2, 3…
inline uint32_t zigzag(uint32_t twosComplement) {
  return twosComplement << 1 ^ -(twosComplement >> 31);
}

}  // namespace shoal
