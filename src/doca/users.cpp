#include "doca/users.h"

#include "base/status.h"

namespace softdpa::doca {

void Users::require_none(std::string_view what) const {
  const std::lock_guard lock(mutex_);
  if (users_.empty()) return;
  const User& oldest = users_.front();
  std::string message = fmt::format("{} is still used by a {}", what, oldest.kind);
  if (oldest.since.function != nullptr) message += fmt::format(" ({})", oldest.since.function);
  if (users_.size() > 1) message += fmt::format(" and {} more", users_.size() - 1);
  throw Error(Status::in_use, message);
}

Use::Use(Users& users, const char* kind) : users_(users) {
  const std::lock_guard lock(users_.mutex_);
  entry_ = users_.users_.insert(users_.users_.end(), {kind, current_host_call()});
}

Use::~Use() {
  const std::lock_guard lock(users_.mutex_);
  users_.users_.erase(entry_);
}

}  // namespace softdpa::doca
