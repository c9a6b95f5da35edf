// The base of every library's context: the state machine, and the way to its progress engine.
//
// A library overrides the hooks below, and has one TaskPool (task.h) for each type of task. No hook
// calls the program: it ends tasks with Task::finish and tells of events with post(), and the
// engine makes those calls later, in that order.
#pragma once

#include <doca_ctx.h>

#include <optional>

#include "doca/progress/engine.h"

struct doca_ctx : softdpa::Handle<softdpa::doca::Context> {};

namespace softdpa::doca {

class Dpa;
class Task;
class TaskPoolBase;

class Context : public doca_ctx {
 public:
  virtual ~Context();

  doca_ctx_states state() const { return state_; }
  const char* kind() const { return kind_; }
  size_t tasks_in_flight() const { return tasks_in_flight_; }

  /// Both fail with bad_state. The first is for settings.
  void require_idle() const;
  void require_running() const;

  void connect(Engine& engine);
  Engine* engine() const { return engine_; }
  void move_to_dpa(Dpa& dpa);
  /// Null unless the data path is there.
  Dpa* dpa() const { return dpa_; }

  /// Each gives ok or in_progress.
  Status start();
  Status stop();
  /// Deletes it. Fails with in_use unless it is idle.
  void destroy();

  /// Sets off what Task::start has queued.
  virtual void flush() {}

  /// Has the engine run `callback`, unless the context is idle by then or has no engine. It must
  /// not touch the context after it has called the program. Safe from any thread.
  void post(std::function<void()> callback);
  /// Says that poll() has something to find. Safe from any thread.
  void wake();

  // For the engine.
  void advance();
  void prepare_to_sleep();

  doca_data user_data{};
  doca_ctx_state_changed_callback_t on_state_change = nullptr;

 protected:
  /// `kind` is a literal, such as "DMA context".
  explicit Context(const char* kind) : kind_(kind) {}

  /// Takes what it needs to run, or fails. Gives ok, or in_progress until become_running().
  virtual Status on_start() { return Status::ok; }
  /// From now on, every task in flight must be finished: here, or by a later poll().
  virtual void on_stop() {}
  /// Whether, tasks apart, nothing keeps it from being idle. Call wake() when that changes.
  virtual bool is_drained() const { return true; }
  /// Lets go of what on_start() took. No other thread may use the context afterwards.
  virtual void on_idle() {}
  /// Looks for finished work, without blocking. Called unless it is idle.
  virtual void poll() {}
  /// The program is about to sleep, after one more poll(): new work must lead to wake().
  virtual void arm() {}
  virtual bool can_run_on_dpa() const { return false; }
  /// One that has no tasks starts with no progress engine, and refuses a stop when it is idle.
  virtual bool has_tasks() const { return true; }

  /// These two take effect in their turn among the callbacks. Safe from any thread.
  void become_running();
  /// Stops of its own accord, after an error that it cannot recover from.
  void abort();

 private:
  friend class Task;
  friend class TaskPoolBase;

  bool has_nothing_left() const {
    return tasks_allocated_ == 0 && !in_task_callback_ && is_drained();
  }
  void become_idle();
  /// Calls the program, which may destroy the context.
  void enter(doca_ctx_states next);

  const char* const kind_;
  doca_ctx_states state_ = DOCA_CTX_STATE_IDLE;
  Engine* engine_ = nullptr;
  std::optional<Use> engine_use_;
  Dpa* dpa_ = nullptr;
  std::optional<Use> dpa_use_;
  size_t tasks_allocated_ = 0;
  size_t tasks_in_flight_ = 0;
  bool in_task_callback_ = false;  ///< As on a card, a stop from there is always in_progress.
  bool idle_is_posted_ = false;
};

}  // namespace softdpa::doca
