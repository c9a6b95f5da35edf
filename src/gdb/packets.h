// The framing of gdb's remote protocol: `$PAYLOAD#CHECKSUM`, and the single bytes between packets.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/types.h"

namespace softdpa::gdb {

/// The most that a payload holds, in either direction.
inline constexpr size_t max_payload = 16 * KiB;

struct Input {
  enum class Kind {
    packet,
    corrupt,  ///< A packet that was too long, or whose checksum is wrong.
    interrupt,
    received,
    resend,
    noise,  ///< No gdb sends this.
  };

  Kind kind;
  std::string payload;  ///< Of a packet, with its escapes undone.
};

class PacketReader {
 public:
  /// Gives what this byte completes.
  std::optional<Input> take(char byte);

 private:
  enum class Place { between, payload, escape, checksum };

  std::optional<Input> take_between(char byte);
  std::optional<Input> take_checksum(char byte);

  Place place_ = Place::between;
  std::string payload_;
  std::string checksum_;
  u8 sum_ = 0;
};

std::string frame(std::string_view payload);

std::string to_hex(std::string_view bytes);
std::optional<std::string> bytes_from_hex(std::string_view digits);

}  // namespace softdpa::gdb
