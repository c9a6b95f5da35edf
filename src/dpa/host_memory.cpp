#include "dpa/host_memory.h"

#include <cstring>

#include "base/handle.h"
#include "dpa/diagnosis.h"

namespace softdpa::dpa {
namespace {

using engine::Access;

/// What --strict puts in fresh memory: neither a small number nor a usable address.
constexpr u8 junk = 0xa5;

[[noreturn]] void refuse_host_access(const Process& process, Finding finding) {
  finding.details.insert(finding.details.begin(),
                         {.label = "at", .host_call = current_host_call()});
  process.machine().environment.findings.raise(finding);
  fail(Status::invalid_value, "{}", finding.message);
}

/// The host's side of a copy.
template <class Byte>
Byte* host_bytes(Byte* pointer) {
  if (reinterpret_cast<u64>(pointer) - isa::link_address <
      engine::Memory::end - isa::link_address) {
    fail(Status::invalid_value,
         "the host's pointer {} is a device address; are the arguments the wrong way round?",
         static_cast<const void*>(pointer));
  }
  return &required(pointer);
}

}  // namespace

u8* check_range(Process& process, u64 address, u64 size, Access access) {
  // The heap's record answers for a big block without reading its shadow.
  const std::optional<Allocation> block = size > KiB ? process.heap().find(address) : std::nullopt;
  const bool inside =
      block && !block->freed && block->contains(address) && size <= block->end() - address;
  if (!inside && !process.memory().allows(address, size, access)) {
    refuse_host_access(process, diagnose_access(process, {address, size}, access, "the host"));
  }
  return process.memory().host(address);
}

u64 allocate(Process& process, u64 size, u64 boundary) {
  if (size == 0) fail(Status::invalid_value, "the size is 0");
  Heap& heap = process.heap();
  const std::optional<u64> address = heap.allocate(size, Allocation::Use::user, boundary);
  if (!address) {
    fail(Status::driver, "the DPA's heap has no room for {} bytes: {} of its {} are in use", size,
         heap.used(), heap.capacity());
  }
  if (process.machine().environment.settings.strict)
    std::memset(process.memory().host(*address), junk, size);
  return *address;
}

void free(Process& process, u64 address) {
  if (address != 0 && !process.heap().free(address, Allocation::Use::user)) {
    refuse_host_access(process, diagnose_free(process, address));
  }
}

void copy_to_device(Process& process, u64 address, const void* source, u64 size) {
  if (size == 0) return;
  const u8* const bytes = host_bytes(static_cast<const u8*>(source));
  std::memmove(check_range(process, address, size, Access::write), bytes, size);
  process.machine().scheduler.poke();
}

void copy_from_device(Process& process, void* destination, u64 address, u64 size) {
  if (size == 0) return;
  u8* const bytes = host_bytes(static_cast<u8*>(destination));
  std::memcpy(bytes, check_range(process, address, size, Access::read), size);
}

void fill(Process& process, u64 address, u8 value, u64 size) {
  if (size == 0) return;
  std::memset(check_range(process, address, size, Access::write), value, size);
  process.machine().scheduler.poke();
}

}  // namespace softdpa::dpa
