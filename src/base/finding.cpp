#include "base/finding.h"

#include <array>

namespace softdpa {
namespace {

struct RuleRow {
  std::string_view name;
  Level level;
};

constexpr std::array rule_rows{
#define RULE(id, name, level) RuleRow{name, Level::level},
#include "base/rules.def"
#undef RULE
};

}  // namespace

std::string_view name_of(Rule rule) {
  return rule_rows[static_cast<size_t>(rule)].name;
}

Level level_of(Rule rule, bool strict) {
  const Level level = rule_rows[static_cast<size_t>(rule)].level;
  const bool is_limit = rule == Rule::watchdog || rule == Rule::rpc_timeout;
  return strict && (level == Level::warning || is_limit) ? Level::error : level;
}

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 3> names{"note", "warning", "error"};
  return names[static_cast<size_t>(level)];
}

Finding& Finding::add(std::string label, std::string text) {
  details.push_back({.label = std::move(label), .text = std::move(text)});
  return *this;
}

Finding& Finding::add(std::string label, SourceFrame frame, std::string text) {
  details.push_back(
      {.label = std::move(label), .text = std::move(text), .frame = std::move(frame)});
  return *this;
}

Finding& Finding::add(std::string label, HostCall call, std::string text) {
  if (call.function != nullptr) {
    details.push_back({.label = std::move(label), .text = std::move(text), .host_call = call});
  }
  return *this;
}

}  // namespace softdpa
