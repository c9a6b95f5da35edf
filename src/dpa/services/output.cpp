#include "dpa/device_format.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

Reply log(Activation& caller) {
  const Output& output = caller.process().output();
  const auto level = static_cast<LogLevel>(static_cast<i32>(caller.argument(0)));
  if (level > output.log_level || output.log_level == LogLevel::off) return {.only_looked = true};
  output.log.write(format_device_text(caller, 1));
  return {};
}

Reply print(Activation& caller) {
  const std::string text = format_device_text(caller, 0);
  caller.process().output().log.write(text);
  return {.value = text.size()};
}

Reply trace(Activation& caller) {
  caller.process().output().trace.write(
      fmt::format("{:#x} {:#x} {:#x} {:#x} {:#x}\n", caller.argument(0), caller.argument(1),
                  caller.argument(2), caller.argument(3), caller.argument(4)));
  return {};
}

/// Each record is written at once, so that a crash loses none, and nothing is left to flush.
Reply trace_flush(Activation& /*caller*/) {
  return {.only_looked = true};
}

}  // namespace

ServiceTable output_services() {
  return {
      {"doca_dpa_dev_log", log},
      {"doca_dpa_dev_trace", trace},
      {"doca_dpa_dev_trace_flush", trace_flush},
      {"flexio_dev_tracer_flush", trace_flush},
      {"flexio_dev_tracer_notify_host", trace_flush},
      {"softdpa_dev_printf", print},
  };
}

}  // namespace softdpa::dpa
