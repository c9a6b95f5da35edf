#pragma once

#include "nic/nic.h"

namespace softdpa::runtime {

/// The process's NIC, made on first use. A forked child gets a new one.
nic::Nic& nic();

}  // namespace softdpa::runtime
