// Compiled once for each instruction set. All that it includes has internal linkage, so the builds cannot
// mix.
#include "kernels/vector-kernels.h"

#include "kernels/flock-lanes.h"
#include "kernels/row-lanes.h"

namespace shoal {
namespace {

template <typename Float>
bool anyNaN(const Float* values, size_t count) {
  int found = 0;
  for (size_t index = 0; index < count; index++) found |= values[index] != values[index];
  return found != 0;
}

}  // namespace

const VectorKernels SHOAL_VECTORS = {
    kInstructionSet, locate, steer, anyNaN<float>, anyNaN<double>, matchRows, countRows, listRows,
};

}  // namespace shoal
