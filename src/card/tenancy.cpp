#include "card/tenancy.h"

#include <unistd.h>

#include "base/status.h"
#include "card/partitions.h"

namespace softdpa::card {
namespace {

constexpr const char* tenant_resource = "dpa-processes";

std::unique_ptr<Claim> move_in(const Card& card, Home& home) {
  card.require_dpa();
  std::unique_ptr<Claim> claim;
  try {
    // Any slot will do. Those from here on are nearly always free.
    for (u64 slot = static_cast<u64>(getpid()) << 16; !claim; ++slot)
      claim = home.claim(tenant_resource, slot);
  } catch (const Error&) {
    return nullptr;  // With no home, nobody can change the card.
  }
  StoredSettings::await_writers(home);
  return claim;
}

ExecutionUnits tenant_eus(const Card& card, const StoredSettings& stored,
                          const Function* function) {
  if (function == nullptr) return card.eus();
  ExecutionUnits eus = Partitions(card, stored).for_program(*function);
  if (eus.count() == 0) {
    fail(Status::driver, "{} is in the default EU partition, and the others have taken every EU",
         function->name);
  }
  return eus;
}

}  // namespace

Tenancy::Tenancy(const Card& card, Home& home, const Function* function)
    : claim_(move_in(card, home)), stored_(home), eus_(tenant_eus(card, stored_, function)) {}

void require_no_tenants(Home& home) {
  if (const std::optional<pid_t> process = home.any_holder(tenant_resource)) {
    fail(Status::in_use, "{} has a DPA process on the card; change the card when that has ended",
         *process == 0 ? "a program in another container" : fmt::format("process {}", *process));
  }
}

}  // namespace softdpa::card
