#include "doca/progress/engine.h"

#include <sched.h>
#include <sys/eventfd.h>

#include <memory>

#include "doca/progress/context.h"

namespace softdpa::doca {
namespace {

/// Callbacks that keep the queue full must not shut out the other contexts.
constexpr u32 most_calls_between_polls = 64;
/// A program that polls in vain is waiting for a thread or process that may need its CPU.
constexpr u32 fruitless_calls_between_yields = 128;

class PostedCallback final : public Delivery {
 public:
  explicit PostedCallback(std::function<void()> callback) : callback_(std::move(callback)) {}

  void deliver() override {
    const std::unique_ptr<PostedCallback> self(this);
    callback_();
  }
  void discard() override { delete this; }
  bool is_task() const override { return false; }

 private:
  std::function<void()> callback_;
};

}  // namespace

Engine::Engine()
    : descriptor_(Fd::checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "making an eventfd")) {}

size_t Engine::tasks_in_flight() const {
  size_t count = 0;
  for (const Context* context : contexts_) count += context->tasks_in_flight();
  return count;
}

bool Engine::progress() {
  set_pulse((pulse() | in_callback) + 1);
  if (first_.load(std::memory_order_relaxed) == nullptr ||
      ++calls_since_poll_ >= most_calls_between_polls) {
    poll_contexts();
  }
  Delivery* const delivery = take();
  if (delivery == nullptr) {
    if (++fruitless_calls_ % fruitless_calls_between_yields == 0) sched_yield();
    return false;
  }
  fruitless_calls_ = 0;
  set_pulse(pulse() | in_callback);
  delivery->deliver();
  return true;
}

void Engine::poll_contexts() {
  calls_since_poll_ = 0;
  for (Context* context : contexts_) context->advance();
}

// Arming comes before the last look, and a waker publishes its work before it reads `armed_`. Each
// has a full fence in between, so at least one of them sees the other.
void Engine::request_notification() {
  clear_notification();
  armed_.store(true);
  for (Context* context : contexts_) context->prepare_to_sleep();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  poll_contexts();
  if (first_.load() != nullptr) wake();
}

void Engine::clear_notification() {
  eventfd_t count = 0;
  eventfd_read(descriptor_.get(), &count);
}

void Engine::wake() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (armed_.load(std::memory_order_relaxed) && armed_.exchange(false)) {
    eventfd_write(descriptor_.get(), 1);
  }
}

void Engine::enqueue(const void* sender, Delivery& delivery) {
  delivery.next_ = nullptr;
  delivery.sender_ = sender;
  // Held while waking, since whoever takes the delivery may go on to destroy the engine.
  const std::lock_guard lock(mutex_);
  if (Delivery* const before = std::exchange(last_, &delivery)) {
    before->next_ = &delivery;
  } else {
    first_.store(&delivery, std::memory_order_relaxed);
    wake();
  }
}

void Engine::post(const void* sender, std::function<void()> callback) {
  enqueue(sender, *new PostedCallback(std::move(callback)));
}

Delivery* Engine::take() {
  if (first_.load(std::memory_order_relaxed) == nullptr) return nullptr;
  const std::lock_guard lock(mutex_);
  Delivery* const taken = first_.load(std::memory_order_relaxed);
  first_.store(taken->next_, std::memory_order_relaxed);
  if (taken == last_) last_ = nullptr;
  return taken;
}

void Engine::cancel(const void* sender) {
  std::unique_lock lock(mutex_);
  Delivery* cancelled = nullptr;
  Delivery* first = nullptr;
  Delivery* next = first_.load(std::memory_order_relaxed);
  last_ = nullptr;
  while (next != nullptr) {
    Delivery* const delivery = std::exchange(next, next->next_);
    delivery->next_ = nullptr;
    if (delivery->sender_ == sender) {
      delivery->next_ = std::exchange(cancelled, delivery);
    } else {
      (last_ == nullptr ? first : last_->next_) = delivery;
      last_ = delivery;
    }
  }
  first_.store(first, std::memory_order_relaxed);
  // What a callback holds may call the NIC as it goes, and the NIC's lock comes before ours.
  lock.unlock();
  while (cancelled != nullptr) std::exchange(cancelled, cancelled->next_)->discard();
}

}  // namespace softdpa::doca
