#include "dpa/flex/command_queue.h"
#include "nic/dma.h"
#include "objects.h"

namespace softdpa::flex {
class Commands;
}

struct flexio_cmdq : softdpa::Handle<softdpa::flex::Commands> {};

namespace softdpa::flex {

class Commands final : public flexio_cmdq, public Member {
 public:
  Commands(Process& process, const flexio_cmdq_attr& attributes)
      : Member(process),
        queue(std::make_shared<dpa::CommandQueue>(process.core(), workers_for(attributes))),
        workers_(attributes.workers) {
    process.core()->count_threads(workers_);
    if (attributes.state == FLEXIO_CMDQ_STATE_RUNNING) queue->release();
  }
  ~Commands() override { owner.core()->count_threads(-workers_); }

  void close() override { queue->close(); }

  void add(flexio_func_t* stub, u64 argument) const {
    dpa::Job job = owner.job_for(dpa::Role::rpc, stub);
    if (const isa::Function& function = owner.describe(job); function.parameter_count > 1)
      fail(Status::invalid_value, "a task has one argument, but it is {}", function.signature);
    job.role = dpa::Role::launched;  // Nobody waits for it.
    job.argument = argument;
    queue->add(std::move(job));
  }

  const std::shared_ptr<dpa::CommandQueue> queue;

 private:
  /// Programs that predate the local storage leave its two fields unset. So they are believed only
  /// if they lead to addresses of the DPA.
  std::span<const u64> storage_of(const flexio_cmdq_attr& attributes) const {
    const size_t count = attributes.workers;
    if (attributes.set_workers_tls != 1) return {};
    const auto array = reinterpret_cast<u64>(attributes.workers_tls_daddr);
    const auto is_device_address = [&](u64 address) {
      return owner.core()->memory().allows(address, 1, engine::Access::read);
    };
    if (array % alignof(u64) == 0 && nic::dma::is_mapped(array, count * sizeof(u64), false)) {
      const std::span addresses(attributes.workers_tls_daddr, count);
      if (std::ranges::all_of(addresses, is_device_address)) return addresses;
    }
    owner.core()->machine().environment.log.write(
        LogLevel::error,
        "flexio_cmdq_create: set_workers_tls is 1, but workers_tls_daddr is no array of device "
        "addresses; the workers get no local storage");
    return {};
  }

  std::vector<dpa::CommandQueue::Worker> workers_for(const flexio_cmdq_attr& attributes) const {
    if (attributes.workers < 1 || attributes.workers > static_cast<int>(card::max_eus)) {
      fail(Status::invalid_value, "a command queue has 1 to {} workers, not {}", card::max_eus,
           attributes.workers);
    }
    if (attributes.batch_size < 1)
      fail(Status::invalid_value, "the batch size is {}", attributes.batch_size);
    const std::span<const u64> storage = storage_of(attributes);
    std::vector<dpa::CommandQueue::Worker> workers(attributes.workers);
    for (size_t index = 0; index < workers.size(); ++index)
      workers[index] = {owner.new_thread("worker", false), storage.empty() ? 0 : storage[index]};
    return workers;
  }

  const int workers_;
};

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_cmdq_create(flexio_process* process, flexio_cmdq_attr* attr,
                                 flexio_cmdq** cmdq) {
  return flexio_guarded([&] { make_on<Commands>(process, cmdq, required(attr)); });
}

flexio_status flexio_cmdq_destroy(flexio_cmdq* cmdq) {
  return destroy_member(cmdq);
}

flexio_status flexio_cmdq_task_add(flexio_cmdq* cmdq, flexio_func_t* function, uint64_t arg) {
  return flexio_guarded([&] { live(cmdq).add(function, arg); });
}

flexio_status flexio_cmdq_state_running(flexio_cmdq* cmdq) {
  return flexio_guarded([&] {
    live(cmdq).owner.running();
    live(cmdq).queue->release();
  });
}

int flexio_cmdq_is_empty(flexio_cmdq* cmdq) {
  return guarded_value<int>(-1, [&] {
    live(cmdq).owner.core();
    return live(cmdq).queue->is_empty() ? 1 : 0;
  });
}
