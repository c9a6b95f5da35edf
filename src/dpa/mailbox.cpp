#include "dpa/mailbox.h"

namespace softdpa::dpa {

u64 Mailbox::receives() const {
  const std::lock_guard lock(mutex_);
  return receives_;
}

bool Mailbox::post_receives(u32 count) {
  std::unique_lock lock(mutex_);
  if (count > max_receives_ - receives_) return false;
  receives_ += count;
  lock.unlock();
  changes_->add(1);
  return true;
}

std::optional<Block> Mailbox::offer(const Message& message) {
  const std::lock_guard lock(mutex_);
  if (closed_) return Block{changes_, {Condition::Relation::at_least, 0}};
  if (receives_ == 0) return Block{changes_, {Condition::Relation::greater, changes_->value()}};
  --receives_;
  delivery_(message);
  return std::nullopt;
}

void Mailbox::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  receives_ = 0;
  lock.unlock();
  changes_->add(1);
}

}  // namespace softdpa::dpa
