#include "base/handle.h"

#include <array>

namespace softdpa {

void* Quarantined::operator new(size_t size) {
  return ::operator new(size);
}

void Quarantined::operator delete(void* memory) {
  static std::array<std::atomic<void*>, 1024> held;
  static std::atomic<size_t> next;
  ::operator delete(held[next++ % held.size()].exchange(memory));
}

void refuse_handle(const void* handle) {
  if (handle == nullptr) fail(Status::invalid_value, "a handle is NULL");
  fail(Status::invalid_value, "handle {} was destroyed, or is of another kind", handle);
}

}  // namespace softdpa
