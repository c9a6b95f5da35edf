#include "runtime/debugger.h"

#include <cstdlib>

#include "runtime/card.h"
#include "runtime/dpa.h"
#include "runtime/environment.h"

namespace softdpa::runtime {
namespace {

debug::Hub* existing_hub() {
  const dpa::Machine* const machine = existing_dpa_machine();
  return machine == nullptr ? nullptr : static_cast<debug::Hub*>(machine->supervisor);
}

}  // namespace

debug::Surroundings debug_surroundings() {
  return {home(), reporter(), run_tally()};
}

void hook_debugger() {
  reporter().on_report([](const check::Report& report) {
    if (debug::Hub* const hub = existing_hub()) hub->notice(report);
  });
  std::atexit([] {
    if (debug::Hub* const hub = existing_hub()) hub->before_exit();
  });
}

debug::Hub& debug_hub() {
  return *static_cast<debug::Hub*>(dpa_machine().supervisor);
}

std::optional<std::string> run_debug_errand(std::string_view text) {
  if (!text.starts_with(gdb::errand_topic)) return std::nullopt;
  debug::Hub* const hub = existing_hub();
  return std::string(hub == nullptr ? gdb::verdict::unknown : hub->answer(text));
}

}  // namespace softdpa::runtime
