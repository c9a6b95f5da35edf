#include "dpa/mapped_memory.h"

#include "dpa/machine.h"
#include "nic/nic.h"

namespace softdpa::dpa {
namespace {

/// The NIC is locked for one piece of a copy at a time.
constexpr u64 copy_piece = 64 * KiB;

constexpr nic::Refusal exporter_refused = "the process that exported the mmap refused, or is gone";

}  // namespace

void MappedMemory::add(u32 key, const std::shared_ptr<FarMemory>& memory) {
  const std::lock_guard lock(mutex_);
  std::erase_if(far_, [](const auto& entry) { return entry.second.expired(); });
  far_[key] = memory;
}

std::shared_ptr<FarMemory> MappedMemory::far(u32 key) {
  const std::lock_guard lock(mutex_);
  const auto entry = far_.find(key);
  return entry == far_.end() ? nullptr : entry->second.lock();
}

std::optional<Mapping> MappedMemory::find(u32 key) {
  if (const std::shared_ptr<FarMemory> memory = far(key)) return memory->mapping();
  const std::optional<nic::Region> region = machine_.nic().region_of(key);
  if (!region) return std::nullopt;
  return Mapping{{region->address.value_or(region->start.address), region->length},
                 (region->access & nic::access::local_write) != 0};
}

nic::Refusal MappedMemory::read(MappedAddress from, std::span<u8> to) {
  if (const std::shared_ptr<FarMemory> memory = far(from.key))
    return memory->read(from.address, to) ? nullptr : exporter_refused;
  const nic::Sge piece{from.address, static_cast<u32>(to.size()), from.key};
  return nic::Nic::Lock(machine_.nic())->keys.gather(from.domain, {&piece, 1}, 0, to);
}

nic::Refusal MappedMemory::write(MappedAddress to, std::span<const u8> from) {
  if (const std::shared_ptr<FarMemory> memory = far(to.key))
    return memory->write(to.address, from) ? nullptr : exporter_refused;
  const nic::Sge piece{to.address, static_cast<u32>(from.size()), to.key};
  const nic::Nic::Lock core(machine_.nic());
  const nic::Refusal refusal = core->keys.scatter(to.domain, {&piece, 1}, 0, from);
  core.settle();
  return refusal;
}

nic::Refusal MappedMemory::copy(const Copy& copy) {
  if (copy.length == 0) return nullptr;
  const std::optional<Mapping> source = find(copy.from.key);
  const std::optional<Mapping> target = find(copy.to.key);
  if (!source) return "the source's handle is of no started local mmap";
  if (!target) return "the destination's handle is of no started local mmap";
  if (!source->covers(copy.from.address, copy.length)) return "the source is outside its mmap";
  if (!target->covers(copy.to.address, copy.length)) return "the destination is outside its mmap";
  if (!target->writable) return "the destination's mmap is read-only";

  std::vector<u8> buffer(std::min(copy.length, copy_piece));
  for (u64 done = 0; done < copy.length; done += copy_piece) {
    const std::span piece(buffer.data(), std::min(copy.length - done, copy_piece));
    if (const nic::Refusal refusal = read({copy.from.key, copy.from.address + done}, piece))
      return refusal;
    if (const nic::Refusal refusal = write({copy.to.key, copy.to.address + done}, piece))
      return refusal;
  }
  return nullptr;
}

}  // namespace softdpa::dpa
