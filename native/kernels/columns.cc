#include "kernels/columns.h"

#include <string.h>

namespace shoal {
namespace {

template <typename Float>
int64_t firstNaN(Span<Float> values) {
  for (size_t index = 0; index < values.size; index++) {
    if (values[index] != values[index]) return index;
  }
  return -1;
}

template <typename Element>
void permuteAs(Span<uint8_t> column, Span<uint32_t> order, Span<uint8_t> spare) {
  const Span<Element> elements = column.as<Element>(0, order.size);
  const Span<Element> moved = spare.as<Element>(0, order.size);
  for (size_t row = 0; row < order.size; row++) moved.data[row] = elements[order.data[row]];
  if (order.size > 0) memmove(elements.data, moved.data, order.size * sizeof(Element));
}

}  // namespace

void refuse(const char* message) {
  throw BadArgument{message};
}

int64_t findNaN(const VectorKernels& vectors, Span<float> values) {
  return vectors.mayHoldNaN32(values.data, values.size) ? firstNaN(values) : -1;
}

int64_t findNaN(const VectorKernels& vectors, Span<double> values) {
  return vectors.mayHoldNaN64(values.data, values.size) ? firstNaN(values) : -1;
}

void permute(Span<uint8_t> column, size_t elementBytes, Span<uint32_t> order, Span<uint8_t> spare) {
  switch (elementBytes) {
    case 1:
      return permuteAs<uint8_t>(column, order, spare);
    case 2:
      return permuteAs<uint16_t>(column, order, spare);
    case 4:
      return permuteAs<uint32_t>(column, order, spare);
    default:
      return permuteAs<uint64_t>(column, order, spare);
  }
}

void matchRows(const VectorKernels& vectors, Span<uint8_t> column, Span<uint8_t> mask, Span<uint64_t> bits) {
  const uint8_t* maskBytes = mask.slice(0, 32).data;
  const size_t wholeWords = column.size / 64;
  vectors.matchRows(column.data, wholeWords, maskBytes, bits.slice(0, wholeWords).data);

  const size_t rest = column.size % 64;
  if (rest == 0) return;
  uint8_t padded[64] = {};
  memcpy(padded, column.end() - rest, rest);
  vectors.matchRows(padded, 1, maskBytes, &bits[wholeWords]);
  bits[wholeWords] &= (uint64_t{1} << rest) - 1;
}

void combineRows(Combine operation, Span<uint64_t> into, Span<uint64_t> other) {
  const uint64_t* from = other.slice(0, into.size).data;
  switch (operation) {
    case Combine::kAnd:
      for (uint64_t& word : into) word &= *from++;
      return;
    case Combine::kOr:
      for (uint64_t& word : into) word |= *from++;
      return;
    case Combine::kAndNot:
      for (uint64_t& word : into) word &= ~*from++;
      return;
  }
  refuse("there is no such way to combine rows");
}

size_t listRows(const VectorKernels& vectors, Span<uint64_t> bits, Span<uint32_t> rows) {
  return vectors.listRows(bits.data, bits.size,
                          rows.slice(0, vectors.countRows(bits.data, bits.size) + 32).data);
}

}  // namespace shoal
