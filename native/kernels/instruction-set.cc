#include "kernels/vector-kernels.h"

#ifdef SHOAL_X64
#include <cpuid.h>
#endif

namespace shoal {

#ifdef SHOAL_X64
namespace {

bool hasAll(uint32_t bits, uint32_t wanted) {
  return (bits & wanted) == wanted;
}

// Asks the processor directly, since ClangCL does not link __builtin_cpu_supports.
uint32_t supportedBits() {
  constexpr uint32_t kSavesYmm = 0x06;
  constexpr uint32_t kSavesZmm = 0xe6;
  uint32_t eax, ebx, ecx, edx;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !hasAll(ecx, bit_OSXSAVE | bit_FMA | bit_POPCNT)) return 128;
  uint32_t saved;
  __asm__("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
  if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx)) return 128;
  if (!hasAll(saved, kSavesYmm) || !hasAll(ebx, bit_AVX2 | bit_BMI)) return 128;
  const bool hasAvx512 = hasAll(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL | bit_BMI2);
  return hasAvx512 && hasAll(saved, kSavesZmm) ? 512 : 256;
}

}  // namespace

const VectorKernels& chooseKernels(uint32_t widestBits) {
  const uint32_t bits = least(widestBits, supportedBits());
  return bits >= 512 ? kAvx512Kernels : bits >= 256 ? kAvx2Kernels : kBaselineKernels;
}
#else
const VectorKernels& chooseKernels(uint32_t) {
  return kBaselineKernels;
}
#endif

}  // namespace shoal
