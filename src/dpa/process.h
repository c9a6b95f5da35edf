#pragma once

#include <set>
#include <vector>

#include "dpa/api_words.h"
#include "dpa/counter.h"
#include "dpa/heap.h"
#include "dpa/objects.h"
#include "dpa/output.h"
#include "dpa/program.h"
#include "dpa/races.h"
#include "dpa/roster.h"
#include "dpa/source_watch.h"
#include "dpa/window_table.h"

namespace softdpa::dpa {

class Activation;
class Debugger;
class EventThread;
struct FlexState;

/// The function of the card that a context was extended to, or null for the base context.
using Extension = const card::Function*;

/// What doca_dpa_dev_device_set names.
struct DeviceChoice {
  static constexpr const char* kind = "DPA context";
  Extension extension;
};

/// A loaded program with its memory, its objects and whatever runs in it: one DOCA DPA context, or
/// one Flex IO process. Safe from any thread. Call halt() before letting go of it.
class Process : Pinned {
 public:
  static std::shared_ptr<Process> create(Machine& machine, const isa::Image& image, Output output,
                                         const ApiWords& words = doca_words);
  ~Process();

  Machine& machine() const { return machine_; }
  const Program& program() const { return program_; }
  const Output& output() const { return output_; }
  engine::Memory& memory() { return memory_; }
  const engine::Memory& memory() const { return memory_; }
  Heap& heap() { return heap_; }
  const Heap& heap() const { return heap_; }
  Objects& objects() { return objects_; }
  WindowTable& windows() { return windows_; }
  Roster& roster() { return roster_; }
  SourceWatch& sources() { return sources_; }
  /// Null without the `races` setting.
  RaceDetector* races() const { return races_.get(); }
  /// Null unless the machine has instruments.
  ProcessObserver* observer() const { return observer_.get(); }
  FlexState& flex() const { return *flex_; }
  const ApiWords& words() const { return words_; }
  /// Those that were ever started.
  WeakSet<EventThread>& event_threads() { return event_threads_; }

  /// Null unless one is in charge. Each slice asks once.
  Debugger* debugger() const { return debugger_; }
  void set_debugger(Debugger* debugger) { debugger_ = debugger; }

  /// Reports a fatal error, if it is the first, and ends all device code and every wait for it.
  /// The caller must not be inside a slice's lock.
  void crash(Finding finding, const Activation* culprit = nullptr);
  /// The same with no report, when device code asks for it. Each activation ends at its next slice.
  void finish();
  bool has_crashed() const { return crashed_.load(std::memory_order_acquire); }

  /// Whether it has crashed, or is being halted.
  bool has_ended() const { return has_crashed() || halting_; }
  bool is_halted() const { return halting_; }
  std::vector<std::shared_ptr<Activation>> activations();

  /// Lets running device code come to rest, and then ends it.
  void halt();

  /// Ties a counter to this process. Waits on it end when all that it is tied to have crashed.
  void attach(const std::shared_ptr<Counter>& counter);
  /// Drops the launches that still wait for a counter, and reports each.
  void give_up_waits();

  u32 next_thread_id() { return next_thread_id_++; }

  /// Counts threads in or out, and raises thread-limit if they and `ranks` are more than a card
  /// has.
  void count_threads(int change, u32 ranks = 0);

  /// True the first time that it is asked about this rule at this place.
  bool is_first(Rule rule, u64 pc);

  // For Activation.

  /// False if the process has ended.
  bool enrol(Activation& activation);
  void withdraw(Activation& activation);
  /// A block for a stack and, above it, the arguments. 0 if memory is full.
  u64 take_stack();
  void return_stack(u64 stack);

 private:
  Process(Machine& machine, const isa::Image& image, Output output, const ApiWords& words);

  /// Cancels every activation, now and later.
  void close();
  void abandon_counters();

  Machine& machine_;
  const Program program_;
  const Output output_;
  engine::Memory memory_;
  Heap heap_;
  Objects objects_;
  WindowTable windows_;
  const std::unique_ptr<FlexState> flex_;
  const ApiWords& words_;
  Roster roster_;
  SourceWatch sources_{*this};
  const std::unique_ptr<RaceDetector> races_ =
      machine_.environment.settings.races ? std::make_unique<RaceDetector>(*this) : nullptr;
  std::unique_ptr<ProcessObserver> observer_;

  std::once_flag first_crash_;
  std::atomic<bool> crashed_ = false;
  std::atomic<bool> halting_ = false;  ///< Threads could wake each other for ever, so none wakes.
  std::atomic<int> threads_ = 0;
  std::atomic<u32> next_thread_id_ = 0;
  WeakSet<Counter> counters_;
  WeakSet<EventThread> event_threads_;
  std::atomic<Debugger*> debugger_ = nullptr;

  nic::Mutex mutex_;
  bool closed_ = false;
  std::vector<Activation*> activations_;  ///< Each withdraws before it is destroyed.
  std::vector<u64> spare_stacks_;

  std::set<std::pair<Rule, u64>> seen_;
};

}  // namespace softdpa::dpa
