// A doorbell of a queue that has been destroyed is dropped in silence, since programs tear their
// queues down while handlers still run.
#include "dpa/flex/ring_queues.h"
#include "dpa/flex/services.h"

namespace softdpa::dpa {
namespace {

/// A card's queue numbers mean something only within a function. `rung` is null for any.
void expect_function(const Activation& caller, const card::Function* rung,
                     const card::Function& owner) {
  if (rung == &owner || rung == nullptr) return;
  caller.warn({Rule::wrong_device,
               fmt::format("the doorbell of {} goes to {}, but the queue belongs to {}",
                           caller.name(), rung->name, owner.name),
               {},
               "make a UAR for that function with flexio_uar_extend, and give its extended ID to "
               "flexio_dev_outbox_config_uar_extension"});
}

const card::Function* rung_function(const Activation& caller) {
  return caller.job().context ? caller.job().context->rung_function : nullptr;
}

Reply ring_queue(Activation& caller, const card::Function* function, u32 number, u16 producer) {
  const bool known = caller.process().flex().send_queues.use(number, [&](RingQp* queue) {
    expect_function(caller, function, queue->function());
    queue->ring(caller, producer);
  });
  if (known) return {};
  return refuse_flex_call(
      caller, fmt::format("rings send queue {:#x}", number),
      "pass the producer index, and then what flexio_sq_get_wq_num or flexio_qp_get_qp_num gave");
}

Reply ring_doorbell(Activation& caller) {
  return ring_queue(caller, rung_function(caller), caller.argument(1), caller.argument(0));
}

Reply arm_completions(Activation& caller) {
  const auto number = static_cast<u32>(caller.argument(1));
  const bool known = caller.process().flex().completion_queues.use(number, [&](RingCq* queue) {
    expect_function(caller, rung_function(caller), queue->function());
    queue->arm(caller.argument(0));
  });
  if (known) return {};
  return refuse_flex_call(caller, fmt::format("arms CQ {}", number),
                          "pass the consumer index, and then what flexio_cq_get_cq_num gave");
}

Reply refuse_device(const Activation& caller, u32 id) {
  return refuse_flex_call(caller, fmt::format("names extended UAR {}", id),
                          "pass what flexio_uar_get_extended_id gave");
}

Reply ring_across(Activation& caller) {
  const auto id = static_cast<u32>(caller.argument(0));
  const auto function = caller.process().flex().uars.find(id);
  return function ? ring_queue(caller, *function, caller.argument(1), caller.argument(2))
                  : refuse_device(caller, id);
}

Reply choose_extension(Activation& caller) {
  const auto id = static_cast<u32>(caller.argument(1));
  const auto function = caller.process().flex().uars.find(id);
  if (!function) return refuse_device(caller, id);
  context_of(caller).rung_function = *function;
  return {.only_looked = true};
}

Reply choose_outbox(Activation& caller) {
  const auto id = static_cast<u16>(caller.argument(1));
  const auto function = caller.process().flex().outboxes.find(id);
  if (!function) {
    return refuse_flex_call(caller, fmt::format("selects outbox {}", id),
                            "pass what flexio_outbox_get_id gave");
  }
  context_of(caller).rung_function = *function;
  return {.only_looked = true};
}

}  // namespace

ServiceTable flex_queue_services() {
  return {
      {"flexio_dev_cq_arm", arm_completions},
      {"flexio_dev_cross_device_ring_db", ring_across},
      {"flexio_dev_outbox_config", choose_outbox},
      {"flexio_dev_outbox_config_uar_extension", choose_extension},
      {"flexio_dev_qp_sq_ring_db", ring_doorbell},
  };
}

}  // namespace softdpa::dpa
