#pragma once

#include <functional>

#include "dpa/activation_trace.h"
#include "dpa/coherence.h"
#include "dpa/debugger.h"
#include "dpa/event_channel.h"
#include "dpa/process.h"
#include "dpa/window_cache.h"

namespace softdpa::dpa {

class ThreadContext;

/// The three kinds of device code.
enum class Role { rpc, launched, thread };

/// What to run.
struct Job {
  Role role;
  const Program::Function* function;
  /// The block for the function's thunk. Without one, the function itself is called with
  /// `argument`.
  std::shared_ptr<const std::vector<u8>> arguments;
  u64 argument = 0;
  u32 rank = 0;
  u32 ranks = 1;
  u32 thread_id = 0;
  u64 local_storage = 0;
  std::shared_ptr<EventChannel> channel;
  HostCall origin;                         ///< The call that launched it, or made its thread.
  std::shared_ptr<ThreadContext> context;  ///< Only in a Flex IO process.
  std::optional<u32> eu;                   ///< The one that it holds, if it has an affinity.
};

/// For reports: "RPC f", "rank 3 of kernel f" or "DPA thread 2".
std::string name_of(const Job& job);
/// The same, but it always names the function.
std::string title_of(const Job& job);

/// One run of a device function, from its entry until it gives up its EU and its stack.
class Activation final : public Task, public std::enable_shared_from_this<Activation> {
 public:
  /// Called exactly once, with no lock held. `result` is a0; for a thread, which has none, it is
  /// ra.
  using OnEnd = std::function<void(Ending ending, u64 result)>;

  /// Makes one, for the caller to give to the scheduler. If the process has ended, so has it.
  static std::shared_ptr<Activation> create(std::shared_ptr<Process> process, Job job,
                                            OnEnd on_end);

  Activation(std::shared_ptr<Process> process, Job job, OnEnd on_end);
  ~Activation() override;

  Slice run() override;
  /// Ends it. On return it executes nothing more.
  void cancel();

  /// Forgets that it was seen to be waiting, since what it waits for may have changed.
  void disturb() { waiting_slices_ = 0; }
  /// Whether it can go no further by itself, or has had the time that a card's watchdog allows.
  bool is_settled() const;

  /// What a survey can see of it.
  struct State {
    engine::Hart hart;
    engine::Activity activity = engine::Activity::working;
    std::optional<Block> block;
    bool deserted = false;
  };
  /// Calls `look` between two slices, unless a service holds it up for long.
  void inspect(const std::function<void(const State& state)>& look);
  /// Calls `use` if no slice is under way, and returns whether it did.
  bool try_hold(const std::function<void(const HeldThread& thread)>& use);
  /// No slice starts until each freeze() has had its thaw().
  void freeze() { ++freezes_; }
  void thaw();
  /// Tells whoever waits for it that it is overdue, and nobody of its end.
  void desert();

  // For services, which run inside its slices.

  Process& process() const { return *process_; }
  const std::shared_ptr<Process>& shared_process() const { return process_; }
  u64 return_address() const { return hart_.x[isa::ra]; }
  const Job& job() const { return job_; }
  std::string name() const { return name_of(job_); }
  u64 argument(int index) const;
  /// A pointer to guest memory. Throws a DeviceError if the access is not allowed.
  u8* access(u64 address, u64 size, engine::Access access) const;
  /// Raises a finding, with a backtrace, once for each place that calls.
  void warn(Finding finding) const;
  Coherence& coherence() const { return coherence_; }
  /// The context whose resources it may use.
  Extension device() const { return device_; }
  void select_device(Extension device) { device_ = device; }

  size_t place_in_process = 0;  ///< The process's book-keeping, under its lock.

 private:
  /// What a slice leaves to be done after its lock is released.
  struct Aftermath {
    std::optional<Ending> ending;
    std::optional<Finding> crash;
    std::optional<Block> block;
    bool yielded =
        false;  ///< That ends the quantum, and the probe sees if it is a loop's only work.

    i64 cost = 0;  ///< As Slice::cost.

    Debugger* debugger = nullptr;
    bool single_steps = false;  ///< These two are the debugger's last word.
    bool held_back = false;

    bool is_final() const { return ending || crash || block || held_back; }
  };

  bool set_up_stack();
  void run_quantum(Aftermath& after);
  /// In place of a quantum and a probe. These three are in seeded_slice.cpp.
  void run_seeded(Director& director, Aftermath& after);
  bool is_about_to_share() const;
  /// Executes one instruction under the seeded clock and the race detector.
  engine::Stop step_once();
  /// In place of a quantum. These three are in debugged_slice.cpp.
  void run_debugged(Aftermath& after);
  /// With a debugger, these two enclose each use of the engine.
  bool is_admitted(Aftermath& after);
  void conclude(Aftermath& after);
  i64 probe_length();
  void probe(Aftermath& after);
  /// Acts on an engine's stop. False if a service ran that changed something.
  bool handle(engine::Stop stop, Aftermath& after);
  bool call_service(Aftermath& after);
  /// Executes an access or a fence that the engine left to the window cache.
  void serve_window(Aftermath& after);
  void finish_service();
  /// If it has an observer, these two enclose all that executes.
  void begin_observing();
  void end_observing(std::optional<engine::Activity> activity);
  void resume(bool reached);
  Finding located(Finding finding) const;
  /// Releases the slice's lock.
  void end(std::unique_lock<std::mutex>& lock, Ending ending);

  const std::shared_ptr<Process> process_;
  const Job job_;

  std::mutex slice_mutex_;  ///< Held while it executes, and guards all below but the atomics.
  OnEnd on_end_;            ///< Empty once it has ended.
  /// From its first slice to its end, if those differ. Until then the scheduler keeps it alive.
  std::shared_ptr<Activation> self_;
  engine::Hart hart_;
  u64 stack_ = 0;
  Extension device_ = nullptr;
  std::unique_ptr<WindowCache> windows_;  ///< From its first access through one.
  engine::Activity activity_ = engine::Activity::working;
  i64 quantum_;
  u64 full_quanta_ = 0;
  mutable Coherence coherence_{*this, hart_};
  u64 next_probe_ = 256;  ///< In a seeded run, by the count of instructions.
  std::shared_ptr<RaceDetector::Strand> strand_;
  std::unique_ptr<ThreadObserver> observer_;  ///< Until it ends.
  std::unique_ptr<ActivationTrace> trace_;    ///< Once it has been traced.
  std::optional<Block> block_;
  bool deserted_ = false;
  std::atomic<u32> freezes_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> blocked_ = false;
  std::atomic<u32> waiting_slices_ = 0;
  /// When its first slice ended. Most need only one, and never read the clock.
  std::atomic<Nanoseconds> outlasted_slice_ = Nanoseconds::max();
};

/// Waits until all of `current()` are settled. Teardown does this first, so that a kernel that has
/// just told the host that it is done can still finish.
void let_settle(Machine& machine,
                const std::function<std::vector<std::shared_ptr<Activation>>()>& current);

}  // namespace softdpa::dpa
