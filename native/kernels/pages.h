#pragma once

#include "kernels/span.h"

namespace shoal {

// Lets the operating system take back the whole pages within `memory`. They stay valid to read and write, but
// their contents are lost.
void releasePages(Span<uint8_t> memory);

// Asks for huge pages where `memory` is first touched from now on. Only Linux has a way to.
void preferHugePages(Span<uint8_t> memory);

}  // namespace shoal
