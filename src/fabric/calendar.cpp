#include "fabric/calendar.h"

namespace softdpa::fabric {

[[gnu::noinline]] void Calendar::add_far(Item* item, Tick when) {
  far_.push({when, far_count_++, item});
  next_far_ = far_.top().when;
}

[[gnu::noinline]] void Calendar::grow() {
  constexpr size_t count = 1024;
  Item* const block = blocks_.emplace_back(std::make_unique<Item[]>(count)).get();
  for (size_t i = count; i-- != 0;) recycle(&block[i]);
}

}  // namespace softdpa::fabric
