#include "dpa/roster.h"

#include <unistd.h>

#include <cerrno>

#include "dpa/activation.h"
#include "dpa/flex/thread_context.h"
#include "trace/recording.h"

namespace softdpa::dpa {
namespace {

/// DOCA's launches and RPCs have no threads of their own, so each function stands as one.
constexpr u32 first_function_id = 0x10000;

std::atomic<u32> next_ordinal;

bool has_own_thread(const Job& job) {
  return job.role == Role::thread || job.context;
}

std::string place_of(const Job& job) {
  if (job.role == Role::rpc) return "RPC";
  return has_own_thread(job) ? fmt::format("thread {}", job.thread_id)
                             : fmt::format("rank {}", job.rank);
}

}  // namespace

Roster::Roster(Process& process, std::string app_name)
    : process_(process),
      app_name_(std::move(app_name)),
      ordinal_(next_ordinal++),
      id_(ordinal_ << trace::pid_bits | getpid()),
      label_(ordinal_ == 0 ? app_name_ : fmt::format("{} #{}", app_name_, ordinal_ + 1)),
      elf_(process.program().elf().bytes()) {
  record_process("process starts");
}

void Roster::record_process(std::string_view what) const {
  if (trace::current_ring() == nullptr) return;
  trace::mark(label_, what,
              {.values = {trace::fingerprint(elf_)}, .subject = id_, .kind = trace::Kind::process});
}

void Roster::record_thread(std::string_view what, const Job& job) const {
  trace::mark(label_, what,
              {.values = {job.thread_id}, .subject = id_, .kind = trace::Kind::thread});
}

void Roster::add_thread(const Job& job) {
  record_thread("thread starts", job);
  const std::lock_guard lock(mutex_);
  row_of(threads_, job).exists = true;
}

void Roster::remove_thread(const Job& job) {
  record_thread("thread stops", job);
  const std::lock_guard lock(mutex_);
  trace::ThreadCensus& row = row_of(threads_, job);
  row.exists = false;
  if (row.instructions == 0 && !is_counting()) threads_.erase(job.thread_id);
}

trace::ThreadCensus& Roster::row_of(Threads& threads, const Job& job) const {
  const u32 id = has_own_thread(job)
                     ? job.thread_id
                     : first_function_id + (job.function - &process_.program().function(0));
  const auto [entry, is_new] = threads.try_emplace(id);
  if (is_new) {
    const char* const kind = job.role == Role::rpc ? "rpc"
                             : has_own_thread(job) ? "thread"
                                                   : "kernel";
    entry->second = {id, job.context ? job.context->name() : job.function->name, kind};
  }
  return entry->second;
}

void Roster::count(const Job& job, u64 instructions, Nanoseconds time, bool is_first_slice) {
  const std::lock_guard lock(mutex_);
  if (!is_counting()) return;
  trace::ThreadCensus& row = row_of(threads_, job);
  row.instructions += instructions;
  row.host_nanoseconds += time.count();
  row.executions += is_first_slice ? 1 : 0;
}

trace::ProcessCensus Roster::answer(const trace::Errand& errand) {
  std::unique_lock lock(mutex_);
  if (errand.counting != trace::Errand::Counting::as_it_is)
    counting_ = errand.counting == trace::Errand::Counting::on;
  if (errand.resets) {
    std::erase_if(threads_, [](const auto& entry) { return !entry.second.exists; });
    for (auto& [id, row] : threads_) row.instructions = row.host_nanoseconds = row.executions = 0;
  }
  Threads threads = threads_;
  lock.unlock();

  for (const std::shared_ptr<Activation>& activation : process_.activations())
    ++row_of(threads, activation->job()).running;
  trace::ProcessCensus census{
      id_,          app_name_, getpid(), program_invocation_short_name, process_.has_crashed(),
      is_counting()};
  for (auto& [id, row] : threads) census.threads.push_back(std::move(row));
  return census;
}

std::string Roster::take_track(const Job& job) {
  const std::string first = fmt::format("{}: {}", label_, place_of(job));
  const std::lock_guard lock(mutex_);
  std::string track = first;
  for (u32 lane = 2; !taken_tracks_.insert(track).second; ++lane)
    track = fmt::format("{} ({})", first, lane);
  return track;
}

void Roster::give_back_track(const std::string& track) {
  const std::lock_guard lock(mutex_);
  taken_tracks_.erase(track);
}

}  // namespace softdpa::dpa
