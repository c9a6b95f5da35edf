// Which stores can still be in a thread's cache when it rings a doorbell: those from which some
// path leads to one without passing a writeback. Only they are logged (StoreLog), so a program with
// no raw doorbell logs nothing, and a correct one only the few stores between its writeback and its
// doorbell. Assuming a path that is not there costs only time: the log has what really ran.
#pragma once

#include <vector>

#include "isa/elf.h"

namespace softdpa::engine {

class Code;

/// The stubs that matter, by their addresses.
struct Publishers {
  std::vector<u64> doorbells;   ///< They hand memory to the NIC as it stands.
  std::vector<u64> writebacks;  ///< They write back first, as a fence does.
};

/// A flag for each slot of the code, or none at all if there is no doorbell.
std::vector<bool> find_exposed_stores(const isa::DeviceElf& elf, const Code& code,
                                      const Publishers& publishers);

}  // namespace softdpa::engine
