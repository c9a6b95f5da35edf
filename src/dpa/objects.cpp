#include "dpa/objects.h"

#include <fmt/core.h>

namespace softdpa::dpa {
namespace {

/// Sets handles apart from addresses and from small numbers.
constexpr u64 handle_mark = u64{0xd0ca} << 48;
constexpr size_t max_remembered = 4096;

}  // namespace

u64 Objects::add(std::string_view kind, std::shared_ptr<void> object) {
  const u64 handle = handle_mark | machine_.next_handle++;
  const std::lock_guard lock(mutex_);
  entries_[handle] = {kind, std::move(object), current_host_call()};
  return handle;
}

// Here and in clear(), objects die after the lock is released, since they may own handles
// themselves.
void Objects::remove(u64 handle) {
  std::shared_ptr<void> object;
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(handle);
  if (entry == entries_.end()) return;
  object.swap(entry->second.object);
  entry->second.removed = current_host_call();
  remembered_.push_back(handle);
  if (remembered_.size() > max_remembered) {
    entries_.erase(remembered_.front());
    remembered_.pop_front();
  }
}

void Objects::clear() {
  std::unordered_map<u64, Entry> entries;
  const std::lock_guard lock(mutex_);
  entries.swap(entries_);
}

std::shared_ptr<void> Objects::get(std::string_view kind, u64 handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(handle);
  if (found != entries_.end() && found->second.object &&
      (found->second.kind.data() == kind.data() || found->second.kind == kind))
    return found->second.object;

  Finding finding{Rule::stale_handle};
  finding.advice = fmt::format(
      "pass what the {}'s get_dpa_handle call gave, and keep the object started while device code "
      "uses it",
      kind);
  if (found == entries_.end()) {
    const bool was_issued = handle > handle_mark && handle - handle_mark < machine_.next_handle;
    finding.message = fmt::format("{:#x} is no {} handle{}", handle, kind,
                                  was_issued ? " of this context, or is from before a stop" : "");
    throw DeviceError(finding);
  }
  const Entry& entry = found->second;
  finding.message = entry.kind == kind
                        ? fmt::format("the {} behind this handle is gone", kind)
                        : fmt::format("a {} handle is used as a {} handle", entry.kind, kind);
  throw DeviceError(finding.add("ended", entry.removed).add("made", entry.added));
}

}  // namespace softdpa::dpa
