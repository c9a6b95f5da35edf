#include "check/picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace softdpa::check {

std::vector<pid_t> Picture::peers() const {
  std::set<pid_t> all;
  for (const Sight& sight : sights) all.insert(sight.peers.begin(), sight.peers.end());
  for (const Suspicion& suspicion : suspicions) all.insert(suspicion.other.process);
  all.erase(0);
  all.erase(process);
  return {all.begin(), all.end()};
}

Finding with_other_party(const Suspicion& suspicion, const Picture* other) {
  Finding finding = suspicion.finding;
  const auto& [label, process, key] = suspicion.other;
  if (key.empty()) return finding;
  if (other == nullptr) {
    return finding.add(label, process == 0
                                  ? "in another PID namespace"
                                  : fmt::format("in process {}, which does not answer", process));
  }
  const std::string where = fmt::format("in process {} ({})", process, other->program);
  const auto sight = std::ranges::find(other->sights, key, &Sight::key);
  if (sight == other->sights.end()) return finding.add(label, where + ", which no longer has it");
  finding.add(label, fmt::format("{}: {}", where, sight->text));
  for (Detail detail : sight->details) {
    detail.label = label + " " + detail.label;
    finding.details.push_back(std::move(detail));
  }
  return finding;
}

}  // namespace softdpa::check
