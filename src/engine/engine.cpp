#include "engine/engine.h"

#include "base/status.h"

namespace softdpa::engine {

Engine::Engine(const isa::DeviceElf& elf, const Environment& environment)
    : code_(elf), interpreter_(code_, environment.clock) {
  if (environment.settings.engine == "interpreter") return;
  try {
    translation_ = translate(elf, code_);
  } catch (const Error& error) {
    if (environment.settings.engine == "translated") throw;
    environment.log.write(LogLevel::info, "device code will be interpreted: {}", error.what());
  }
}

Stop Engine::run(Hart& hart, const Memory& memory, i64 budget) const {
  if (!translation_) return interpreter_.run(hart, memory, budget);
  const u64 end = hart.retired + budget;
  for (;;) {
    translation_->run(hart, memory, static_cast<i64>(end - hart.retired));
    const Stop stop = step(hart, memory);
    if (stop != Stop::budget || hart.retired >= end) return stop;
  }
}

#ifndef __x86_64__
std::unique_ptr<Translation> translate(const isa::DeviceElf& /*elf*/, const Code& /*code*/) {
  fail(Status::not_supported, "the translator needs an x86-64 host");
}
#endif

}  // namespace softdpa::engine
