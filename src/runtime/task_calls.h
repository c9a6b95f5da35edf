// The bodies of the entry points that every type of task has.
#pragma once

#include "doca/device.h"
#include "doca/progress/task.h"
#include "runtime/doca_guard.h"

namespace softdpa {

/// Inside guarded(), for ..._alloc_init: takes a task, and has `fill` set each of its fields.
template <class T, class Fill>
Status allocate_task(doca::TaskPool<T>& pool, doca_data user_data, T** result, Fill&& fill) {
  T*& allocated = required(result);
  T* const task = pool.allocate(user_data);
  if (task == nullptr) return Status::no_memory;
  fill(*task);
  allocated = task;
  return Status::ok;
}

template <class T>
doca_task* as_task(T* task, const HostCall& call = SOFTDPA_CALLER) {
  return guarded_value<doca_task*>(nullptr, [&] { return &doca::live_or_freed_task(task); }, call);
}

/// Zero if the task is refused. `Owner` is T or one of its bases.
template <class T, class Owner, class Field>
Field task_field(const T* task, Field Owner::* field, const HostCall& call = SOFTDPA_CALLER) {
  return guarded_value<Field>({}, [&] { return doca::live_or_freed_task(task).*field; }, call);
}

template <class T, class Owner, class Field>
void set_task_field(T* task, Field Owner::* field, std::type_identity_t<Field> value,
                    const HostCall& call = SOFTDPA_CALLER) {
  guarded([&] { doca::live_task(task).*field = value; }, call);
}

/// For ..._cap_get_*, where every device gives the same answer.
template <class T>
doca_error_t tell_limit(const doca_devinfo* devinfo, T* result, std::type_identity_t<T> limit,
                        const HostCall& call = SOFTDPA_CALLER) {
  return guarded(
      [&] {
        live(devinfo);
        required(result) = limit;
      },
      call);
}

/// For ..._as_ctx.
template <class CType>
doca_ctx* as_context(CType* handle, const HostCall& call = SOFTDPA_CALLER) {
  return guarded_value<doca_ctx*>(nullptr, [&] { return &live(handle); }, call);
}

}  // namespace softdpa
