#include "pipeline.h"

#include <doca_buf.h>

#include <cstring>
#include <thread>

#include "base/status.h"

namespace softdpa::doca_bench {

void check_job_size(const Device& device, const Workload& workload) {
  u64 most = 0;
  must(doca_dma_cap_task_memcpy_get_max_buf_size(doca_dev_as_devinfo(device.get()), &most),
       "ask for DMA's limits");
  if (workload.has(Step::dma) && workload.job_size > most)
    fail(Status::invalid_value, "doca_dma copies at most {} bytes, not {}", most,
         workload.job_size);
}

template <class Task>
void Pipeline::succeeded(Task* /*task*/, doca_data stage, doca_data owner) {
  static_cast<Pipeline*>(owner.ptr)->advance(*static_cast<const Stage*>(stage.ptr));
}

template <class Task>
void Pipeline::failed(Task* /*task*/, doca_data stage, doca_data owner) {
  static_cast<Pipeline*>(owner.ptr)->failure_ =
      doca_task_get_status(static_cast<const Stage*>(stage.ptr)->task);
}

Pipeline::Pipeline(const Device& device, const Workload& workload, u64 thread,
                   const Channel& companion)
    : workload_(workload),
      slots_(workload.slots()),
      stages_(slots_ * workload.steps.size()),
      start_times_(slots_),
      station_(device, 2 * stages_.size()) {
  add_regions(device, thread, companion);
  start_contexts(companion);
  for (u64 slot = 0; slot < slots_; ++slot) {
    for (size_t step = 0; step < workload.steps.size(); ++step) add_stage(slot, step);
  }
}

void Pipeline::add_regions(const Device& device, u64 thread, const Channel& companion) {
  if (workload_.remote_input) {
    regions_.emplace_back(device, workload_, companion);
  } else {
    regions_.emplace_back(device, workload_).fill(workload_, thread);
  }
  while (regions_.size() < workload_.steps.size()) regions_.emplace_back(device, workload_);
  if (!workload_.remote_output) {
    regions_.emplace_back(device, workload_);
  } else if (!workload_.has(Step::send)) {
    regions_.emplace_back(device, workload_, companion);
  }
}

void Pipeline::start_contexts(const Channel& companion) {
  if (workload_.has(Step::dma)) {
    dma_ = station_.add_dma();
    const u64 tasks = slots_ * std::ranges::count(workload_.steps, Step::dma);
    must(doca_dma_task_memcpy_set_conf(dma_, succeeded, failed, tasks), "prepare copies");
  }
  if (workload_.uses_rdma()) {
    rdma_ = station_.add_rdma(workload_);
    must(doca_rdma_set_send_queue_size(rdma_, slots_), "size the send queue");
    must(doca_rdma_task_send_set_conf(rdma_, succeeded, failed, slots_), "prepare sends");
    must(doca_rdma_task_write_set_conf(rdma_, succeeded, failed, slots_), "prepare writes");
    must(doca_rdma_task_read_set_conf(rdma_, succeeded, failed, slots_), "prepare reads");
  }
  station_.start(this);
  if (rdma_ != nullptr) connection_ = station_.connect(companion);
}

void Pipeline::add_stage(u64 slot, size_t step) {
  Stage& stage = stages_[slot * workload_.steps.size() + step];
  const u64 size = workload_.job_size;
  doca_buf* const input = station_.buffer(regions_[step], slot, size, size);
  if (step + 1 < regions_.size())
    stage.output = station_.buffer(regions_[step + 1], slot, workload_.buffer_size(), 0);
  stage.is_last = step + 1 == workload_.steps.size();
  const auto make = [&]<class Task>(doca_task* (*as_task)(Task*), auto allocate,
                                    auto... arguments) {
    Task* task = nullptr;
    must(allocate(arguments..., doca_data{.ptr = &stage}, &task), "make a task");
    stage.task = station_.keep(as_task(task));
  };
  switch (workload_.steps[step]) {
    case Step::dma:
      return make(doca_dma_task_memcpy_as_task, doca_dma_task_memcpy_alloc_init, dma_, input,
                  stage.output);
    case Step::send:
      return make(doca_rdma_task_send_as_task, doca_rdma_task_send_allocate_init, rdma_,
                  connection_, input);
    case Step::write:
      return make(doca_rdma_task_write_as_task, doca_rdma_task_write_allocate_init, rdma_,
                  connection_, input, stage.output);
    case Step::read:
      return make(doca_rdma_task_read_as_task, doca_rdma_task_read_allocate_init, rdma_,
                  connection_, input, stage.output);
  }
}

void Pipeline::warm_up() {
  run(workload_.warm_up_jobs, Nanoseconds::max());
}

Figures Pipeline::measure() {
  u64 jobs = workload_.job_limit != 0 ? workload_.job_limit : ~u64{0};
  if (workload_.byte_limit != 0)
    jobs = std::min(jobs, (workload_.byte_limit - 1) / workload_.job_size + 1);
  const auto allowed =
      std::chrono::duration_cast<Nanoseconds>(std::chrono::duration<double>(workload_.seconds));
  Figures figures{.latencies = Latencies(workload_)};
  if (workload_.mode != Mode::throughput) latencies_ = &figures.latencies;
  const u64 before = ended_;
  const Nanoseconds start = clock_.now();
  run(jobs, allowed.count() > 0 ? start + allowed : Nanoseconds::max());
  figures.duration = clock_.now() - start;
  figures.jobs = ended_ - before;
  latencies_ = nullptr;
  return figures;
}

void Pipeline::run(u64 jobs, Nanoseconds deadline) {
  constexpr u32 patience = 64;  // Turns between looks at the clock, and idle ones before a yield.
  const u64 window = workload_.mode == Mode::precision_latency ? 1 : slots_;
  for (u32 turn = 1, idle = 0; jobs != 0 || ended_ != started_; ++turn) {
    for (; jobs != 0 && started_ - ended_ < window; --jobs) start_job();
    idle = station_.progress() ? 0 : idle + 1;
    if (failure_ != DOCA_SUCCESS) must(failure_, "finish a job");
    if (idle % patience == patience - 1) std::this_thread::yield();
    if (turn % patience == 0 && clock_.now() >= deadline) jobs = 0;
  }
}

void Pipeline::start_job() {
  const u64 slot = started_++ % slots_;
  // The job's number tells it from those that had the slot before.
  if (!workload_.remote_input)
    std::memcpy(regions_[0].slot(slot), &started_,
                std::min<u64>(sizeof started_, workload_.job_size));
  if (latencies_ != nullptr) start_times_[slot] = clock_.now();
  submit(stages_[slot * workload_.steps.size()]);
}

void Pipeline::submit(const Stage& stage) {
  if (failure_ != DOCA_SUCCESS) return;
  if (stage.output != nullptr) doca_buf_reset_data_len(stage.output);
  failure_ = doca_task_submit(stage.task);
}

void Pipeline::advance(const Stage& stage) {
  if (failure_ != DOCA_SUCCESS) return;
  if (!stage.is_last) return submit(*(&stage + 1));
  if (latencies_ != nullptr)
    latencies_->add((clock_.now() - start_times_[ended_ % slots_]).count());
  ++ended_;
}

bool Pipeline::is_intact(const Channel& companion) const {
  if (workload_.needs_companion()) companion.send_number(ended_);
  const u64 used = std::min(ended_, slots_);
  const u64 left = workload_.remote_input ? companion.receive_number() : regions_[0].digest(used);
  return left ==
         (workload_.remote_output ? companion.receive_number() : regions_.back().digest(used));
}

}  // namespace softdpa::doca_bench
