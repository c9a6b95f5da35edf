#include "nic/key_table.h"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/status.h"
#include "nic/dma.h"

namespace softdpa::nic {
namespace {

Refusal lack_of(u32 needed) {
  switch (needed) {
    case access::local_write:
      return "the region was registered without local write access";
    case access::remote_write:
      return "the region was registered without remote write access";
    case access::remote_read:
      return "the region was registered without remote read access";
    default:
      return "the region was registered without remote atomic access";
  }
}

}  // namespace

Randomness::Randomness(std::optional<u64> seed) {
  if (seed) seeded_.emplace(*seed);
}

u32 Randomness::next() {
  if (seeded_) return (*seeded_)();
  u32 value = 0;
  if (TEMP_FAILURE_RETRY(getrandom(&value, sizeof value, 0)) < 0) fail_errno("getrandom");
  return value;
}

u32 KeyTable::add(u32 domain, const Region& region) {
  if (2 * used_ >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.key != 0) slot_of(slot.key) = slot;
    }
  }
  u32 key = 0;
  while (key <= terminating_key || slot_of(key).key != 0) key = randomness_.next();
  change(key, domain, region);
  ++used_;
  return key;
}

void KeyTable::change(u32 key, u32 domain, const Region& region) {
  slot_of(key) = {key,           domain,
                  region.access, region.address.value_or(region.start.address),
                  region.length, region.start};
}

void KeyTable::remove(u32 key) {
  slot_of(key) = {};
  --used_;
}

std::optional<Region> KeyTable::find(u32 key) const {
  const Slot& slot = slots_[key & (slots_.size() - 1)];
  if (slot.key != key || key == 0) return std::nullopt;
  return Region{slot.start, slot.length, slot.access, slot.address};
}

Refusal KeyTable::check_sharing(u32 keys_domain, u32 domain) {
  if ((keys_domain & several_domains) == 0)
    return "the key belongs to another protection domain than the QP";
  const u32 function = domain & ((1U << function_bits) - 1);
  if (domain == any_domain || (keys_domain >> function & 1) != 0) return nullptr;
  return "the key is of an mmap that the QP's device was not added to";
}

Refusal KeyTable::reach(u32 domain, const Sge& piece, u32 needed, u8*& bytes) const {
  const Slot& slot = slots_[piece.key & (slots_.size() - 1)];
  if (slot.key != piece.key || piece.key == 0) return "no region is registered with that key";
  if (slot.domain != domain && slot.domain != any_domain) {
    if (const Refusal refusal = check_sharing(slot.domain, domain)) return refusal;
  }
  const u64 offset = piece.address - slot.address;
  if (piece.address < slot.address || offset > slot.length) {
    return "the address is outside the key's region";
  }
  if (piece.length > slot.length - offset) return "it runs past the end of the key's region";
  if ((slot.access & needed) != needed) return lack_of(needed);
  const bool writing = (needed & ~access::remote_read) != 0;
  if (writing) note_write(slot.start.memory);
  bytes = slot.start.reach(offset, piece.length, writing);
  return bytes != nullptr ? nullptr : "that device memory is not allocated";
}

template <class Copy>
Refusal KeyTable::walk(u32 domain, std::span<const Sge> list, u32 offset, u32 length, u32 needed,
                       const Copy& copy) const {
  u32 done = 0;
  for (const Sge& sge : list) {
    if (done == length) break;
    if (offset >= sge.length) {
      offset -= sge.length;
      continue;
    }
    const Sge piece{sge.address + offset, std::min(sge.length - offset, length - done), sge.key};
    u8* bytes = nullptr;
    if (const Refusal refusal = reach(domain, piece, needed, bytes)) return refusal;
    if (!copy(bytes, done, piece.length)) return unmapped;
    done += piece.length;
    offset = 0;
  }
  return nullptr;
}

Refusal KeyTable::gather(u32 domain, std::span<const Sge> list, u32 offset, std::span<u8> to,
                         u32 needed) const {
  return walk(domain, list, offset, to.size(), needed,
              [&](u8* bytes, u32 done, u32 count) { return dma::copy(&to[done], bytes, count); });
}

Refusal KeyTable::scatter(u32 domain, std::span<const Sge> list, u32 offset,
                          std::span<const u8> from, u32 needed) const {
  return walk(domain, list, offset, from.size(), needed,
              [&](u8* bytes, u32 done, u32 count) { return dma::copy(bytes, &from[done], count); });
}

}  // namespace softdpa::nic
