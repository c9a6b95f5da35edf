// Tasks. A library defines the C struct of each type as a Task with its own fields,
//
//   struct doca_dma_task_memcpy : softdpa::doca::Task {
//     const doca_buf* src;
//     doca_buf* dst;
//     softdpa::Status start() override;
//   };
//
// and gives its context a TaskPool of them. runtime/task_calls.h has the entry points' bodies.
#pragma once

#include <doca_pe.h>

#include <concepts>
#include <deque>
#include <typeinfo>

#include "doca/progress/context.h"

struct doca_task : softdpa::Handle<softdpa::doca::Task> {};

namespace softdpa::doca {

/// Hears of a task's end in place of its callbacks.
class TaskObserver {
 public:
  virtual void task_ended(Task& task) = 0;

 protected:
  ~TaskObserver() = default;
};

class Task : public doca_task, private Delivery {
 public:
  /// `C` is the class of the context whose pool it is in.
  template <class C = Context>
  C& context() const {
    return static_cast<C&>(*context_);
  }

  bool is_allocated() const { return stage_ != Stage::free; }
  Status status() const { return stage_ == Stage::in_flight ? Status::in_progress : status_; }

  /// Fails with invalid_value if it is bound to fail. Only doca_task_try_submit asks.
  virtual void validate() const {}
  Status submit(u32 flags, TaskObserver* observer = nullptr);
  void free();

  /// Queues its callback. Once for each start() that gave ok, and perhaps inside that. Safe from
  /// any thread.
  void finish(Status status);

  doca_data user_data{};

 protected:
  /// Begins the work, or queues it for Context::flush. Unless it gives ok, the program keeps the
  /// task.
  virtual Status start() = 0;
  /// Lets go of what start() took, just before the program hears of the end.
  virtual void on_end() {}

 private:
  friend class TaskPoolBase;
  enum class Stage : u8 { free, held, in_flight };

  void deliver() final;

  Context* context_ = nullptr;
  TaskPoolBase* pool_ = nullptr;
  TaskObserver* observer_ = nullptr;
  Stage stage_ = Stage::free;
  Status status_ = Status::ok;
};

/// For getters: programs that work on a card read the fields of a task that they have just freed.
template <std::derived_from<Task> T>
T& live_or_freed_task(const T* handle) {
  const Task& task = live<doca_task>(handle);
  if (!std::is_same_v<T, Task> && typeid(task) != typeid(T)) refuse_handle(handle);
  return *const_cast<T*>(handle);
}

/// The task behind a handle. Fails with invalid_value if it is null, freed or of another type.
template <std::derived_from<Task> T>
T& live_task(const T* handle) {
  T& task = live_or_freed_task(handle);
  if (!task.is_allocated()) fail(Status::invalid_value, "the task was freed");
  return task;
}

inline Task& live_task(const doca_task* handle) {
  return live_task<Task>(&live(handle));
}

class TaskPoolBase : Pinned {
 public:
  bool is_configured() const { return capacity_ != 0; }
  /// The most tasks that can exist at once.
  u32 capacity() const { return capacity_; }

 protected:
  TaskPoolBase(Context& context, const char* conf_call)
      : context_(context), conf_call_(conf_call) {}
  ~TaskPoolBase() = default;

  void set_capacity(u32 capacity, u32 limit, bool has_callbacks);
  /// Null if all are taken.
  Task* take(doca_data user_data);

 private:
  friend class Task;

  virtual Task& make_task() = 0;
  virtual void call_back(Task& task, doca_data context_data) = 0;

  Context& context_;
  const char* const conf_call_;
  u32 capacity_ = 0;
  u32 taken_ = 0;
  std::vector<Task*> spare_;
};

/// A context's tasks of one type. It grows to the most that were ever taken at once, and from then
/// on allocates nothing. A task that is taken again still has the fields of its last use.
template <class T>
class TaskPool final : public TaskPoolBase {
 public:
  using Callback = void (*)(T* task, doca_data task_user_data, doca_data ctx_user_data);

  /// `conf_call` names the entry point that calls configure(), for messages.
  TaskPool(Context& context, const char* conf_call) : TaskPoolBase(context, conf_call) {}

  void configure(Callback on_success, Callback on_error, u32 capacity, u32 limit = UINT32_MAX) {
    set_capacity(capacity, limit, on_success != nullptr && on_error != nullptr);
    on_success_ = on_success;
    on_error_ = on_error;
  }

  /// Null if all are taken.
  T* allocate(doca_data user_data) { return static_cast<T*>(take(user_data)); }

 private:
  Task& make_task() override { return tasks_.emplace_back(); }

  void call_back(Task& task, doca_data context_data) override {
    const Callback callback = task.status() == Status::ok ? on_success_ : on_error_;
    callback(static_cast<T*>(&task), task.user_data, context_data);
  }

  std::deque<T> tasks_;
  Callback on_success_ = nullptr;
  Callback on_error_ = nullptr;
};

}  // namespace softdpa::doca
