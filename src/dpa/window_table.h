// Each mmap that device code opens a window onto gets 16 TiB of addresses, far from the arena and
// from any host address. Its range lies in their middle, so a stray access is still blamed on it,
// and keeps its alignment.
#pragma once

#include <map>
#include <vector>

#include "dpa/mapped_memory.h"
#include "engine/hart.h"

namespace softdpa::dpa {

bool is_window_access(const engine::Fault& fault);

struct Window : Mapping {
  u32 key = 0;
  u64 bias = 0;  ///< From an address of the mmap to the pointer.
  u32 domain = nic::KeyTable::any_domain;
};

/// The windows of one DPA process. Safe from any thread.
class WindowTable : Pinned {
 public:
  Window open(u32 key, const Mapping& mapping, u32 domain = nic::KeyTable::any_domain);
  /// The window that a pointer was derived from.
  std::optional<Window> find(u64 pointer) const;

 private:
  mutable std::mutex mutex_;
  std::vector<Window> windows_;
  std::map<u32, size_t> slot_of_key_;
  size_t opened_ = 0;
};

}  // namespace softdpa::dpa
