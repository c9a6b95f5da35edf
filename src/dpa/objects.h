#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/finding.h"
#include "dpa/machine.h"
#include "nic/mutex.h"

namespace softdpa::dpa {

/// Thrown by a service when device code has done something that ends its process.
struct DeviceError : std::exception {
  explicit DeviceError(Finding what) : finding(std::move(what)) {}
  Finding finding;
};

/// The objects that device code can name by a handle. Each type has `static const char* kind`, its
/// name in reports. Safe from any thread.
class Objects : Pinned {
 public:
  explicit Objects(Machine& machine) : machine_(machine) {}

  /// Never 0.
  template <class T>
  u64 add(std::shared_ptr<T> object) {
    return add(T::kind, std::move(object));
  }
  void remove(u64 handle);
  void clear();

  /// Throws a DeviceError unless the handle names a live T.
  template <class T>
  std::shared_ptr<T> get(u64 handle) const {
    return std::static_pointer_cast<T>(get(T::kind, handle));
  }

 private:
  struct Entry {
    std::string_view kind;
    std::shared_ptr<void> object;  ///< Null once it is removed.
    HostCall added;
    HostCall removed;
  };

  u64 add(std::string_view kind, std::shared_ptr<void> object);
  std::shared_ptr<void> get(std::string_view kind, u64 handle) const;

  Machine& machine_;
  mutable nic::Mutex mutex_;
  std::unordered_map<u64, Entry> entries_;
  std::deque<u64> remembered_;  ///< The latest that were removed.
};

}  // namespace softdpa::dpa
