#include "kernels/pages.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace shoal {

void releasePages(Span<uint8_t> memory) {
#ifdef _WIN32
  constexpr uintptr_t kPage = 4096;
#else
  static const uintptr_t kPage = sysconf(_SC_PAGESIZE);
#endif
  const uintptr_t start = (reinterpret_cast<uintptr_t>(memory.begin()) + kPage - 1) / kPage * kPage;
  const uintptr_t end = reinterpret_cast<uintptr_t>(memory.end()) / kPage * kPage;
  if (start >= end) return;
  void* first = reinterpret_cast<void*>(start);
#if defined(_WIN32)
  VirtualAlloc(first, end - start, MEM_RESET, PAGE_READWRITE);
#elif defined(__APPLE__)
  madvise(first, end - start, MADV_FREE);
#else
  madvise(first, end - start, MADV_DONTNEED);
#endif
}

}  // namespace shoal
