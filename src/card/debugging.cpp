#include "card/debugging.h"

#include "base/status.h"

namespace softdpa::card {
namespace {

constexpr const char* debugging_resource = "debugger";

}  // namespace

std::unique_ptr<Claim> announce(Home& home, Debugging state) {
  try {
    return home.claim(debugging_resource, static_cast<u64>(state));
  } catch (const Error&) {
    return nullptr;
  }
}

bool is_announced(Home& home, Debugging state) {
  try {
    return home.holder(debugging_resource, static_cast<u64>(state)).has_value();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace softdpa::card
