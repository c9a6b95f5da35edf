#pragma once

#include <list>
#include <mutex>
#include <string_view>

#include "base/host_call.h"
#include "base/types.h"

namespace softdpa::doca {

/// The objects that depend on another, which must not go while they exist. Safe from any thread.
class Users : Pinned {
 public:
  /// Fails with in_use, naming the oldest of them. `what` is the object they use: "the device".
  void require_none(std::string_view what) const;
  size_t count() const {
    const std::lock_guard lock(mutex_);
    return users_.size();
  }

 private:
  friend class Use;

  struct User {
    const char* kind;
    HostCall since;
  };

  mutable std::mutex mutex_;
  std::list<User> users_;
};

/// A member of the dependent object: it is among the users for as long as this exists.
class Use : Pinned {
 public:
  /// `kind` is a literal, such as "DPA context".
  Use(Users& users, const char* kind);
  ~Use();

 private:
  Users& users_;
  std::list<Users::User>::iterator entry_;
};

}  // namespace softdpa::doca
