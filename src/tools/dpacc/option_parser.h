// dpacc's command-line syntax, which no parsing library has: a long option takes one dash or two,
// and its value follows `=` or is the next word, even one that starts with a dash.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "tools.h"

namespace softdpa::dpacc {

struct Option {
  std::string_view names;  ///< Without dashes, separated by spaces.
  std::string_view value;  ///< What --help calls its value. Empty for a switch.
  std::string_view help;
  std::function<void(const std::string& value)> apply;
};

/// Applies the options and returns the other words. A one-letter option's value may also be joined
/// to it, as in -Idir. Fails on an unknown option, suggesting a near one.
Words parse_words(const Words& arguments, std::span<const Option> options);

/// One line or two for each option.
std::string describe_options(std::span<const Option> options);

/// Splits a list of flags at commas and white space, unless a backslash precedes them or they are
/// within the name of an existing folder after -I or -L. Quotes are ordinary characters.
Words split_flags(std::string_view list);

/// Splits an options file into words as a shell would, with quotes and `#` comments but without
/// expanding anything. `name` is for messages.
Words split_options_file(std::string_view bytes, std::string_view name);

}  // namespace softdpa::dpacc
