#include "dpa/arguments.h"

#include <softdpa/dpa_arguments.h>

#include "base/status.h"

namespace softdpa::dpa {
namespace {

enum class Miscount { none, too_few, too_many, unknown };

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the entry point has started the list
Miscount miscount_of(va_list* rest) {
  const u64 first = va_arg(*rest, u64);
  if (first == SOFTDPA_TRAILER_MARK(0)) {
    // Large structs travel apart from the words, and shift only the marks that share their place.
    for (u64 index = 1; index < SOFTDPA_TRAILER_LENGTH; ++index) {
      if (va_arg(*rest, u64) != SOFTDPA_TRAILER_MARK(index)) return Miscount::unknown;
    }
    return Miscount::none;
  }
  if (first - SOFTDPA_TRAILER_MARK(0) < SOFTDPA_TRAILER_LENGTH) return Miscount::too_few;
  for (int spare = 0; spare < SOFTDPA_TRAILER_LENGTH; ++spare) {
    if (va_arg(*rest, u64) == SOFTDPA_TRAILER_MARK(0)) return Miscount::too_many;
  }
  return Miscount::unknown;
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

}  // namespace

void check_trailer(va_list* rest, const isa::Function& function, FindingSink& findings) {
  const Miscount miscount = miscount_of(rest);
  if (miscount == Miscount::none) return;
  Finding finding{Rule::argument_mismatch,
                  fmt::format("{} is given {} arguments", function.name,
                              miscount == Miscount::too_few    ? "too few"
                              : miscount == Miscount::too_many ? "too many"
                                                               : "the wrong"),
                  {},
                  "pass one argument for each parameter of the device function, structs by value"};
  findings.raise(finding.add("at", current_host_call()).add("declared", function.signature));
  if (miscount != Miscount::too_many) fail(Status::invalid_value, "{}", finding.message);
}

}  // namespace softdpa::dpa
