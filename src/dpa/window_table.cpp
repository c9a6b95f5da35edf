#include "dpa/window_table.h"

namespace softdpa::dpa {
namespace {

constexpr u64 first_window = u64{1} << 62;
constexpr u64 window_span = u64{1} << 44;
constexpr u64 max_windows = 1 << 16;

u64 window_slot(u64 pointer) {
  return (pointer - first_window) / window_span;
}

}  // namespace

bool is_window_access(const engine::Fault& fault) {
  return fault.kind == engine::FaultKind::access && window_slot(fault.address) < max_windows;
}

Window WindowTable::open(u32 key, const Mapping& mapping, u32 domain) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = slot_of_key_.try_emplace(key, opened_ % max_windows);
  const size_t slot = entry->second;
  if (is_new && opened_++ < max_windows) {
    windows_.emplace_back();
  } else if (is_new) {
    slot_of_key_.erase(windows_[slot].key);
  }
  const u64 middle = first_window + slot * window_span + window_span / 2;
  return windows_[slot] = {mapping, key, middle - align_down(mapping.address, GiB), domain};
}

std::optional<Window> WindowTable::find(u64 pointer) const {
  const std::lock_guard lock(mutex_);
  const u64 slot = window_slot(pointer);
  return slot < windows_.size() ? std::optional(windows_[slot]) : std::nullopt;
}

}  // namespace softdpa::dpa
