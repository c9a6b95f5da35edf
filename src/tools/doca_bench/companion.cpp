#include "companion.h"

#include <doca_buf.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <optional>
#include <thread>

#include "base/status.h"
#include "objects.h"

namespace softdpa::doca_bench {
namespace {

/// What the companion has for one thread of doca_bench.
class Counterpart : Pinned {
 public:
  Counterpart(const Device& device, const Workload& workload, u64 thread, const Channel& channel)
      : workload_(workload), station_(device, receives()) {
    if (workload.remote_input) {
      input_.emplace(device, workload).fill(workload, thread);
      input_->offer(device, workload.steps.front(), channel);
    }
    const bool takes_sends = workload.has(Step::send);
    if (workload.remote_output) output_.emplace(device, workload);
    if (workload.remote_output && !takes_sends)
      output_->offer(device, workload.steps.back(), channel);
    if (!workload.uses_rdma()) return;

    doca_rdma* const rdma = station_.add_rdma(workload);
    must(doca_rdma_set_recv_queue_size(rdma, receives()), "size the receive queue");
    must(doca_rdma_task_receive_set_conf(rdma, received, lost, receives()), "prepare receives");
    station_.start(this);
    for (u64 index = 0; takes_sends && index < receives(); ++index) post(rdma, index);
    station_.connect(channel);
  }

  /// Returns whether anything had arrived.
  bool progress() {
    const bool arrived = station_.progress();
    must(failure_, "receive");
    return arrived;
  }

  void report(u64 jobs, const Channel& channel) {
    while (workload_.has(Step::send) && received_ < jobs) progress();
    for (const std::optional<Region>* region : {&input_, &output_}) {
      if (*region) channel.send_number((*region)->digest(std::min(jobs, workload_.slots())));
    }
  }

 private:
  /// A multiple of the slots, so that a job lands in the slot that it left.
  u64 receives() const {
    return workload_.slots() * std::max<u64>(1, workload_.receive_queue_size / workload_.slots());
  }

  void post(doca_rdma* rdma, u64 index) {
    doca_buf* const into =
        station_.buffer(*output_, index % workload_.slots(), workload_.buffer_size(), 0);
    doca_rdma_task_receive* task = nullptr;
    must(doca_rdma_task_receive_allocate_init(rdma, into, {.ptr = into}, &task), "make a receive");
    must(doca_task_submit(station_.keep(doca_rdma_task_receive_as_task(task))), "post a receive");
  }

  static void received(doca_rdma_task_receive* task, doca_data into, doca_data owner) {
    auto& self = *static_cast<Counterpart*>(owner.ptr);
    ++self.received_;
    if (self.failure_ != DOCA_SUCCESS) return;
    doca_buf_reset_data_len(static_cast<doca_buf*>(into.ptr));
    self.failure_ = doca_task_submit(doca_rdma_task_receive_as_task(task));
  }

  static void lost(doca_rdma_task_receive* task, doca_data /*into*/, doca_data owner) {
    static_cast<Counterpart*>(owner.ptr)->failure_ =
        doca_task_get_status(doca_rdma_task_receive_as_task(task));
  }

  const Workload& workload_;
  std::optional<Region> input_;
  std::optional<Region> output_;
  u64 received_ = 0;
  doca_error_t failure_ = DOCA_SUCCESS;
  Station station_;
};

/// Until doca_bench has something to say. Reads and writes need no help.
void take_sends(std::deque<Counterpart>& counterparts, const Channel& channel) {
  constexpr u32 patience = 64;
  for (u32 idle = 0;;) {
    bool arrived = false;
    for (Counterpart& counterpart : counterparts) arrived |= counterpart.progress();
    idle = arrived ? 0 : idle + 1;
    if (idle < patience) continue;
    if (channel.is_ready()) return;
    std::this_thread::yield();
    idle = 0;
  }
}

void serve(const Workload& workload, const Channel& channel) {
  channel.receive();
  const Device device = open_device(workload.device);
  std::deque<Counterpart> counterparts;
  for (u64 thread = 0; thread < workload.threads(); ++thread)
    counterparts.emplace_back(device, workload, thread, channel);
  channel.send("ready");
  if (workload.has(Step::send)) take_sends(counterparts, channel);
  for (Counterpart& counterpart : counterparts)
    counterpart.report(channel.receive_number(), channel);
  channel.receive();
}

int companion_main(const std::vector<Workload>& workloads, const Channel& channel) {
  try {
    for (const Workload& workload : workloads) serve(workload, channel);
    return 0;
  } catch (const std::exception& exception) {
    const auto* const error = dynamic_cast<const Error*>(&exception);
    if (error == nullptr || error->status() != Status::not_connected)
      std::fprintf(stderr, "doca_bench: in the companion: %s\n", exception.what());
    return 1;
  }
}

}  // namespace

Companion::Companion(const std::vector<Workload>& workloads) {
  if (!workloads.front().needs_companion()) return;
  std::fflush(nullptr);
  pid_ = fork();
  if (pid_ < 0) fail_errno("starting the companion");
  if (pid_ == 0) {
    ends_.first.close();
    std::exit(companion_main(workloads, ends_.second));
  }
  ends_.second.close();
}

Companion::~Companion() {
  ends_.first.close();
  if (pid_ > 0) TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

}  // namespace softdpa::doca_bench
