// Turns what went wrong in a process into a finding: which rule, what lies at the address, and who
// put it there.
#pragma once

#include "dpa/process.h"

namespace softdpa::dpa {

/// For an access that the memory does not allow. `actor` is "the host", or names a device thread.
Finding diagnose_access(const Process& process, isa::AddressRange range, engine::Access access,
                        std::string_view actor);

/// For an address that the heap refused to free.
Finding diagnose_free(const Process& process, u64 address);

/// For the fault that stopped a thread. It lacks the backtrace.
Finding diagnose_fault(const Process& process, const engine::Hart& hart, std::string_view actor);

/// Adds the source line of `pc`, and those that it was inlined into.
void add_code_place(Finding& finding, const Process& process, const char* label, u64 pc);

/// Puts a thread's call stack before the other details. A stack overflow gets each frame's size.
void add_backtrace(Finding& finding, const Process& process, const engine::Hart& hart);

}  // namespace softdpa::dpa
