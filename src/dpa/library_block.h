#pragma once

#include "base/status.h"
#include "dpa/process.h"

namespace softdpa::dpa {

/// Device memory that a library owns, and the program can read and write but not free.
class LibraryBlock : Pinned {
 public:
  /// Fails with no_memory.
  LibraryBlock(std::shared_ptr<Process> process, u64 size) : process_(std::move(process)) {
    address_ = process_->heap().allocate(size, Allocation::Use::library).value_or(0);
    if (address_ == 0) fail(Status::no_memory, "the DPA has no room for {} more bytes", size);
  }
  ~LibraryBlock() { process_->heap().free(address_, Allocation::Use::library); }

  u64 address() const { return address_; }
  u8* bytes() const { return process_->memory().host(address_); }

 private:
  const std::shared_ptr<Process> process_;
  u64 address_;
};

}  // namespace softdpa::dpa
