#pragma once

#include <doca_error.h>

#include "base/status.h"

namespace softdpa::doca {

doca_error_t code_of(Status status);

const char* error_name(doca_error_t code);
const char* error_description(doca_error_t code);

}  // namespace softdpa::doca
