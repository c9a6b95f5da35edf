// A process's newest events, in a mapped file, where they are whatever becomes of the process.
//
// The file has a header, the names, and the slots. Any thread takes the next number from `head`,
// clears the stamp of that slot, stores the event, and stores its ID as the stamp, all with
// release. A reader, which may be another process, loads with acquire, and believes an event that
// has the right stamp both before and after. Names are only added, and before the events that use
// them.
#pragma once

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/mapped_file.h"
#include "trace/event.h"

namespace softdpa::trace {

struct RingHeader;

/// Safe from any thread. What does not fit on the disk is left out.
class RingWriter : Pinned {
 public:
  /// `path` is an empty file, which will have about `size` bytes of events.
  RingWriter(const std::filesystem::path& path, u64 size);

  EventId add(const Event& event);
  /// A text that is seldom the same twice is `rare`. Those can take only half of the room.
  NameId name(std::string_view text, bool rare = false) noexcept;
  /// Frees the file's room, once nobody reads it.
  void discard() const { file_.discard(); }

 private:
  bool reserve_slot(u64 slot);

  const u64 capacity_;
  MappedFile file_;
  RingHeader& header_;
  std::mutex mutex_;
  std::unordered_map<std::string_view, NameId> names_;  ///< The keys lie in the file.
  size_t names_end_ = sizeof(u16);
};

class RingReader : Pinned {
 public:
  /// Null unless its writer, of this version, has got as far as the header.
  static std::unique_ptr<RingReader> open(const std::filesystem::path& path);

  pid_t process() const;
  std::string_view program() const;

  /// Those that it may have are from first() up to, but not, end().
  EventId first() const;
  EventId end() const;
  /// Nothing if it is still being written, or has been overwritten.
  std::optional<Event> at(EventId id) const;
  std::string_view name(NameId id) const;

 private:
  explicit RingReader(const std::filesystem::path& path) : file_(path) {}
  const RingHeader& header() const;

  MappedFile file_;
  u64 capacity_ = 0;
};

}  // namespace softdpa::trace
