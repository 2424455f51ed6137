// Kernels over whole columns and sets of rows.
#pragma once

#include "kernels/span.h"
#include "kernels/vector-kernels.h"

namespace shoal {

// The first index that holds a NaN, or −1.
int64_t findNaN(const VectorKernels& vectors, Span<float> values);
int64_t findNaN(const VectorKernels& vectors, Span<double> values);

// Makes element `i` what element `order[i]` was. Elements have 1, 2, 4 or 8 bytes.
void permute(Span<uint8_t> column, size_t elementBytes, Span<uint32_t> order, Span<uint8_t> spare);

// Sets the bit of each row whose byte is in the 256-bit mask, and clears the others up to a whole word.
void matchRows(const VectorKernels& vectors, Span<uint8_t> column, Span<uint8_t> mask, Span<uint64_t> bits);

enum class Combine : uint32_t { kAnd, kOr, kAndNot };
void combineRows(Combine operation, Span<uint64_t> into, Span<uint64_t> other);

// `rows` needs 32 entries beyond those listed.
size_t listRows(const VectorKernels& vectors, Span<uint64_t> bits, Span<uint32_t> rows);

}  // namespace shoal
