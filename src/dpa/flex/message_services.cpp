#include "dpa/device_format.h"
#include "dpa/flex/services.h"

namespace softdpa::dpa {
namespace {

constexpr int first_traced = 3;
constexpr int traced_values = 6;

Reply print_message(Activation& caller) {
  const auto level = static_cast<i32>(caller.argument(1));
  const auto text = [&] { return format_device_text(caller, 2); };
  if (!caller.job().context) {  // DOCA DPA has its log in place of streams.
    if (level == FLEXIO_MSG_DEV_NO_PRINT) return {.only_looked = true};
    const std::string message = text();
    caller.process().output().log.write(message);
    return {.value = message.size()};
  }
  const size_t length = caller.process().flex().streams.print(static_cast<i32>(caller.argument(0)),
                                                              level, caller.job().thread_id, text);
  return {.value = length, .only_looked = length == 0};
}

Reply trace_values(Activation& caller) {
  const auto index = static_cast<i32>(caller.argument(2));
  const FormatSource values{
      [&](int value) { return value < traced_values ? caller.argument(first_traced + value) : 0; },
      [&](u64 address) { return caller.access(address, 1, engine::Access::read); }};
  const auto text = [&](const std::string* format) {
    if (format != nullptr) return format_values(*format, values);
    return format_values(
        fmt::format("format {} is unknown: %#lx %#lx %#lx %#lx %#lx %#lx\n", index), values);
  };
  const size_t length = caller.process().flex().streams.trace(static_cast<u8>(caller.argument(0)),
                                                              static_cast<i32>(caller.argument(1)),
                                                              caller.job().thread_id, index, text);
  return {.only_looked = length == 0};
}

}  // namespace

ServiceTable flex_message_services() {
  return {
      {"flexio_dev_msg", print_message},
      {"flexio_dev_trace_6", trace_values},
  };
}

}  // namespace softdpa::dpa
