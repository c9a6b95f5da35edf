#include "base/faults.h"

#include <algorithm>
#include <array>

#include "base/status.h"
#include "base/text.h"

namespace softdpa {
namespace {

struct FaultKind {
  std::string_view name;
  std::string_view setting;
  u64 most;  ///< Successive seeds count from 1 up to this, and start again.
};

constexpr std::array<FaultKind, 5> fault_kinds{{
    {"loss", "link_loss", 10},
    {"rnr", "link_not_ready", 50},
    {"peer", "peer_dies_after", GiB},
    {"allocation", "fail_allocation", GiB},
    {"firmware", "fail_firmware", GiB},
}};

// The libraries name their calls alike, so the words of a name tell what a call does.
using Words = std::initializer_list<std::string_view>;

bool has_any(const std::vector<std::string_view>& name, Words words) {
  return std::ranges::find_first_of(name, words) != name.end();
}

bool allocates(const std::vector<std::string_view>& name) {
  return has_any(name, {"create", "alloc", "allocate", "reg"});
}

bool commands_firmware(const std::vector<std::string_view>& name) {
  return has_any(name, {"open", "start", "modify", "connect", "export", "run"}) &&
         !has_any(name, {"poll", "wr", "pe", "inventory", "pool", "graph"});
}

}  // namespace

std::string resolve_seed(Settings& settings) {
  const bool has_fault = settings.fault != "none";
  if (settings.seed == 0 && (has_fault || settings.races)) settings.seed = 1;
  if (!has_fault) return {};
  u64 turn = settings.seed - 1;
  const auto* kind = std::ranges::find(fault_kinds, settings.fault, &FaultKind::name);
  if (kind == fault_kinds.end()) {
    kind = &fault_kinds.at(turn % fault_kinds.size());
    turn /= fault_kinds.size();
  }
  const std::string value = std::to_string(turn % kind->most + 1);
  settings.set(kind->setting, value);
  return fmt::format("{}={}", kind->setting, value);
}

void CallFaults::on_call(const HostCall& call) {
  if (!is_wanted()) return;
  const std::vector<std::string_view> name = split(call.function, "_");
  if (has_any(name, {"cap", "get", "set", "is", "log", "argp"})) return;
  const auto inject = [&](Status status, std::string_view what, std::string_view key, u64 number) {
    Finding finding{Rule::injected_fault,
                    fmt::format("{} {}, as {}={} asks", call.function, what, key, number)};
    findings_.raise(finding.add("at", call));
    fail(status, "an injected fault");
  };
  if (allocates(name) && ++allocations_ == settings_.fail_allocation)
    inject(Status::no_memory, "finds no memory", "fail_allocation", settings_.fail_allocation);
  if (commands_firmware(name) && ++commands_ == settings_.fail_firmware)
    inject(Status::driver, "is refused by the firmware", "fail_firmware", settings_.fail_firmware);
}

}  // namespace softdpa
