#pragma once

#include "kernels/collision/key-sort.h"

namespace shoal::collision {

// The least that says where an entry is.
struct Site {
  float center[3];
  float unused;
};

// An array of any records that start as a Site does.
class Sites {
 public:
  template <typename Record>
  explicit Sites(Span<Record> records)
      : first_(reinterpret_cast<uint8_t*>(records.data)), stride_(sizeof(Record)), count_(records.size) {
    static_assert(sizeof(Record) >= sizeof(Site) && offsetof(Record, center) == 0);
  }

  const uint8_t* operator[](size_t entry) const {
    if (entry >= count_) refuse("an entry is out of range");
    return first_ + entry * stride_;
  }

 private:
  const uint8_t* first_;
  size_t stride_;
  size_t count_;
};

// Sorts items along a space-filling curve through their sites, in 2 or 3 axes, so that any run of them is
// compact. Cells that stay crowded get a finer curve of their own, so a far outlier spoils nothing.
void sortAlongCurve(Span<Item> items, Span<Item> spare, Sites sites, uint32_t axes);

}  // namespace shoal::collision
