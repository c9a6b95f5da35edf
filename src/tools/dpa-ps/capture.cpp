// doca_dpa_hl_tracer, while it records. Programs that run are told of it, and those that start look
// for it. Each then puts a ring in its folder (runtime/watching.cpp), and never waits for it.
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <list>

#include "base/spool.h"
#include "base/status.h"
#include "programs.h"
#include "records.h"
#include "trace/ring.h"
#include "tracer_config.h"

namespace softdpa::watch {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds capture_period{10};

/// Being the card's one tracer.
class Session : Pinned {
 public:
  explicit Session(card::Home& home)
      : home_(home),
        only_(home.claim(trace::tracer_resource, trace::only_tracer)),
        folder_(home.path() / trace::tracer_resource) {
    if (!only_) {
      fail(Status::in_use, "another tracer is running, as process {}",
           home.holder(trace::tracer_resource, trace::only_tracer).value_or(0));
    }
    fs::remove_all(folder_);  // What a killed one has left.
    fs::create_directory(folder_);
  }
  ~Session() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  const fs::path& folder() const { return folder_; }
  void open(trace::TracerSlot mode) { mode_ = home_.claim(trace::tracer_resource, mode); }
  void close() { mode_.reset(); }

 private:
  card::Home& home_;
  const std::unique_ptr<card::Claim> only_;
  const fs::path folder_;
  std::unique_ptr<card::Claim> mode_;
};

/// Follows the rings that appear in a folder.
class Receiver {
 public:
  Receiver(fs::path folder, bool only_critical)
      : folder_(std::move(folder)), only_critical_(only_critical) {}

  /// What has happened since the last call, in order. The last call waits for nothing.
  std::vector<Record> receive(bool is_last) {
    for (const fs::path& path : parts_in(folder_)) adopt(path);
    std::vector<Record> records;
    rings_.remove_if([&](Followed& followed) {
      const bool has_ended = is_last || (kill(followed.ring->process(), 0) != 0 && errno == ESRCH);
      drain(followed, has_ended, records);
      return has_ended;
    });
    std::ranges::stable_sort(records, {}, [](const Record& record) { return record.event.time; });
    return records;
  }

  u64 lost() const { return lost_; }

 private:
  struct Followed {
    std::unique_ptr<trace::RingReader> ring;
    trace::EventId next;
  };

  void adopt(const fs::path& path) {
    std::unique_ptr<trace::RingReader> ring;
    try {
      ring = trace::RingReader::open(path);
      if (!ring) return;  // Not yet.
      // A link leads to the ring of a run's trace, which is older than we are.
      const trace::EventId first = is_symlink(path) ? ring->first() : 1;
      rings_.push_back({std::move(ring), first});
    } catch (const Error& error) {
      fmt::print(stderr, "doca_dpa_hl_tracer: {}\n", error.what());
    }
    fs::remove(path);
  }

  void drain(Followed& followed, bool has_ended, std::vector<Record>& records) {
    const trace::RingReader& ring = *followed.ring;
    const trace::EventId first = std::max(followed.next, ring.first());
    lost_ += first - std::exchange(followed.next, first);
    for (const trace::EventId end = ring.end(); followed.next < end; ++followed.next) {
      std::optional<trace::Event> event = ring.at(followed.next);
      if (!event && !has_ended && followed.next >= ring.first()) return;  // It is being written.
      lost_ += event ? 0 : 1;
      if (!event || !is_wanted(*event)) continue;
      event->time -= start_;
      records.push_back({*event, static_cast<u32>(ring.process()),
                         std::string(ring.name(event->name)),
                         std::string(ring.name(event->track))});
    }
  }

  bool is_wanted(const trace::Event& event) const {
    if (event.time < start_ || (only_critical_ && !event.is_critical())) return false;
    if (event.kind != trace::Kind::repeats) return event.kind != trace::Kind::host_call;
    return event.subject != 0 && event.phase == trace::Phase::end && event.values[0] != 0;
  }

  const fs::path folder_;
  const bool only_critical_;
  const u64 start_ = HostClock().now().count();
  std::list<Followed> rings_;
  u64 lost_ = 0;
};

class Outputs : Pinned {
 public:
  Outputs(const Options& options, const TracerConfig& config) : json_(options.json) {
    if (!options.output_file.empty())
      binary_.emplace(options.output_file, config.binary, [this] { return preamble(); });
    if (!options.log_file.empty()) text_.emplace(options.log_file, config.log);
    if (!binary_ && !text_) text_.emplace("", EventFile::Limit{});
  }

  void write(const std::vector<Record>& records) {
    for (const Record& record : records) {
      if (binary_) binary_->add(to_bytes(record));
      if (text_) text_->add(to_line(record, json_));
      if (full_file() != nullptr) break;
      ++count_;
      if (record.event.kind == trace::Kind::process) note_process(record);
    }
    if (binary_) binary_->flush();
    if (text_) text_->flush();
  }

  const EventFile* full_file() const {
    if (binary_ && binary_->is_full()) return &*binary_;
    return text_ && text_->is_full() ? &*text_ : nullptr;
  }
  u64 count() const { return count_; }

 private:
  void note_process(const Record& record) {
    processes_[record.event.subject] = to_bytes(record);
    if (record.name == trace::process_ends) processes_.erase(record.event.subject);
  }

  /// A file that starts again must still say which ELF file each process runs.
  std::string preamble() const {
    std::string bytes = record_file_header();
    for (const auto& [id, record] : processes_) bytes += record;
    return bytes;
  }

  const bool json_;
  std::map<u32, std::string> processes_;
  std::optional<EventFile> binary_;
  std::optional<EventFile> text_;
  u64 count_ = 0;
};

void keep_to_core(int core) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  if (sched_setaffinity(0, sizeof cores, &cores) != 0)
    fail(Status::invalid_value, "the receiver's thread_core, {}, cannot be used", core);
}

}  // namespace

int capture_events(const Options& options) {
  require_distinct({options.config_file, options.output_file, options.log_file});
  const TracerConfig config = read_tracer_config(options.config_file);
  if (config.core >= 0) keep_to_core(config.core);
  Programs programs(options);
  const Interruption interruption;
  Session session(programs.home());
  Outputs outputs(options, config);
  const bool only_critical = options.mode == "CRIT";
  Receiver receiver(session.folder(), only_critical);
  session.open(only_critical ? trace::tracer_of_critical : trace::tracer_of_all);
  programs.ask({.seeks_tracer = true});
  fmt::print(stderr, "doca_dpa_hl_tracer: recording until Ctrl-C\n");

  do {
    outputs.write(receiver.receive(false));
  } while (outputs.full_file() == nullptr && !interruption.wait(capture_period));
  session.close();
  programs.ask({.seeks_tracer = true});
  if (outputs.full_file() == nullptr) outputs.write(receiver.receive(true));

  if (const EventFile* const file = outputs.full_file())
    fmt::print(stderr, "doca_dpa_hl_tracer: {} has reached its limit\n", file->name());
  fmt::print(stderr, "doca_dpa_hl_tracer: {} events recorded, {} lost\n", outputs.count(),
             receiver.lost());
  return programs.status();
}

}  // namespace softdpa::watch
