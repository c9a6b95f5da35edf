// The process's end of dpa-gdbserver and `softdpa debug`.
#pragma once

#include "debug/hub.h"

namespace softdpa::runtime {

debug::Surroundings debug_surroundings();
/// Has the hub of whichever machine is current hear of findings, and of the process's exit.
void hook_debugger();

debug::Hub& debug_hub();
/// Nothing if the errand is not dpa-gdbserver's.
std::optional<std::string> run_debug_errand(std::string_view text);

}  // namespace softdpa::runtime
