#include "nic/cm_repeater.h"

#include <algorithm>

namespace softdpa::nic {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds first_repeat = 25ms;
constexpr Nanoseconds slowest_repeat = 400ms;
constexpr Nanoseconds time_to_connect = 20s;
/// The peer may well have left already.
constexpr Nanoseconds time_to_disconnect = 1s;

}  // namespace

void CmRepeater::note_sent(const Path& path, const roce::CmMessage& message, Nanoseconds now) {
  using enum roce::CmKind;
  const roce::CmKind kind = message.kind;
  if (kind == request || kind == lookup || kind == reply || kind == disconnect) {
    entries_[message.local_id] = {
        {path, message},
        first_repeat,
        now + first_repeat,
        now + (kind == disconnect ? time_to_disconnect : time_to_connect)};
  } else if (kind == reject || kind == disconnected) {
    note_answered(message.local_id, path.route.destination);
  }
}

void CmRepeater::note_answered(u32 id, const roce::Gid& peer) {
  const auto entry = entries_.find(id);
  if (entry != entries_.end() && entry->second.letter.path.route.destination == peer)
    entries_.erase(entry);
}

void CmRepeater::note_received(u32 id, const roce::Gid& peer, Nanoseconds now) {
  const auto entry = entries_.find(id);
  if (entry != entries_.end() && entry->second.letter.path.route.destination == peer &&
      entry->second.letter.message.kind != roce::CmKind::disconnect) {
    entry->second.limit = now + time_to_connect;
  }
}

bool CmRepeater::awaits_disconnections() const {
  return std::ranges::any_of(entries_, [](const auto& entry) {
    return entry.second.letter.message.kind == roce::CmKind::disconnect;
  });
}

CmRepeater::Due CmRepeater::take_due(Nanoseconds now) {
  Due due;
  for (auto& [id, entry] : entries_) {
    if (now >= entry.limit) {
      due.unanswered.push_back(id);
    } else if (now >= entry.next) {
      entry.interval = std::min(2 * entry.interval, slowest_repeat);
      entry.next = now + entry.interval;
      due.again.push_back(entry.letter);
    }
  }
  for (const u32 id : due.unanswered) entries_.erase(id);
  return due;
}

}  // namespace softdpa::nic
