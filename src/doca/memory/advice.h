#pragma once

#include "doca/memory/buffer.h"
#include "doca/progress/task.h"

namespace softdpa::doca {
class MmapAdvisor;
}

struct doca_mmap_advise : softdpa::Handle<softdpa::doca::MmapAdvisor> {};

/// The NIC has no cache and leaves nothing in the CPU's that is stale, so there is nothing to drop.
struct doca_mmap_advise_task_invalidate_cache : softdpa::doca::Task {
  doca_buf* buffer = nullptr;

  softdpa::Status start() override {
    softdpa::doca::live_buffer(buffer);
    finish(softdpa::Status::ok);
    return softdpa::Status::ok;
  }
};

namespace softdpa::doca {

class MmapAdvisor final : public doca_mmap_advise, public Context {
 public:
  explicit MmapAdvisor(Device& device)
      : Context("mmap advise context"), device_use_(device.users(), kind()) {}

  TaskPool<doca_mmap_advise_task_invalidate_cache> tasks{
      *this, "doca_mmap_advise_task_invalidate_cache_set_conf"};

 private:
  Use device_use_;
};

}  // namespace softdpa::doca
