#include "check/suppressions.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "base/user_text.h"
#include "check/report.h"

namespace softdpa::check {
namespace {

bool fits(const std::string& pattern, std::string_view text) {
  return !text.empty() && fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

void require_some_rule(const std::string& pattern) {
  if (std::ranges::none_of(rule_names(), [&](auto name) { return fits(pattern, name); })) {
    fail(Status::bad_config, "no rule is called '{}'{}", printable(pattern),
         suggestion(pattern, rule_names()));
  }
}

std::vector<std::string_view> words_before_comment(std::string_view line) {
  std::vector<std::string_view> words = split(line, " \t");
  words.erase(std::ranges::find_if(words, [](auto word) { return word.starts_with('#'); }),
              words.end());
  return words;
}

}  // namespace

Suppressions::Suppressions(std::string_view bytes, std::string_view name) {
  const std::string whole = plain_text(bytes, printable(name));
  std::string_view text = whole;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::vector<std::string_view> words = words_before_comment(line);
    try {
      if (words.empty()) continue;
      if (!words[0].starts_with("version=")) {
        lines_.push_back(parse_line(words));
      } else if (words[0] != "version=1" || words.size() != 1) {
        fail(Status::bad_config, "this softdpa reads only version=1, on a line of its own");
      }
    } catch (const Error& error) {
      fail(Status::bad_config, "{}:{}: {}", printable(name), number, error.what());
    }
  }
}

Suppressions::Line Suppressions::parse_line(std::span<const std::string_view> words) {
  constexpr std::array<std::string_view, 3> keys{"rule", "function", "file"};
  Line line;
  const std::array patterns{&line.rule, &line.function, &line.file};
  for (const std::string_view word : words) {
    const std::string_view key = word.substr(0, word.find('='));
    const size_t index = std::ranges::find(keys, key) - keys.begin();
    if (index == keys.size() || word.size() <= key.size() + 1) {
      fail(Status::bad_config, "'{}' is not rule=PATTERN, function=PATTERN or file=PATTERN",
           printable(word));
    }
    if (!patterns[index]->empty())
      fail(Status::bad_config, "{}= comes twice; give each its own line", key);
    *patterns[index] = word.substr(key.size() + 1);
  }
  if (!line.rule.empty()) require_some_rule(line.rule);
  return line;
}

Suppressions Suppressions::read(const std::string& path) {
  if (path.empty()) return {};
  try {
    return {read_file(path, max_user_file), path};
  } catch (const Error& error) {
    fail(Status::bad_config, "suppressions: {}", error.what());
  }
}

bool Suppressions::match(Rule rule, std::span<const SourceFrame> places) const {
  return std::ranges::any_of(lines_, [&](const Line& line) {
    const auto in_function = [&](const SourceFrame& at) {
      return fits(line.function, at.function);
    };
    const auto in_file = [&](const SourceFrame& at) {
      return fits(line.file, at.file) || fits("*/" + line.file, at.file);
    };
    return (line.rule.empty() || fits(line.rule, name_of(rule))) &&
           (line.function.empty() || std::ranges::any_of(places, in_function)) &&
           (line.file.empty() || std::ranges::any_of(places, in_file));
  });
}

}  // namespace softdpa::check
