#include "check/summary.h"

#include <nlohmann/json.hpp>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::check {
namespace {

constexpr int summary_version = 1;
constexpr std::array levels_by_gravity{Level::error, Level::warning, Level::note};

}  // namespace

Summary Summary::of(const Tally& tally) {
  Summary summary{.figures = tally.figures()};
  for (const Level level : levels_by_gravity)
    summary.counts[static_cast<size_t>(level)] = tally.count(level);
  return summary;
}

std::string Summary::encode() const {
  return nlohmann::json{{"version", summary_version}, {"counts", counts}, {"figures", figures}}
      .dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

Summary Summary::decode(std::string_view text) {
  try {
    const nlohmann::json object = nlohmann::json::parse(text);
    if (object.at("version") != summary_version)
      fail(Status::unsupported_version, "a summary is from another release of softdpa");
    return {object.at("counts"), object.at("figures")};
  } catch (const nlohmann::json::exception&) {
    fail(Status::invalid_value, "a summary is damaged");
  }
}

void Summary::add(const Summary& other) {
  for (size_t level = 0; level < counts.size(); ++level) counts[level] += other.counts[level];
  for (const auto& [name, total] : other.figures) figures[name] += total;
}

std::string Summary::describe_counts() const {
  std::string text;
  for (const Level level : levels_by_gravity) {
    const u64 count = counts[static_cast<size_t>(level)];
    if (count == 0) continue;
    text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", count, name_of(level),
                        count == 1 ? "" : "s");
  }
  return text;
}

std::string Summary::to_text(std::string_view label) const {
  std::string text = describe_counts();
  if (!text.empty()) text = fmt::format("softdpa: summary: {}{}\n", label, text);
  Tally::Figures labelled;
  for (const auto& [name, total] : figures) labelled[std::string(label) + name] = total;
  return text + check::to_text(labelled);
}

}  // namespace softdpa::check
