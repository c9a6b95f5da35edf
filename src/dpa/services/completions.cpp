#include "dpa/message_queue.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

template <class Context>
Reply get_completion(Activation& caller) {
  const std::optional<u64> element = resource<Context>(caller)->read();
  if (!element) return {.only_looked = true};
  store_result(caller, caller.argument(1), *element);
  if constexpr (std::is_same_v<Context, CompletionContext>) {
    const auto& entry =
        *reinterpret_cast<const nic::Cqe*>(caller.process().memory().host(*element));
    if (entry.opcode() == nic::CqeOpcode::request ||
        entry.opcode() == nic::CqeOpcode::request_error)
      caller.process().sources().finish(entry.qp(), entry.wqe_counter);
  }
  return {.value = 1};
}

template <class Context>
Reply ack_completions(Activation& caller) {
  resource<Context>(caller)->ack(caller.argument(1));
  return {.only_looked = caller.argument(1) == 0};
}

template <class Context>
Reply request_notification(Activation& caller) {
  resource<Context>(caller)->arm();
  return {};
}

}  // namespace

ServiceTable completion_services() {
  return {
      {"doca_dpa_dev_get_completion", get_completion<CompletionContext>},
      {"doca_dpa_dev_completion_ack", ack_completions<CompletionContext>},
      {"doca_dpa_dev_completion_request_notification", request_notification<CompletionContext>},
      {"doca_dpa_dev_comch_consumer_get_completion", get_completion<ConsumerCompletions>},
      {"doca_dpa_dev_comch_consumer_completion_ack", ack_completions<ConsumerCompletions>},
      {"doca_dpa_dev_comch_consumer_completion_request_notification",
       request_notification<ConsumerCompletions>},
  };
}

}  // namespace softdpa::dpa
