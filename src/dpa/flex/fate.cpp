#include "dpa/flex/fate.h"

namespace softdpa::dpa {

std::optional<Finding> Fate::cause() const {
  const std::lock_guard lock(mutex_);
  return cause_;
}

int Fate::descriptor() {
  const std::lock_guard lock(mutex_);
  if (!ended_) ended_.emplace();
  ended_->set(code_ != alive);
  return ended_->fd();
}

void Fate::announce(u8 code) {
  const std::lock_guard lock(mutex_);
  if (announced_ == alive) announced_ = code;
}

void Fate::seal(std::optional<Finding> cause) {
  const std::lock_guard lock(mutex_);
  code_ = cause ? code_of(cause->rule) : u8{finished};
  cause_ = std::move(cause);
  if (ended_) ended_->set(true);
}

Fate::Code Fate::kind_of(Rule rule) {
  switch (rule) {
    case Rule::host_pointer:
    case Rule::bad_address:
    case Rule::heap_overflow:
    case Rule::use_after_free:
      return bad_access;
    case Rule::illegal_instruction:
      return illegal_instruction;
    case Rule::stack_overflow:
      return stack_overflow;
    case Rule::window_range:
      return bad_window_access;
    case Rule::watchdog:
    case Rule::rpc_timeout:
      return overdue;
    default:
      return other_fault;
  }
}

}  // namespace softdpa::dpa
