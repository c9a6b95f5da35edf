#include "trace/ring.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>

#include "base/status.h"

namespace softdpa::trace {

struct RingHeader {
  std::atomic<u64> format;  ///< Stored last.
  pid_t process;
  std::array<char, 64> program;
  std::atomic<u64> reserved;  ///< The slots that have room on the disk.
  alignas(64) std::atomic<u64> head;
};

namespace {

using EventWords = std::array<u64, sizeof(Event) / sizeof(u64)>;

struct Slot {
  std::atomic<EventId> stamp;
  std::array<std::atomic<u64>, std::tuple_size_v<EventWords>> words;
};

constexpr u64 ring_format = 0x53'44'50'41'52'4e'47'01;  // The last byte is the version.
constexpr size_t names_offset = 4 * KiB;
constexpr size_t names_size = 4 * MiB;
constexpr size_t slots_offset = names_offset + names_size;
constexpr size_t longest_name = 1000;
constexpr u64 slots_reserved_at_once = 1024;

Slot& slot_in(const MappedFile& file, u64 slot) {
  return reinterpret_cast<Slot*>(file.bytes().data() + slots_offset)[slot];
}

}  // namespace

RingWriter::RingWriter(const std::filesystem::path& path, u64 size)
    : capacity_(std::max<u64>(size / sizeof(Slot), 1)),
      file_(path, slots_offset + capacity_ * sizeof(Slot)),
      header_(*reinterpret_cast<RingHeader*>(file_.bytes().data())) {
  if (!file_.reserve(0, names_offset + names_end_))
    fail(Status::io_failed, "there is no room for {}", path.string());
  header_.process = getpid();
  std::string_view(program_invocation_short_name)
      .copy(header_.program.data(), header_.program.size() - 1);
  header_.format.store(ring_format, std::memory_order_release);
}

EventId RingWriter::add(const Event& event) {
  const u64 index = header_.head.fetch_add(1, std::memory_order_relaxed);
  if (!reserve_slot(index % capacity_)) return 0;
  Slot& slot = slot_in(file_, index % capacity_);
  const auto words = std::bit_cast<EventWords>(event);
  slot.stamp.store(0, std::memory_order_release);
  for (size_t word = 0; word < words.size(); ++word)
    slot.words[word].store(words[word], std::memory_order_release);
  slot.stamp.store(index + 1, std::memory_order_release);
  return index + 1;
}

bool RingWriter::reserve_slot(u64 slot) {
  if (slot < header_.reserved) return true;
  const std::lock_guard lock(mutex_);
  const u64 from = header_.reserved;
  if (slot < from) return true;
  const u64 to = std::min(slot + slots_reserved_at_once, capacity_);
  if (!file_.reserve(slots_offset + from * sizeof(Slot), (to - from) * sizeof(Slot))) return false;
  header_.reserved = to;
  return true;
}

NameId RingWriter::name(std::string_view text, bool rare) noexcept {
  text = text.substr(0, longest_name);
  const std::lock_guard lock(mutex_);
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  const u16 length = text.size();
  const size_t size = sizeof length + length;
  if (names_end_ + size > (rare ? names_size / 2 : names_size) ||
      !file_.reserve(names_offset + names_end_, size)) {
    return 0;
  }
  char* const place = reinterpret_cast<char*>(file_.bytes().data()) + names_offset + names_end_;
  std::memcpy(place, &length, sizeof length);
  text.copy(place + sizeof length, length);
  try {
    names_.emplace(std::string_view(place + sizeof length, length), names_end_);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  names_end_ += size;
  return names_end_ - size;
}

std::unique_ptr<RingReader> RingReader::open(const std::filesystem::path& path) {
  std::unique_ptr<RingReader> ring(new RingReader(path));
  const size_t size = ring->file_.bytes().size();
  if (size < slots_offset + sizeof(Slot) || ring->header().format != ring_format) return nullptr;
  ring->capacity_ = (size - slots_offset) / sizeof(Slot);
  return ring;
}

const RingHeader& RingReader::header() const {
  return *reinterpret_cast<const RingHeader*>(file_.bytes().data());
}

pid_t RingReader::process() const {
  return header().process;
}

std::string_view RingReader::program() const {
  const auto& program = header().program;
  return {program.data(), strnlen(program.data(), program.size())};
}

EventId RingReader::first() const {
  return std::max(end() - 1, capacity_) - capacity_ + 1;
}

EventId RingReader::end() const {
  return header().head + 1;
}

std::optional<Event> RingReader::at(EventId id) const {
  const u64 place = (id - 1) % capacity_;
  if (place >= header().reserved) return std::nullopt;
  const Slot& slot = slot_in(file_, place);
  if (slot.stamp.load(std::memory_order_acquire) != id) return std::nullopt;
  EventWords words;
  for (size_t word = 0; word < words.size(); ++word)
    words[word] = slot.words[word].load(std::memory_order_acquire);
  const auto event = std::bit_cast<Event>(words);
  if (slot.stamp.load(std::memory_order_acquire) != id || !event.is_sound()) return std::nullopt;
  return event;
}

std::string_view RingReader::name(NameId id) const {
  if (id + sizeof(u16) > names_size) return {};
  const char* const place = reinterpret_cast<const char*>(file_.bytes().data()) + names_offset + id;
  u16 length = 0;
  std::memcpy(&length, place, sizeof length);
  return {place + sizeof length, std::min<size_t>(length, names_size - id - sizeof length)};
}

}  // namespace softdpa::trace
