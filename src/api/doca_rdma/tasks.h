#pragma once

#include "doca/rdma/rdma.h"
#include "runtime/task_calls.h"

namespace softdpa {

/// The arguments are checked when the task is submitted, since setters may change them until then.
template <class T>
Status allocate_rdma_task(doca::TaskPool<T>& pool, doca_data user_data, T** result,
                          const doca::RdmaArguments& arguments) {
  return allocate_task(pool, user_data, result,
                       [&](doca::RdmaArguments& task) { task = arguments; });
}

}  // namespace softdpa
