// Ties the model (caches, clock and crowd) and the recorder to the threads of a machine.
#include "profile/profiler.h"

#include <algorithm>
#include <utility>

#include "dpa/activation.h"
#include "profile/caches.h"
#include "profile/recorder.h"

namespace softdpa::profile {
namespace {

using engine::Access;
using engine::Activity;

class ProfiledProcess final : public dpa::ProcessObserver {
 public:
  ProfiledProcess(const Environment& environment, bool is_clock, Crowd& shared_crowd, Fills& fills,
                  const dpa::Program& program, std::string_view app_name)
      : drives_clock(is_clock),
        crowd(shared_crowd),
        code(program.engine().code()),
        costs(code),
        functions(program.elf(), code),
        memories{fills, environment.settings.side == "dpu"} {
    if (environment.settings.profile)
      sheets.emplace(app_name, program.elf(), 2 * code.slots(), environment.log);
  }

  std::unique_ptr<dpa::ThreadObserver> observe(const dpa::Job& job) override;

  const bool drives_clock;
  Crowd& crowd;
  const engine::Code& code;
  const RunCosts costs;
  const engine::FunctionMap functions;
  Memories memories;
  std::optional<Sheets> sheets;
};

class ProfiledThread final : public dpa::ThreadObserver {
 public:
  ProfiledThread(ProfiledProcess& process, const dpa::Job& job, u32 rank, u32 ranks)
      : process_(process),
        clock_(process.crowd, process.crowd.take_seat(job.function, rank, ranks, job.eu)),
        caches_(process.memories, *this, clock_.id()) {
    if (process.sheets) {
      recorder_.emplace(*process.sheets, process.code, process.functions, job.function->function,
                        ranks);
    }
  }

  void begin_slice(const engine::Hart& hart) override {
    hart_ = &hart;
    const Crowd::Company& company = clock_.begin_slice();
    caches_.begin_slice(std::max({company.users[Unit::l3], company.users[Unit::dpa_reads],
                                  company.users[Unit::dpa_writes]}),
                        company.first_id);
    if (recorder_) recorder_->begin_slice(hart);
  }

  void end_slice(std::optional<Activity> activity) override {
    const bool spins = activity >= Activity::spinning;
    leave_loop();
    caches_.end_slice();
    const ThreadClock::SliceTime time = clock_.end_slice(spins || !activity, !activity);
    if (recorder_) recorder_->end_slice(time, spins);
  }

  // These two keep what is rare out of line, so that they need few registers.

  [[gnu::flatten]] void ran(const engine::Run& run) override {
    if (run.end == loop_.end && run.start == loop_.start && run.next == loop_.next) {
      ++laps_;
      return;
    }
    if (loop_.end != 0) leave_loop();
    clock_.spend(process_.costs.of(run));
    if (recorder_ && (lowest_sp != ~u64{0} || !recorder_->ran_within(run)))
      return record_slowly(run);
    if (run.next == run.start && run.exit == engine::Exit::branch) loop_ = run;
  }

  [[gnu::flatten]] void accessed(u64 pc, u64 address, Access access) override {
    if (access == Access::write) return written(pc, address);
    note(pc, caches_.access(address, Access::read));
  }

  void served() override {
    const isa::Instruction& instruction = process_.code.at(hart_->pc);
    const isa::InstructionInfo& info = instruction.info();
    if (info.kind == isa::Kind::fence) {
      caches_.fence_windows(isa::fence_writes_back(instruction.imm),
                            isa::fence_invalidates(instruction.imm));
    }
    if (!info.accesses_memory()) return;
    if (info.kind != isa::Kind::store && info.kind != isa::Kind::conditional)
      access_window(Event::window_load, Access::read);
    if (info.writes_memory()) access_window(Event::window_store, Access::write);
  }

  std::optional<u64> cycles() override {
    leave_loop();
    return process_.drives_clock ? std::optional(clock_.cycles()) : std::nullopt;
  }

 private:
  void leave_loop() {
    if (laps_ != 0) {
      const RunCosts::Sum lap = process_.costs.of(loop_);
      clock_.spend({laps_ * lap.alone, laps_ * lap.busy});
      if (recorder_) recorder_->count(loop_.start, loop_.end, static_cast<i64>(laps_));
    }
    laps_ = loop_.end = 0;
  }

  [[gnu::noinline, gnu::flatten]] void record_slowly(const engine::Run& run) {
    if (lowest_sp != ~u64{0}) recorder_->note_stack(std::exchange(lowest_sp, ~u64{0}));
    recorder_->ran(run);
  }

  [[gnu::noinline, gnu::flatten]] void written(u64 pc, u64 address) {
    if (is_atomic(pc)) accessed(pc, address, Access::read);
    note(pc, caches_.access(address, Access::write));
  }

  bool is_atomic(u64 pc) const {
    return table_[static_cast<size_t>(process_.code.at(pc).opcode)].kind == isa::Kind::atomic;
  }

  void access_window(Event event, Access access) {
    note(hart_->pc, event);
    note(hart_->pc, caches_.access_window(hart_->fault.address, access));
  }

  void note(u64 pc, std::optional<Event> event) {
    if (!event) return;
    clock_.spend(*event);
    if (recorder_) recorder_->note(pc, *event);
  }

  ProfiledProcess& process_;
  const std::span<const isa::InstructionInfo> table_ = isa::instruction_table();
  const engine::Hart* hart_ = nullptr;
  /// A loop of one run that the thread is in, unless its end is 0. Its further laps are only
  /// counted.
  engine::Run loop_{};
  u64 laps_ = 0;
  ThreadClock clock_;
  ThreadCaches caches_;
  std::optional<Recorder> recorder_;
};

// The threads of a group have ranks too, but each is woken by itself.
std::unique_ptr<dpa::ThreadObserver> ProfiledProcess::observe(const dpa::Job& job) {
  const bool is_launched = job.role == dpa::Role::launched;
  return std::make_unique<ProfiledThread>(*this, job, is_launched ? job.rank : 0,
                                          is_launched ? job.ranks : 1);
}

class Profiler final : public dpa::Instrument {
 public:
  Profiler(const Environment& environment, bool drives_clock)
      : environment_(environment), drives_clock_(drives_clock), crowd_(environment.settings.eus) {}

  std::unique_ptr<dpa::ProcessObserver> observe(const dpa::Process& process,
                                                std::string_view app_name) override {
    return std::make_unique<ProfiledProcess>(environment_, drives_clock_, crowd_, fills_,
                                             process.program(), app_name);
  }

 private:
  const Environment& environment_;
  const bool drives_clock_;
  Crowd crowd_;
  Fills fills_{};
};

}  // namespace

void add_profiler(dpa::Instruments& instruments, const Environment& environment,
                  bool drives_clock) {
  if (environment.settings.profile || drives_clock)
    instruments.push_back(std::make_unique<Profiler>(environment, drives_clock));
}

}  // namespace softdpa::profile
