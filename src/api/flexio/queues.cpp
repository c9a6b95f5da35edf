#include "queues.h"

#include <bit>

namespace softdpa::flex {
namespace {

nic::CqConfig cq_config(Process& process, const flexio_cq_attr& attributes) {
  if (attributes.cqe_comp_type != FLEXIO_CQE_COMP_NONE || attributes.cc)
    fail(Status::not_supported, "compressed and collapsed completions are not supported");
  const u32 size = depth_of("log_cq_depth", attributes.log_cq_depth, nic::max_completions);
  return {
      .ring = ring_at(process, "cq_ring_qmem", attributes.cq_ring_qmem, size * sizeof(nic::Cqe)),
      .size = size,
      .doorbell = ring_at(process, "cq_dbr_daddr", {.daddr = attributes.cq_dbr_daddr}, sizeof(u32)),
      .ignore_overrun = attributes.overrun_ignore,
      .stays_armed = attributes.always_armed};
}

std::shared_ptr<dpa::EventThread> thread_of(const Process& process,
                                            const flexio_cq_attr& attributes) {
  if (attributes.element_type == FLEXIO_CQ_ELEMENT_TYPE_NON_DPA_CQ) return nullptr;
  if (attributes.element_type != FLEXIO_CQ_ELEMENT_TYPE_DPA_THREAD)
    fail(Status::not_supported, "a CQ wakes a thread or is polled; there are no event queues");
  const flexio_thread& thread = live(attributes.thread);
  if (thread.process != &process) fail(Status::invalid_value, "the thread is another process's");
  return thread.events;
}

}  // namespace

Cq::Cq(Process& process, const card::Function& function, const flexio_cq_attr& attributes)
    : Member(process),
      queue(*process.core(), function, cq_config(process, attributes),
            thread_of(process, attributes)) {
  if (!attributes.no_arm || attributes.always_armed) queue.arm(0);
}

void Cq::check_unused() const {
  const auto uses_this = [&](const WorkQueue& user) { return user.completes_into(queue.number()); };
  if (WorkQueue* const user = owner.find<WorkQueue>(uses_this)) {
    fail(Status::in_use, "queue {:#x} completes into the CQ; destroy that first",
         user->nic_queue().number());
  }
}

bool WorkQueue::completes_into(u32 cq) const {
  return std::ranges::any_of(completes_into_, [&](const nic::CompletionQueue* used) {
    return used != nullptr && used->number() == cq;
  });
}

u32 depth_of(std::string_view what, int log, u32 most) {
  if (log < 0 || log > std::countr_zero(most))
    fail(Status::invalid_value, "{} is from 0 to {}, not {}", what, std::countr_zero(most), log);
  return 1U << log;
}

nic::Place ring_at(Process& process, std::string_view what, const flexio_qmem& memory, u64 size) {
  if (memory.memtype != FLEXIO_MEMTYPE_DPA)
    fail(Status::not_supported, "{} must be in the DPA's memory", what);
  if (memory.daddr == 0) fail(Status::invalid_value, "{} has no address", what);
  if (memory.daddr % sizeof(u64) != 0)
    fail(Status::invalid_value, "{} is at {:#x}, which is no multiple of 8", what, memory.daddr);
  return process.place(memory.daddr, size);
}

nic::ProtectionDomain queue_domain(const Process& process, ibv_context* context, const ibv_pd* pd) {
  const nic::ProtectionDomain& domain = process.domain(pd);
  const card::Function& function = context ? runtime::function_of(context) : process.function();
  if (domain.function != &function) {
    fail(Status::invalid_value, "the queue is on {}, and its protection domain on {}",
         function.name, domain.function->name);
  }
  return domain;
}

nic::CompletionQueue* cq_numbered(Process& process, const nic::ProtectionDomain& domain,
                                  u32 number) {
  dpa::RingCq* const cq = process.state().completion_queues.find(number).value_or(nullptr);
  if (cq == nullptr) fail(Status::invalid_value, "the process has no CQ {}", number);
  if (&cq->function() != domain.function) {
    fail(Status::invalid_value, "the queue is on {}, and CQ {} on {}", domain.function->name,
         number, cq->function().name);
  }
  return &cq->nic_queue();
}

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_cq_create(flexio_process* process, ibv_context* ibv_ctx,
                               const flexio_cq_attr* attr, flexio_cq** cq) {
  return flexio_guarded([&] {
    make_on<Cq>(process, cq, ibv_ctx ? runtime::function_of(ibv_ctx) : live(process).function(),
                required(attr));
  });
}

flexio_status flexio_cq_destroy(flexio_cq* cq) {
  return destroy_member(cq);
}

uint32_t flexio_cq_get_cq_num(flexio_cq* cq) {
  return guarded_id([&] { return live(cq).queue.number(); });
}
