#include "dpa/flex/thread_context.h"

#include <algorithm>
#include <utility>

namespace softdpa::dpa {

ThreadContext::ThreadContext(const std::shared_ptr<Process>& process,
                             const card::Function& function, std::string_view name,
                             bool continuable)
    : rung_function(&function),
      process_(*process),
      id_(process->next_thread_id()),
      name_(name),
      continuable_(continuable),
      block_(process, name.size() + 1) {
  std::ranges::copy(name, block_.bytes());
}

ThreadContext::~ThreadContext() {
  if (suspended_stack_ != 0) process_.return_stack(suspended_stack_);
}

bool ThreadContext::suspend(const engine::Hart& hart, u64 stack) {
  if (!std::exchange(yielding_, false)) return false;
  suspended_ = hart;
  suspended_stack_ = stack;
  return true;
}

bool ThreadContext::resume(engine::Hart& hart, u64& stack) {
  if (suspended_stack_ == 0) return false;
  hart = suspended_;
  stack = std::exchange(suspended_stack_, 0);
  return true;
}

}  // namespace softdpa::dpa
