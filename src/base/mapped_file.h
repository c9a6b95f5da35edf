#pragma once

#include <filesystem>
#include <span>

#include "base/types.h"

namespace softdpa {

/// A whole file in memory, shared with whoever else maps it. It keeps no descriptor open.
class MappedFile : Pinned {
 public:
  /// For reading, at the size that it has now.
  explicit MappedFile(const std::filesystem::path& path);
  /// For writing. The file exists, and is given this size, but no room on its disk: see reserve().
  MappedFile(const std::filesystem::path& path, size_t size);
  ~MappedFile();

  std::span<u8> bytes() const { return bytes_; }

  /// Makes room for a range, and says whether there was any. A store to a range that has none would
  /// end the process with SIGBUS if the disk were full.
  bool reserve(size_t offset, size_t size) const;
  /// Gives all the room back. The file then holds zeros.
  void discard() const;

 private:
  std::span<u8> bytes_;
};

}  // namespace softdpa
