#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

/// The non-empty pieces between any of the characters in `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Nothing but digits of that base.
std::optional<u64> parse_digits(std::string_view text, int base);
/// The same, or hexadecimal after 0x.
std::optional<u64> parse_whole(std::string_view text, int base = 10);

/// A decimal or 0x number, optionally followed by K, M or G (or KiB, KB and so on): powers of 1024.
std::optional<u64> parse_size(std::string_view text);

/// "; did you mean 'x'?" if a candidate is a near miss of `word`, or else nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

/// `text` with its control characters escaped, so that it cannot end a line or steer a terminal.
std::string printable(std::string_view text);

/// `text` as printable() gives it, with XML's markup escaped too.
std::string xml_escaped(std::string_view text);

/// `word` as a shell must be given it.
std::string shell_quoted(const std::string& word);

}  // namespace softdpa
