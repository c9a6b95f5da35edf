#pragma once

#include "base/finding.h"
#include "engine/hart.h"

namespace softdpa::pcc {

/// What doca_pcc_set_dev_coredump_file gets: the fault, its call stack and the registers, as text.
std::string core_text(std::string_view app, const Finding& finding, const engine::Hart& hart);

}  // namespace softdpa::pcc
