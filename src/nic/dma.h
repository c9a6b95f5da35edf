// Every access of the NIC to registered memory. A card would have pinned those pages, so programs
// get away with unmapping them; here the fault is caught, and the access returns false.
#pragma once

#include <functional>

#include "base/types.h"

namespace softdpa::nic::dma {

/// Installs the handler for SIGSEGV and SIGBUS, once. Other faults go on to the one before it.
void catch_faults();

/// Whether all of a range of host memory is mapped for this use. Like a card's driver, it brings
/// the pages in.
bool is_mapped(u64 address, u64 length, bool writing);

/// The last bytes arrive after all others, in one store, since programs poll them.
bool copy(u8* to, const u8* from, size_t length);

/// For ranges that may overlap.
bool move(u8* to, const u8* from, size_t length);

/// Runs a reader of the caller's own, which a fault ends with no destructor called.
bool attempt(const std::function<void()>& access);

/// These take a word that is aligned.
bool fetch_add(u8* word, u64 addend, u64& old_value);
bool compare_swap(u8* word, u64 expected, u64 desired, u64& old_value);

}  // namespace softdpa::nic::dma
