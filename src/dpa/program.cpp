#include "dpa/program.h"

#include <algorithm>
#include <cstring>

#include "base/sdk.h"
#include "base/status.h"
#include "base/version.h"

namespace softdpa::dpa {
namespace {

[[noreturn]] void refuse_image(const Machine& machine, std::string message, std::string advice) {
  Finding finding{Rule::version_skew, std::move(message), {}, std::move(advice)};
  machine.environment.findings.raise(finding.add("at", current_host_call()));
  fail(Status::driver, "{}", finding.message);
}

const std::string& elf_for_card(const isa::Image& image, const Machine& machine) {
  const Settings& settings = machine.environment.settings;
  const int newer = strverscmp(image.doca_version.c_str(), sdk_release(settings));
  if (newer > 0 || (newer < 0 && names_sdk(settings))) {
    refuse_image(machine,
                 fmt::format("app {} was built for DOCA {}, and this is {}", image.app_name,
                             image.doca_version, sdk_release(settings)),
                 names_sdk(settings) ? "build it under the same sdk setting"
                                     : "build it with this softdpa's dpacc");
  }
  const std::string target = fmt::format("nv-dpa-{}", machine.card.model().name);
  if (const std::string* elf = image.elf_for(target)) return *elf;
  std::string targets;
  for (const isa::Target& built : image.targets)
    targets += (targets.empty() ? "" : ",") + built.name;
  refuse_image(
      machine,
      fmt::format("app {} was built for {}, and the card is {}", image.app_name, targets, target),
      fmt::format("add {} to dpacc's -mcpu", target));
}

}  // namespace

Program::Program(const isa::Image& image, const Machine& machine)
    : elf_(elf_for_card(image, machine)),
      debug_info_(elf_),
      effects_(elf_),
      engine_(elf_, machine.environment, effects_.publishers(), !machine.instruments.empty()) {
  for (const isa::Function& function : image.functions) {
    functions_.push_back({isa::find_entry_points(elf_, function), function.name});
  }
  first_stub_ = engine_.code().end();
  for (const isa::Import& stub : elf_.imports()) {
    if (engine_.code().contains(stub.address)) first_stub_ = std::min(first_stub_, stub.address);
  }
  for (const isa::Import& stub : elf_.imports()) {
    require_in_sdk(machine.environment.settings, stub.name);
    const Service service = find_service(stub.name);
    if (service == nullptr) {
      refuse_image(
          machine,
          fmt::format("app {} was built by softdpa {} and calls {}, which softdpa {} lacks",
                      image.app_name, image.producer_version, stub.name, version()),
          "run it on the softdpa that built it, or a later one");
    }
    if (!engine_.code().contains(stub.address)) continue;
    const size_t slot = (stub.address - first_stub_) / 2;
    services_.resize(std::max(services_.size(), slot + 1));
    services_[slot] = service;
  }
}

}  // namespace softdpa::dpa
