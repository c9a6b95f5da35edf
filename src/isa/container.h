// The envelope of our stored binary formats: an 8-byte magic, then version, CRC-32 and size of the
// payload (u32, u32, u64), then the payload. Numbers are little-endian; a string or a list is a
// u32 count and its items.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa::isa {

struct StoredFormat {
  std::string_view magic;
  u32 version;
  std::string_view name;  ///< For messages.
};

class ContainerWriter {
 public:
  void number(u64 value);
  void text(std::string_view value);
  void texts(const std::vector<std::string>& values);

  std::string seal(const StoredFormat& format) const;

 private:
  std::string payload_;
};

/// Fails with unsupported_version or invalid_value, at once or when reading past the end.
class ContainerReader {
 public:
  /// `bytes` may go on after the container, and must outlive this.
  ContainerReader(const StoredFormat& format, std::string_view bytes);

  u32 number();
  std::string text();
  std::vector<std::string> texts();

  /// Fails, calling the container damaged, unless `condition` holds.
  void require(bool condition) const;

 private:
  std::string_view take(u64 count);

  std::string_view name_;
  std::string_view rest_;
};

/// These take bytes that start with a container, of whatever format.
bool is_intact(std::string_view bytes);
/// Its envelope and payload, whatever its checksum. Empty if it is cut off.
std::string_view whole_container(std::string_view bytes);
/// A copy of that with the right checksum.
std::string resealed(std::string_view bytes);

/// The containers of a format that are embedded anywhere in `file`. Fails if all are damaged.
std::vector<std::string_view> find_containers(const StoredFormat& format, std::string_view file);

}  // namespace softdpa::isa
