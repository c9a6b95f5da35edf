#include "engine/engine.h"

#include "base/status.h"

namespace softdpa::engine {

Engine::Engine(const isa::DeviceElf& elf, const Environment& environment,
               const Publishers& publishers, bool observed)
    : code_(elf, publishers), interpreter_(code_, environment.clock, observed) {
  if (environment.settings.engine == "interpreter" || environment.director != nullptr || observed)
    return;
  try {
    translation_ = translate(elf, code_);
  } catch (const Error& error) {
    if (environment.settings.engine == "translated") throw;
    environment.log.write(LogLevel::info, "device code will be interpreted: {}", error.what());
  }
}

Stop Engine::run(Hart& hart, const Memory& memory, i64& budget, Services* services) const {
  Stop stop = Stop::budget;
  do {
    if (translation_ && !translation_->run(hart, memory, budget, services)) return Stop::budget;
    const u64 retired = hart.retired;
    stop = translation_ ? step(hart, memory) : interpreter_.run(hart, memory, budget);
    budget -= static_cast<i64>(hart.retired - retired);
  } while (stop == Stop::budget && budget > 0);
  return stop;
}

#ifndef __x86_64__
std::unique_ptr<Translation> translate(const isa::DeviceElf& /*elf*/, const Code& /*code*/) {
  fail(Status::not_supported, "the translator needs an x86-64 host");
}
#endif

}  // namespace softdpa::engine
