#include "kernels/pages.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace shoal {

namespace {

Span<uint8_t> wholePagesIn(Span<uint8_t> memory) {
#ifdef _WIN32
  constexpr uintptr_t kPage = 4096;
#else
  static const uintptr_t kPage = sysconf(_SC_PAGESIZE);
#endif
  const uintptr_t start = (reinterpret_cast<uintptr_t>(memory.begin()) + kPage - 1) / kPage * kPage;
  const uintptr_t end = reinterpret_cast<uintptr_t>(memory.end()) / kPage * kPage;
  return {reinterpret_cast<uint8_t*>(start), start < end ? end - start : 0};
}

}  // namespace

void releasePages(Span<uint8_t> memory) {
  const Span<uint8_t> pages = wholePagesIn(memory);
  if (pages.size == 0) return;
#if defined(_WIN32)
  VirtualAlloc(pages.data, pages.size, MEM_RESET, PAGE_READWRITE);
#elif defined(__APPLE__)
  madvise(pages.data, pages.size, MADV_FREE);
#else
  madvise(pages.data, pages.size, MADV_DONTNEED);
#endif
}

void preferHugePages([[maybe_unused]] Span<uint8_t> memory) {
#ifdef MADV_HUGEPAGE
  const Span<uint8_t> pages = wholePagesIn(memory);
  if (pages.size > 0) madvise(pages.data, pages.size, MADV_HUGEPAGE);
#endif
}

}  // namespace shoal
