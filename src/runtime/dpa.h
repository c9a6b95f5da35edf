#pragma once

#include "dpa/machine.h"

namespace softdpa::runtime {

/// The child of a fork gets a new one.
dpa::Machine& dpa_machine();
/// Null if nothing has asked for it yet.
dpa::Machine* existing_dpa_machine();

/// For a PCC context, which has a machine and a clock of its own.
dpa::Instruments pcc_instruments();

}  // namespace softdpa::runtime
