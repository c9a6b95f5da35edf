#include "option_parser.h"

#include <filesystem>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "base/user_text.h"

namespace softdpa::dpacc {
namespace {

constexpr std::string_view flag_separators = ", \t\r\n";

const Option* find_option(std::span<const Option> options, std::string_view wanted) {
  for (const Option& option : options) {
    for (const std::string_view name : split(option.names, " ")) {
      if (name == wanted) return &option;
    }
  }
  return nullptr;
}

std::string with_dashes(std::string_view name) {
  return (name.size() == 1 ? "-" : "--") + std::string(name);
}

[[noreturn]] void fail_unknown(std::span<const Option> options, std::string_view word) {
  Words names;
  for (const Option& option : options) {
    for (const std::string_view name : split(option.names, " ")) {
      if (name.size() > 2) names.push_back(with_dashes(name));
    }
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  const std::string hint = suggestion(word, candidates);
  fail(Status::invalid_value, "unknown option '{}'{}", printable(word),
       hint.empty() ? "; --help lists the options" : hint);
}

struct Match {
  const Option& option;
  std::optional<std::string> value;
};

Match match_option(std::span<const Option> options, const std::string& word) {
  const size_t start = word.starts_with("--") ? 2 : 1;
  const size_t equals = word.find('=');
  if (const Option* const option = find_option(options, word.substr(start, equals - start))) {
    if (equals == std::string::npos) return {*option, {}};
    return {*option, word.substr(equals + 1)};
  }
  const Option* const letter = find_option(options, word.substr(1, 1));
  // A mistyped -options must not pass for -o with a value.
  if (letter == nullptr || letter->value.empty() ||
      (word[1] == 'o' && word.find_first_of("./") >= equals))
    fail_unknown(options, word.substr(0, equals));
  return {*letter, word.substr(2)};
}

/// The length of `-Ifolder` at the start of `list`, if the folder's name needs its separators.
size_t folder_flag_length(std::string_view list) {
  if (!list.starts_with("-I") && !list.starts_with("-L")) return 0;
  size_t longest = 0;
  for (size_t end = list.find_first_of(flag_separators); end < list.size();) {
    end = std::min(list.find_first_of(flag_separators, end + 1), list.size());
    std::error_code ignored;
    if (std::filesystem::is_directory(list.substr(2, end - 2), ignored)) longest = end;
  }
  return longest;
}

}  // namespace

Words parse_words(const Words& arguments, std::span<const Option> options) {
  Words others;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (!word->starts_with('-')) {
      if (!word->empty()) others.push_back(*word);
      continue;
    }
    Match match = match_option(options, *word);
    if (match.option.value.empty() && match.value) {
      fail(Status::invalid_value, "'{}': this option takes no value", printable(*word));
    }
    if (!match.option.value.empty() && !match.value) {
      if (word + 1 == arguments.end()) fail(Status::invalid_value, "'{}' needs a value", *word);
      match.value = *++word;
    }
    match.option.apply(match.value.value_or(""));
  }
  return others;
}

std::string describe_options(std::span<const Option> options) {
  std::string text;
  for (const Option& option : options) {
    Words names;
    for (const std::string_view name : split(option.names, " ")) names.push_back(with_dashes(name));
    text += fmt::format("  {} {}\n      {}\n", join(names, ", "), option.value, option.help);
  }
  return text;
}

Words split_flags(std::string_view list) {
  const auto separates = [&](size_t at) {
    return at < list.size() && flag_separators.find(list[at]) != std::string_view::npos;
  };
  Words flags;
  for (size_t at = 0; at < list.size(); ++at) {
    std::string flag(list.substr(at, folder_flag_length(list.substr(at))));
    for (at += flag.size(); at < list.size() && !separates(at); ++at) {
      if (list[at] == '\\' && separates(at + 1)) ++at;
      flag += list[at];
    }
    if (flag.empty()) continue;
    // The comma of -Wl,x is part of the flag.
    if (!flags.empty() &&
        (flags.back() == "-Wl" || flags.back() == "-Wa" || flags.back() == "-Wp")) {
      flags.back() += "," + flag;
    } else {
      flags.push_back(std::move(flag));
    }
  }
  return flags;
}

Words split_options_file(std::string_view bytes, std::string_view name) {
  const std::string text = plain_text(bytes, name);
  Words words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && text[at + 1] == '\n' && quote != '\'') {
      ++at;
    } else if (quote == 0 && trim({&c, 1}).empty()) {
      in_word = false;
    } else if (!in_word && c == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else {
      if (!std::exchange(in_word, true)) words.emplace_back();
      const bool escapes =
          c == '\\' && at + 1 < text.size() &&
          (quote == 0 || (quote == '"' && (text[at + 1] == '"' || text[at + 1] == c)));
      if (escapes) {
        words.back() += text[++at];
      } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
        quote = quote == 0 ? c : '\0';
      } else {
        words.back() += c;
      }
    }
  }
  if (quote != 0) fail(Status::invalid_value, "{} has a {} that is never closed", name, quote);
  return words;
}

}  // namespace softdpa::dpacc
