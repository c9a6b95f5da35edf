// The events of all processes are taken in the order of their times, so that the start of an arrow
// is known when its end comes. An event names its cause if one thread saw both. Otherwise the two
// are matched by what the NIC knows: a queue pair and an entry, or a sequence number.
//
// A viewer ties an arrow to whichever slice is on top at its time. So on each track events are kept
// a few nanoseconds apart, a mark is a very short slice, and an arrow is tied just after a start.
#include "trace/timeline.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/file.h"
#include "base/version.h"
#include "trace/ring.h"

namespace softdpa::trace {
namespace {

constexpr int timeline_version = 1;
constexpr u64 mark_duration = 2;
constexpr u64 least_spacing = 3;
/// Above any ID of Linux's, as a viewer takes a track with a process's ID for its main thread.
constexpr u32 first_track_number = 10'000'000;

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string microseconds(u64 nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

void add_fields(std::string& arguments, const Event& event) {
  for (const Field& field : fields_of(event)) {
    arguments += fmt::format(R"({0}"{1}":{2}{3}{2})", arguments.empty() ? "" : ",", field.name,
                             field.is_hex ? "\"" : "", field.text());
  }
}

struct Track {
  pid_t process = 0;
  u32 number = 0;
  u64 free_from = 0;
  std::vector<Event> open;
};

/// Where an arrow can start.
struct Anchor {
  const Track* track = nullptr;
  u64 time = 0;
};

struct Source {
  std::unique_ptr<RingReader> ring;
  EventId first = 0;
  std::vector<Anchor> anchors;  ///< For each event from the first.
  std::map<NameId, Track> tracks;
  /// The latest of each kind, queue pair, entry and direction.
  std::map<std::tuple<Kind, u32, u64, bool>, Anchor> entries;
};

class Timeline {
 public:
  Timeline(std::span<const std::filesystem::path> rings, const std::filesystem::path& file)
      : name_(file.string()),
        file_(Fd::checked(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                          "cannot write " + name_)) {
    for (const std::filesystem::path& path : rings) {
      if (std::unique_ptr<RingReader> ring = RingReader::open(path)) add_source(std::move(ring));
    }
    std::ranges::sort(order_);
  }

  void write() {
    text_ = fmt::format(
        R"({{"displayTimeUnit":"ns","otherData":{{"format":"softdpa-trace","version":{},)"
        R"("softdpa":"{}","clock":"host","lost_events":{}}},"traceEvents":[)",
        timeline_version, version(), lost_);
    for (const auto& [time, source, id] : order_) {
      // An orphan may still be writing.
      if (const std::optional<Event> event = sources_[source].ring->at(id))
        add_event(sources_[source], id, *event);
    }
    for (const Source& source : sources_) {
      for (const auto& [name, track] : source.tracks) {
        for (const Event& begin : track.open) add_slice(source, track, begin, nullptr);
      }
    }
    write_all(file_.get(), name_, text_ + "\n]}\n");
  }

  u64 lost() const { return lost_; }

 private:
  void add_source(std::unique_ptr<RingReader> ring) {
    const EventId end = ring->end();
    const EventId first = std::min(ring->first(), end);
    lost_ += end - 1;
    for (EventId id = first; id < end; ++id) {
      const std::optional<Event> event = ring->at(id);
      if (!event) continue;
      order_.emplace_back(event->time, sources_.size(), id);
      --lost_;
    }
    sources_.push_back({std::move(ring), first, std::vector<Anchor>(end - first)});
  }

  void add_event(Source& source, EventId id, Event event) {
    if (event.kind == Kind::departure) {
      packets_[{event.subject, event.values[1], event.values[2]}] =
          source.entries[{Kind::post, event.subject, event.values[0], true}];
      return;
    }
    Track& track = track_of(source, event.track);
    event.time = std::max(event.time - std::get<0>(order_.front()), track.free_from);
    track.free_from = event.time + least_spacing;
    if (event.phase == Phase::end) return close_slice(source, track, event);
    const Anchor here = source.anchors[id - source.first] = {&track, event.time + 1};
    if (event.phase == Phase::begin) track.open.push_back(event);
    if (event.phase == Phase::mark) add_slice(source, track, event, &event);
    if (const Anchor from = origin_of(source, event); from.track != nullptr) add_arrow(from, here);
    if (event.kind == Kind::post || event.kind == Kind::completion)
      source.entries[{event.kind, event.subject, event.values[0], is_send(event)}] = here;
  }

  static bool is_send(const Event& event) {
    return event.kind == Kind::post || event.values[2] != 0;
  }

  Anchor origin_of(Source& source, const Event& event) {
    if (event.kind == Kind::arrival)
      return packets_[{event.values[1], event.subject, event.values[2]}];
    if (event.kind == Kind::read || (event.kind == Kind::completion && is_send(event))) {
      const Kind earlier = event.kind == Kind::read ? Kind::completion : Kind::post;
      return source.entries[{earlier, event.subject, event.values[0], is_send(event)}];
    }
    const u64 index = event.cause - source.first;
    return index < source.anchors.size() ? source.anchors[index] : Anchor{};
  }

  Track& track_of(Source& source, NameId name) {
    const pid_t process = source.ring->process();
    if (source.tracks.empty()) add_name("process_name", {process, 0}, source.ring->program());
    const auto [entry, is_new] = source.tracks.try_emplace(name, Track{process, next_track_});
    if (is_new) {
      ++next_track_;
      add_name("thread_name", entry->second, source.ring->name(name));
    }
    return entry->second;
  }

  /// Its begin may have been overwritten.
  void close_slice(const Source& source, Track& track, const Event& end) {
    // A thread can end inside any function.
    for (; end.kind == Kind::activation && !track.open.empty() &&
           track.open.back().kind == Kind::function;
         track.open.pop_back()) {
      const Event left{.time = end.time, .kind = Kind::function, .phase = Phase::end};
      add_slice(source, track, track.open.back(), &left);
    }
    if (track.open.empty() || track.open.back().kind != end.kind) return;
    if (end.kind != Kind::repeats || end.values[0] != 0)
      add_slice(source, track, track.open.back(), &end);
    track.open.pop_back();
  }

  /// Without `end`, it is shown as one that did not end.
  void add_slice(const Source& source, const Track& track, const Event& begin, const Event* end) {
    std::string name(source.ring->name(begin.name));
    if (begin.kind == Kind::repeats) name += " (repeated)";
    std::string arguments;
    add_fields(arguments, begin);
    if (end != nullptr && end != &begin) add_fields(arguments, *end);
    const std::string phase =
        end == nullptr
            ? R"("B")"
            : R"("X","dur":)" + microseconds(std::max(end->time - begin.time, mark_duration));
    add_line(track, fmt::format(R"("ts":{},"ph":{},"cat":"{}","name":{},"args":{{{}}})",
                                microseconds(begin.time), phase, name_of(begin.kind),
                                json_text(name), arguments));
  }

  void add_arrow(const Anchor& from, const Anchor& to) {
    const std::string arrow = fmt::format(R"("cat":"arrow","name":"arrow","id":{})", ++arrows_);
    add_line(*from.track, fmt::format(R"("ts":{},"ph":"s",{})", microseconds(from.time), arrow));
    add_line(*to.track,
             fmt::format(R"("ts":{},"ph":"f","bp":"e",{})", microseconds(to.time), arrow));
  }

  void add_name(std::string_view what, const Track& track, std::string_view name) {
    add_line(track,
             fmt::format(R"("ph":"M","name":"{}","args":{{"name":{}}})", what, json_text(name)));
  }

  void add_line(const Track& track, std::string_view members) {
    text_ += fmt::format("{}\n{{\"pid\":{},\"tid\":{},{}}}", lines_++ == 0 ? "" : ",",
                         track.process, track.number, members);
    if (text_.size() < MiB) return;
    write_all(file_.get(), name_, text_);
    text_.clear();
  }

  const std::string name_;
  const Fd file_;
  std::vector<Source> sources_;
  std::vector<std::tuple<u64, u32, EventId>> order_;  ///< The time, the source and the event.
  /// The latest post of each sender, receiver and sequence number.
  std::map<std::tuple<u64, u64, u64>, Anchor> packets_;
  u64 lost_ = 0;
  u32 next_track_ = first_track_number;
  u64 arrows_ = 0;
  u64 lines_ = 0;
  std::string text_;
};

}  // namespace

std::string write_timeline(std::span<const std::filesystem::path> rings,
                           const std::filesystem::path& file) {
  Timeline timeline(rings, file);
  timeline.write();
  if (timeline.lost() == 0) return {};
  return fmt::format(
      "the trace lacks {} events; each process keeps its newest, in trace_size bytes",
      timeline.lost());
}

}  // namespace softdpa::trace
