#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace softdpa {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Maps the 26 letters from `from` on to those from `to` on, whatever the locale.
std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return result;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string to_lower(std::string_view text) {
  return shift_letters(text, 'A', 'a');
}

std::string to_upper(std::string_view text) {
  return shift_letters(text, 'a', 'A');
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of(separators), text.size());
    if (length > 0) pieces.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

std::optional<u64> parse_digits(std::string_view text, int base) {
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<u64> parse_whole(std::string_view text, int base) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  return hex ? parse_digits(text.substr(2), 16) : parse_digits(text, base);
}

std::optional<u64> parse_size(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  const bool hex = lower.starts_with("0x");
  const char* const last = lower.data() + lower.size();
  u64 value = 0;
  const auto [end, error] =
      std::from_chars(lower.data() + (hex ? 2 : 0), last, value, hex ? 16 : 10);
  if (error != std::errc()) return std::nullopt;
  const std::string_view unit = trim({end, last});
  if (unit.empty()) return value;
  const size_t power = std::string_view("kmg").find(unit[0]);
  const std::string_view rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib") ||
      __builtin_mul_overflow(value, KiB << (10 * power), &value)) {
    return std::nullopt;
  }
  return value;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> candidates) {
  size_t best = std::max<size_t>(2, word.size() / 3) + 1;
  std::string result;
  for (const std::string_view candidate : candidates) {
    const size_t distance = edit_distance(word, candidate);
    if (distance < best) {
      best = distance;
      result = fmt::format("; did you mean '{}'?", candidate);
    }
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<u8>(c);
    if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"';
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string shell_quoted(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_=+/.,:@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace softdpa
