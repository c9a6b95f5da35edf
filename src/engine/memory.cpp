#include "engine/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "base/file.h"
#include "base/status.h"

namespace softdpa::engine {
namespace {

constexpr u64 mapping_size = 2 * Memory::arena_size;
constexpr u8 forbidden = 0xff;
constexpr int private_memory = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Big ranges are set by mapping whole tiles, so that they take neither time nor memory.
constexpr u64 tile_size = 512 * KiB;
constexpr u64 min_tiled = 8 * tile_size;

/// The whole tiles within a range of host memory; none if it is too small to be worth it.
std::span<u8> tiles_within(u8* from, u8* to) {
  const u64 first = align_up(reinterpret_cast<u64>(from), tile_size);
  const u64 last = align_down(reinterpret_cast<u64>(to), tile_size);
  if (last < first + min_tiled) return {};
  return {reinterpret_cast<u8*>(first), last - first};
}

bool map_zeros(std::span<u8> tiles) {
  return mmap(tiles.data(), tiles.size(), PROT_READ | PROT_WRITE, private_memory | MAP_FIXED, -1,
              0) != MAP_FAILED;
}

bool map_forbidden(std::span<u8> tiles) {
  const Fd file(memfd_create("softdpa-shadow", MFD_CLOEXEC));
  const std::string tile(tile_size, static_cast<char>(forbidden));
  if (!file || write(file.get(), tile.data(), tile_size) != tile_size) return false;
  for (size_t offset = 0; offset < tiles.size(); offset += tile_size) {
    if (mmap(&tiles[offset], tile_size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED, file.get(), 0) == MAP_FAILED) {
      return false;
    }
  }
  return true;
}

void fill(u8* from, u8* to, u8 value, bool (*map_tiles)(std::span<u8>)) {
  const std::span<u8> tiles = tiles_within(from, to);
  if (!tiles.empty() && map_tiles(tiles)) {
    std::fill(from, tiles.data(), value);
    from = tiles.data() + tiles.size();
  }
  if (from < to) std::fill(from, to, value);
}

}  // namespace

Memory::Memory(const isa::DeviceElf& elf)
    : mapping_(mmap(nullptr, mapping_size, PROT_READ | PROT_WRITE, private_memory, -1, 0)),
      bias_(reinterpret_cast<u64>(mapping_) + guard_size - isa::link_address) {
  if (mapping_ == MAP_FAILED) {
    fail(Status::no_memory,
         "cannot reserve 4 GiB of address space for the DPA's memory; is it limited, as by ulimit "
         "-v?");
  }
  madvise(mapping_, mapping_size, MADV_DONTDUMP);

  // Constants end at the last read-only segment; a gap between segments of one kind is allowed.
  u64 constants_end = isa::link_address;
  u64 data_end = 0;
  for (const isa::Segment& segment : elf.segments()) {
    std::ranges::copy(segment.bytes, host(segment.address));
    if (segment.writable && writable_start_ == 0) writable_start_ = segment.address;
    (writable_start_ == 0 ? constants_end : data_end) = segment.end();
  }
  if (writable_start_ == 0) writable_start_ = data_end = constants_end + guard_size;
  if (writable_start_ < constants_end + guard_size) {
    munmap(mapping_, mapping_size);
    fail(Status::invalid_value, "the program's data lies within 64 KiB of its code");
  }
  poison(isa::link_address - guard_size, isa::link_address);
  poison(constants_end, writable_start_);
  poison(data_end, data_end + guard_size);
  limit_ = data_end;
  heap_start_ = align_down(data_end + guard_size, slack);
}

Memory::~Memory() {
  munmap(mapping_, mapping_size);
}

u64 Memory::allowed_bytes(u64 address, u64 size, Access access) const {
  if (!bounds(access).contains(address)) return 0;
  // The guard ends the search before it can leave the shadow.
  const u64 start = reinterpret_cast<u64>(shadow(address));
  u64 count = 0;
  while (size - count >= sizeof(u64) && load_racy<u64>(start + count) == 0) count += sizeof(u64);
  while (count < size && load_racy<u8>(start + count) == 0) ++count;
  return count;
}

void Memory::expose(isa::AddressRange range) {
  const u64 limit = limit_.load(std::memory_order_relaxed);
  const u64 guard_end = limit + guard_size;
  if (range.end() > limit) {
    // The new guard stands before the old one opens, and both before any thread learns the limit.
    poison(guard_end, range.address);
    poison(std::max(guard_end, range.end()), range.end() + guard_size);
  }
  unpoison(range.address, std::min(range.end(), guard_end));
  // Reading a big block's shadow then maps one shared huge page, not thousands of small ones.
  const std::span<u8> tiles = tiles_within(shadow(range.address), shadow(range.end()));
  if (!tiles.empty()) madvise(tiles.data(), tiles.size(), MADV_HUGEPAGE);
  limit_.store(std::max(limit, range.end()), std::memory_order_release);
}

void Memory::hide(isa::AddressRange range) {
  poison(range.address, range.end());
  fill(host(range.address), host(range.end()), 0, map_zeros);
}

void Memory::poison(u64 from, u64 to) {
  fill(shadow(from), shadow(to), forbidden, map_forbidden);
}

void Memory::unpoison(u64 from, u64 to) {
  fill(shadow(from), shadow(to), 0, map_zeros);
}

bool is_static(const isa::DeviceElf& elf, isa::AddressRange range, Access access) {
  return std::ranges::any_of(elf.segments(), [&](const isa::Segment& segment) {
    return segment.contains(range.address) && range.size <= segment.end() - range.address &&
           (access == Access::read || segment.writable);
  });
}

}  // namespace softdpa::engine
