// The guest's format never reaches the host's printf: each conversion is parsed, and a new one is
// built from its parts for a value of known type.
#include "dpa/device_format.h"

#include <algorithm>
#include <bit>
#include <cstdio>

#include "dpa/activation.h"

namespace softdpa::dpa {
namespace {

/// Of a width or a precision.
constexpr int max_field = 64 * KiB;

class Formatter {
 public:
  Formatter(const FormatSource& caller, int format_index)
      : caller_(caller), next_argument_(format_index) {}

  std::string run() { return run(read_string(take(), -1)); }

  std::string run(std::string_view format) {
    for (rest_ = format; !rest_.empty();) {
      const size_t plain = std::min(rest_.find('%'), rest_.size());
      text_ += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (!rest_.empty()) convert();
    }
    return text_;
  }

 private:
  struct Conversion {
    std::string flags;
    int width = 0;
    int precision = -1;
    int bits = 32;
    char letter = 0;
  };

  u64 take() { return caller_.argument(next_argument_++); }

  bool skip(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  std::string_view skip_any(std::string_view characters) {
    const std::string_view skipped = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(skipped.size());
    return skipped;
  }

  int field() {
    if (skip("*")) return std::clamp(static_cast<int>(take()), -max_field, max_field);
    int value = 0;
    for (const char digit : skip_any("0123456789"))
      value = std::min(10 * value + (digit - '0'), max_field);
    return value;
  }

  Conversion parse() {
    Conversion conversion{std::string(skip_any("-+ #0"))};
    conversion.width = field();
    if (skip(".")) conversion.precision = field();
    if (skip("hh")) {
      conversion.bits = 8;
    } else if (skip("h")) {
      conversion.bits = 16;
    } else if (!skip_any("ljzt").empty()) {
      conversion.bits = 64;
    }
    if (!rest_.empty()) conversion.letter = rest_[0];
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return conversion;
  }

  void convert() {
    const std::string_view start = rest_;
    skip("%");
    const Conversion conversion = parse();
    const std::string letter(1, conversion.letter);
    const int unused = 64 - conversion.bits;
    switch (conversion.letter) {
      case 'd':
      case 'i':
        return append(conversion, "lld", static_cast<long long>(take() << unused) >> unused);
      case 'u':
      case 'o':
      case 'x':
      case 'X':
        return append(conversion, "ll" + letter,
                      static_cast<unsigned long long>(take() << unused) >> unused);
      case 'a':
      case 'A':
      case 'e':
      case 'E':
      case 'f':
      case 'F':
      case 'g':
      case 'G':
        return append(conversion, letter, std::bit_cast<double>(take()));
      case 'c':
        return append_padded(conversion, std::string(1, static_cast<char>(take())));
      case 'p':
        return append_padded(conversion, fmt::format("{:#x}", take()));
      case 's': {
        const u64 address = take();
        return append_padded(conversion,
                             address == 0 ? "(null)" : read_string(address, conversion.precision));
      }
      case '%':
        text_ += '%';
        return;
      default:
        text_ += start.substr(0, start.size() - rest_.size());
    }
  }

  template <class T>
  void append(const Conversion& conversion, const std::string& type, T value) {
    const std::string format = "%" + conversion.flags + "*.*" + type;
    const int length =
        std::snprintf(nullptr, 0, format.c_str(), conversion.width, conversion.precision, value);
    const size_t end = text_.size();
    text_.resize(end + std::max(length, 0));
    std::snprintf(&text_[end], text_.size() - end + 1, format.c_str(), conversion.width,
                  conversion.precision, value);
  }

  void append_padded(const Conversion& conversion, const std::string& value) {
    const size_t width = std::abs(conversion.width);
    const std::string padding(width - std::min(width, value.size()), ' ');
    const bool on_the_left =
        conversion.width < 0 || conversion.flags.find('-') != std::string::npos;
    text_ += on_the_left ? value + padding : padding + value;
  }

  /// A negative limit is none.
  std::string read_string(u64 address, int limit) const {
    std::string value;
    while (limit < 0 || value.size() < static_cast<size_t>(limit)) {
      const u8* const byte = caller_.byte(address + value.size());
      const char c = engine::load_racy<char>(reinterpret_cast<u64>(byte));
      if (c == '\0') break;
      value += c;
    }
    return value;
  }

  const FormatSource& caller_;
  int next_argument_;
  std::string_view rest_;
  std::string text_;
};

}  // namespace

std::string format_device_text(const Activation& caller, int format_index) {
  return format_device_text(
      {[&](int index) { return caller.argument(index); },
       [&](u64 address) { return caller.access(address, 1, engine::Access::read); }},
      format_index);
}

std::string format_device_text(const FormatSource& caller, int format_index) {
  return Formatter(caller, format_index).run();
}

std::string format_values(std::string_view format, const FormatSource& values) {
  return Formatter(values, 0).run(format);
}

}  // namespace softdpa::dpa
