#include "exploration.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/settings.h"
#include "base/text.h"
#include "check/deadline.h"

namespace softdpa::tool {
namespace {

constexpr u64 bar_width = 30;
constexpr size_t listed_seeds = 8;

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_of(std::vector<u64> seeds) {
  std::ranges::sort(seeds);
  std::string list;
  for (size_t index = 0; index < std::min(seeds.size(), listed_seeds); ++index)
    list += fmt::format("{}{}", index == 0 ? "" : ", ", seeds[index]);
  return seeds.size() > listed_seeds ? list + ", ..." : list;
}

}  // namespace

void Exploration::add(Verdict verdict) {
  ++finished_;
  unrepeatable_ += verdict.may_not_repeat ? 1 : 0;
  if (verdict.failure.empty()) return;
  ++failed_;
  Group& group = groups_[verdict.failure];
  group.seeds.push_back(verdict.seed);
  const auto merit = [](const Verdict& each) { return std::pair(each.may_not_repeat, each.seed); };
  if (group.seeds.size() == 1 || merit(verdict) < merit(group.example))
    group.example = std::move(verdict);
}

std::string Exploration::progress_bar() const {
  const u64 filled = finished_ * bar_width / options_.runs;
  return fmt::format("[{:#<{}}{:.<{}}] {} of {} seeds, {} failed", "", filled, "",
                     bar_width - filled, finished_, options_.runs, failed_);
}

std::string Exploration::replay_command(const Verdict& verdict, double timeout) const {
  std::string command = fmt::format("softdpa run --seed {}", verdict.seed);
  decltype(options_.settings) settings;
  for (const SettingInfo& info : all_settings()) {
    const char* const value = std::getenv(info.variable().c_str());
    if (value != nullptr && *value != '\0' && info.key != "home" && !options_.names(info.key))
      settings.emplace_back(info.key, value);
  }
  settings.insert(settings.end(), options_.settings.begin(), options_.settings.end());
  for (const auto& [name, value] : settings) {
    const std::string_view key = find_setting(name).key;
    constexpr std::string_view left_out[] = {"crash_files", "pcap", "report",
                                             "sarif",       "seed", "timeout"};
    if (std::ranges::count(left_out, key) == 0)
      command += " --set " + shell_quoted(fmt::format("{}={}", key, value));
  }
  if (verdict.status == check::timeout_status) command += fmt::format(" --timeout {}", timeout);
  command += " --";
  for (const std::string& word : options_.command) command += " " + shell_quoted(word);
  return command;
}

std::string Exploration::summary(double timeout) const {
  std::vector<const Group*> groups;
  groups.reserve(groups_.size());
  for (const auto& [failure, group] : groups_) groups.push_back(&group);
  std::ranges::sort(groups, {}, [](const Group* group) { return group->example.seed; });

  std::string text;
  for (const Group* const group : groups) {
    const Verdict& example = group->example;
    text += fmt::format("{}: {} ({})\n{}  {}: {}\n\n", printable(example.failure),
                        counted(group->seeds.size(), "seed"), list_of(group->seeds), example.output,
                        example.may_not_repeat ? "replay, perhaps several times" : "replay",
                        replay_command(example, timeout));
  }
  text += failed_ == 0 ? fmt::format("{} passed\n", counted(finished_, "seed"))
                       : fmt::format("{} of {} failed, in {}\n", failed_,
                                     counted(finished_, "seed"), counted(groups.size(), "way"));
  if (unrepeatable_ != 0) {
    text += fmt::format("{} may not repeat; the `unrepeatable` note of such a run says why\n",
                        counted(unrepeatable_, "run"));
  }
  return text;
}

}  // namespace softdpa::tool
