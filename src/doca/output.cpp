#include "doca/output.h"

#include <algorithm>

#include "base/handle.h"

namespace softdpa::doca {
namespace {

template <class T>
T* with_room(T* buffer, size_t size, size_t needed) {
  if (size < needed) {
    fail(Status::invalid_value, "the buffer has {} bytes, and {} are needed", size, needed);
  }
  return &required(buffer);
}

}  // namespace

void copy_text(std::string_view text, char* buffer, size_t size) {
  *std::ranges::copy(text, with_room(buffer, size, text.size() + 1)).out = '\0';
}

void copy_bytes(std::span<const u8> bytes, u8* buffer, size_t size) {
  std::ranges::copy(bytes, with_room(buffer, size, bytes.size()));
}

}  // namespace softdpa::doca
