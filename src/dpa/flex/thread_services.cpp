#include "dpa/event_thread.h"
#include "dpa/flex/services.h"

namespace softdpa::dpa {
namespace {

Reply get_thread_context(Activation& caller) {
  const std::shared_ptr<ThreadContext>& context = caller.job().context;
  if (!context) return {.value = ~u64{0}, .only_looked = true};
  store_result(caller, caller.argument(0), context->address());
  return {.only_looked = true};
}

Reply get_thread_id(Activation& caller) {
  return {.value = caller.job().thread_id, .only_looked = true};
}

Reply get_thread_storage(Activation& caller) {
  return {.value = caller.job().local_storage, .only_looked = true};
}

Reply get_thread_name(Activation& caller) {
  return {.value = context_of(caller).address(), .only_looked = true};
}

template <Ending ending>
Reply yield_handler(Activation& caller) {
  const std::shared_ptr<ThreadContext>& context = caller.job().context;
  if (!context || !context->yield()) return {.only_looked = true};
  return {.ending = ending};
}

Reply activate_handler(Activation& caller) {
  const auto id = static_cast<u32>(caller.argument(0));
  if (caller.process().flex().handlers.use(id, [](EventThread* thread) { thread->notify(); }))
    return {};
  return refuse_flex_call(caller, fmt::format("activates event handler {}", id),
                          "pass what flexio_event_handler_get_activation_id gave");
}

Reply finish_process(Activation& caller) {
  caller.process().finish();
  return {.ending = Ending::cancelled};
}

Reply end_with_error(Activation& caller) {
  const auto code = static_cast<u8>(caller.argument(0));
  const bool is_legal = code >= Fate::first_user_code;
  caller.process().flex().fate.announce(is_legal ? code : u8{Fate::illegal_user_code});
  throw DeviceError(
      {Rule::device_error,
       fmt::format("{} ends its process with error {:#x}", caller.name(), code),
       {},
       is_legal ? ""
                : "give flexio_dev_error a code from 128 to 255; for this the host sees 0x42"});
}

template <bool resets>
Reply get_errno(Activation& caller) {
  bool& flag = context_of(caller).has_failed;
  const bool had_failed = flag;
  if (resets) flag = false;
  return {.value = had_failed ? 1U : 0U, .only_looked = flag == had_failed};
}

}  // namespace

Reply refuse_flex_call(const Activation& caller, const std::string& what, std::string advice) {
  if (caller.job().context) caller.job().context->has_failed = true;
  caller.warn({Rule::stale_handle,
               fmt::format("{} {}, which its process does not have", caller.name(), what),
               {},
               std::move(advice)});
  return {.value = 1};
}

ThreadContext& context_of(const Activation& caller) {
  if (caller.job().context) return *caller.job().context;
  throw DeviceError({Rule::wrong_context,
                     fmt::format("{} makes a call that needs a Flex IO thread", caller.name()),
                     {},
                     "use DOCA's calls in code that DOCA DPA runs"});
}

ServiceTable flex_thread_services() {
  return {
      {"flexio_dev_error", end_with_error},
      {"flexio_dev_event_handler_activate", activate_handler},
      {"flexio_dev_get_and_rst_errno", get_errno<true>},
      {"flexio_dev_get_current_thread_name", get_thread_name},
      {"flexio_dev_get_errno", get_errno<false>},
      {"flexio_dev_get_thread_ctx", get_thread_context},
      {"flexio_dev_get_thread_id", get_thread_id},
      {"flexio_dev_get_thread_local_storage", get_thread_storage},
      {"flexio_dev_process_finish", finish_process},
      {"flexio_dev_yield", yield_handler<Ending::rescheduled>},
      {"flexio_dev_yield_and_retrigger", yield_handler<Ending::retriggered>},
  };
}

}  // namespace softdpa::dpa
