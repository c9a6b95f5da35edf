// A variadic call cannot be asked how many arguments it has. So doca_dpa.h appends a trailer of
// numbered marks, and what the packer leaves of them tells whether it took too many or too few.
#pragma once

#include <cstdarg>

#include "base/finding.h"
#include "isa/image.h"

namespace softdpa::dpa {

/// The host's arguments for a device function.
struct Arguments {
  va_list* list = nullptr;
  bool has_trailer = false;
};

/// For a list whose arguments have been packed. Raises argument-mismatch unless the whole trailer
/// is next. Then it also fails with invalid_value, unless there were only some to spare.
void check_trailer(va_list* rest, const isa::Function& function, FindingSink& findings);

}  // namespace softdpa::dpa
