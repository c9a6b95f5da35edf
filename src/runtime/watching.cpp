#include "runtime/watching.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#include "base/status.h"
#include "base/watch.h"
#include "coverage/lcov.h"
#include "dpa/process.h"
#include "dpa/watch_instruments.h"
#include "runtime/card.h"
#include "runtime/collected.h"
#include "runtime/dpa.h"
#include "runtime/environment.h"
#include "trace/recording.h"
#include "trace/ring.h"
#include "trace/timeline.h"

namespace softdpa::runtime {
namespace {

/// One for each process. Rings are never destroyed, since any thread may still be writing to one.
struct Watchers {
  Watchers* inherited = nullptr;  ///< Only so that it is not taken for a leak.
  std::filesystem::path trace_folder;
  u64 trace_size = 0;
  std::filesystem::path trace_part;  ///< Empty unless the run is traced.

  std::once_flag watch_made;
  std::optional<Watch> tracer_watch;  ///< Notices that the tracer has been killed.

  std::mutex mutex;  ///< Guards the rest.
  std::vector<std::unique_ptr<trace::RingWriter>> rings;
  std::optional<pid_t> tracer;
};

Watchers*& watchers() {
  static Watchers* instance = new Watchers;
  return instance;
}

void record_to(const std::filesystem::path& part, u64 size, bool only_critical) {
  auto& rings = watchers()->rings;
  rings.push_back(std::make_unique<trace::RingWriter>(part, size));
  trace::record_into(rings.back().get(), only_critical);
}

template <class Body>
void try_to_trace(Body&& body) {
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "softdpa: process %d is not traced: %s\n", getpid(), error.what());
  }
}

void join_trace() {
  const std::filesystem::path part = add_part(watchers()->trace_folder);
  record_to(part, watchers()->trace_size, false);
  watchers()->trace_part = part;
}

void start_afresh_after_fork() {
  Watchers* const parents = watchers();
  watchers() = new Watchers{parents, parents->trace_folder, parents->trace_size};
  trace::record_into(nullptr);
  if (!parents->trace_folder.empty()) try_to_trace(join_trace);
}

void prepare_for_forks() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, start_afresh_after_fork); });
}

std::vector<std::shared_ptr<dpa::Process>> dpa_processes() {
  const dpa::Machine* const machine = existing_dpa_machine();
  if (machine == nullptr) return {};
  std::vector<std::shared_ptr<dpa::Process>> all = machine->processes.all();
  // A context that has been stopped lives on in the objects that were made on it.
  std::erase_if(all, [](const auto& process) { return process->is_halted(); });
  return all;
}

const std::filesystem::path& coverage_folder(const Settings& settings) {
  static const auto* const folder = new std::filesystem::path(
      folder_for_parts("coverage", settings.coverage, coverage::write_lcov));
  return *folder;
}

struct Tracer {
  pid_t process;
  bool only_critical;
};

std::optional<Tracer> running_tracer() {
  try {
    if (access((home().path() / trace::tracer_resource).c_str(), F_OK) != 0) return std::nullopt;
    for (const trace::TracerSlot slot : {trace::tracer_of_all, trace::tracer_of_critical}) {
      if (const std::optional<pid_t> holder = home().holder(trace::tracer_resource, slot))
        return Tracer{*holder, slot == trace::tracer_of_critical};
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): without a home there is no tracer
  }
  return std::nullopt;
}

/// A run that is traced has one ring for both.
void attach_to(const Tracer& tracer) {
  const Watchers& own = *watchers();
  const std::filesystem::path folder = home().path() / trace::tracer_resource;
  if (own.trace_part.empty()) {
    if (!own.rings.empty()) own.rings.back()->discard();
    record_to(add_part(folder), environment().settings.trace_size, tracer.only_critical);
  } else {
    create_symlink(own.trace_part, folder / own.trace_part.filename());
  }
  for (const auto& process : dpa_processes()) process->roster().announce();
}

/// Says whether there is one.
bool follow_tracer() {
  Watchers& own = *watchers();
  const std::lock_guard lock(own.mutex);
  const std::optional<Tracer> tracer = running_tracer();
  if (tracer && tracer->process == own.tracer) return true;
  if (own.trace_part.empty()) trace::record_into(nullptr);
  own.tracer.reset();
  if (!tracer) return false;
  own.tracer = tracer->process;
  try_to_trace([&] { attach_to(*tracer); });
  return true;
}

}  // namespace

void start_trace(const Settings& settings) {
  if (settings.trace.empty()) return;
  prepare_for_forks();
  try_to_trace([&] {
    watchers()->trace_size = settings.trace_size;
    watchers()->trace_folder = folder_for_parts("trace", settings.trace, trace::write_timeline);
    join_trace();
  });
}

void start_coverage(const Settings& settings) {
  if (settings.coverage.empty()) return;
  try {
    coverage_folder(settings);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first DPA call says it
  }
}

void add_watch_instruments(dpa::Instruments& instruments) {
  const Settings& settings = environment().settings;
  if (settings.trace_functions && !settings.trace.empty())
    instruments.push_back(dpa::make_function_tracer());
  add_coverage_instrument(instruments);
}

void add_coverage_instrument(dpa::Instruments& instruments) {
  const Settings& settings = environment().settings;
  if (settings.coverage.empty()) return;
  instruments.push_back(dpa::make_coverage_instrument(coverage_folder(settings)));
}

void seek_tracer() {
  prepare_for_forks();
  if (!follow_tracer()) return;
  Watchers& own = *watchers();
  std::call_once(own.watch_made, [&] {
    own.tracer_watch.emplace([](Survey& /*survey*/) {
      if (trace::current_ring() != nullptr) follow_tracer();
    });
  });
}

std::string run_watch_errand(std::string_view text) {
  const trace::Errand errand = trace::errand_from(text);
  if (errand.seeks_tracer) seek_tracer();
  std::vector<trace::ProcessCensus> census;
  for (const std::shared_ptr<dpa::Process>& process : dpa_processes()) {
    if (errand.process == 0 || errand.process == process->roster().id())
      census.push_back(process->roster().answer(errand));
  }
  return trace::to_json(census);
}

}  // namespace softdpa::runtime
