// The progress engine: one queue of callbacks that are due, filled by polling its contexts or by
// other threads. A callback may stop or destroy the object that it is about, so each call of
// progress() runs at most one, as the last thing that it does.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "base/file.h"
#include "base/handle.h"
#include "base/host_call.h"
#include "base/watch.h"
#include "doca/users.h"

namespace softdpa::nic {
class HostCq;
}

namespace softdpa::doca {
class Engine;
}

struct doca_pe : softdpa::Handle<softdpa::doca::Engine> {};

namespace softdpa::doca {

class Context;

/// Something to tell the program. It is its own link in the queue, so queueing allocates nothing.
class Delivery {
 public:
  virtual ~Delivery() = default;

  /// Calls the program, and touches nothing afterwards.
  virtual void deliver() = 0;
  /// Called instead if its sender goes first.
  virtual void discard() {}
  virtual bool is_task() const { return true; }

 private:
  friend class Engine;
  Delivery* next_ = nullptr;
  const void* sender_ = nullptr;
};

class Engine : public doca_pe {
 public:
  Engine();

  Users& users() { return users_; }
  void add(Context& context) { contexts_.push_back(&context); }
  void remove(Context& context) { std::erase(contexts_, &context); }
  size_t tasks_in_flight() const;

  bool progress();

  int descriptor() const { return descriptor_.get(); }
  void request_notification();
  void clear_notification();

  /// These three are safe from any thread. A delivery is in the queue at most once.
  void enqueue(const void* sender, Delivery& delivery);
  void post(const void* sender, std::function<void()> callback);
  /// Makes the descriptor readable, if the program has asked for that.
  void wake();

  /// Discards what `sender` has in the queue.
  void cancel(const void* sender);

  /// For a Watch on a queue in which a context's tasks complete. `kind` is the context's.
  std::function<void(Survey&)> look_at(nic::HostCq& completions, const char* kind);
  /// For a delivery that knows that the engine has outlived its callback.
  void callback_returned() { set_pulse(pulse() & ~in_callback); }

 private:
  static constexpr u64 in_callback = 1;

  u64 pulse() const { return pulse_.load(std::memory_order_relaxed); }
  void set_pulse(u64 value) { pulse_.store(value, std::memory_order_relaxed); }
  void look(Survey& survey);
  u64 count_finished_tasks();
  void check_backlog(Survey& survey, const void* subject, u64 tasks, std::string_view kind,
                     const HostCall& started) const;

  void poll_contexts();
  Delivery* take();

  Users users_;
  std::vector<Context*> contexts_;
  u32 calls_since_poll_ = 0;
  u32 fruitless_calls_ = 0;

  std::mutex mutex_;
  std::atomic<Delivery*> first_ = nullptr;  ///< Written under the lock; peeked at without it.
  Delivery* last_ = nullptr;

  const Fd descriptor_;
  std::atomic<bool> armed_ = false;

  std::atomic<u64> pulse_ = 0;  ///< Twice the calls of progress(), plus in_callback.
  const HostCall made_ = current_host_call();
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

}  // namespace softdpa::doca
