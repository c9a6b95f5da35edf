#include "gdb/packets.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"

namespace softdpa::gdb {
namespace {

constexpr char escape_mark = '}';
constexpr char escape_bits = 0x20;

}  // namespace

std::optional<Input> PacketReader::take(char byte) {
  if (place_ == Place::between) return take_between(byte);
  if (place_ == Place::checksum) return take_checksum(byte);
  if (byte == '#') {
    place_ = Place::checksum;
    return std::nullopt;
  }
  sum_ += static_cast<u8>(byte);
  const bool is_escaped = std::exchange(place_, Place::payload) == Place::escape;
  if (!is_escaped && byte == escape_mark) {
    place_ = Place::escape;
  } else if (payload_.size() <= max_payload) {
    payload_ += is_escaped ? static_cast<char>(byte ^ escape_bits) : byte;
  }
  return std::nullopt;
}

std::optional<Input> PacketReader::take_between(char byte) {
  switch (byte) {
    case '$':
      *this = {};
      place_ = Place::payload;
      return std::nullopt;
    case '\x03':
      return Input{Input::Kind::interrupt};
    case '+':
      return Input{Input::Kind::received};
    case '-':
      return Input{Input::Kind::resend};
    default:
      return Input{Input::Kind::noise};
  }
}

std::optional<Input> PacketReader::take_checksum(char byte) {
  checksum_ += byte;
  if (checksum_.size() < 2) return std::nullopt;
  place_ = Place::between;
  if (parse_digits(checksum_, 16) != u64{sum_} || payload_.size() > max_payload)
    return Input{Input::Kind::corrupt};
  return Input{Input::Kind::packet, std::move(payload_)};
}

std::string frame(std::string_view payload) {
  std::string body;
  for (const char byte : payload) {
    const bool is_special = byte == '$' || byte == '#' || byte == '*' || byte == escape_mark;
    if (is_special) body += escape_mark;
    body += is_special ? static_cast<char>(byte ^ escape_bits) : byte;
  }
  u8 sum = 0;
  for (const char byte : body) sum += static_cast<u8>(byte);
  return fmt::format("${}#{:02x}", body, sum);
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view alphabet = "0123456789abcdef";
  std::string digits;
  for (const unsigned char byte : bytes) digits += {alphabet[byte / 16], alphabet[byte % 16]};
  return digits;
}

std::optional<std::string> bytes_from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    const std::optional<u64> byte = parse_digits(digits.substr(at, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

}  // namespace softdpa::gdb
