#include "dpa/process.h"
#include "dpa/watch_instruments.h"
#include "engine/call_stack.h"
#include "trace/strand.h"

namespace softdpa::dpa {
namespace {

class TracedProcess final : public ProcessObserver {
 public:
  explicit TracedProcess(const Program& program)
      : functions(program.elf(), program.engine().code()) {
    for (u32 function = 0; function < functions.size(); ++function) {
      const u64 address = functions.range(function).address;
      const isa::Symbol* const symbol = program.elf().symbol_at(address);
      const bool is_shown = symbol != nullptr && !symbol->name.starts_with(isa::thunk_prefix) &&
                            program.service_at(address) == nullptr;
      names.push_back(is_shown ? symbol->name : "");
    }
  }

  std::unique_ptr<ThreadObserver> observe(const Job& job) override;

  const engine::FunctionMap functions;
  /// Empty for dpacc's thunks, and for the stubs of library calls, which have their own events.
  std::vector<std::string_view> names;
};

/// The functions that are open at the end of its activation end with that.
class TracedThread final : public ThreadObserver {
 public:
  explicit TracedThread(const TracedProcess& process)
      : process_(process), stack_(process.functions) {}

  void begin_slice(const engine::Hart& hart) override {
    if (std::exchange(hart_, &hart) == nullptr) stack_.start(hart.pc, hart.x[isa::sp], *this);
  }
  void ran(const engine::Run& run) override { stack_.follow(run, hart_->x[isa::sp], *this); }

  void entered(u32 function, u64 return_address) {
    open_.push_back(function);
    record(trace::Phase::begin, return_address);
  }
  void left() {
    record(trace::Phase::end, 0);
    open_.pop_back();
  }

 private:
  void record(trace::Phase phase, u64 value) const {
    const std::string_view name = process_.names[open_.back()];
    if (name.empty() || !trace::is_on()) return;
    trace::Strand::current().record(
        name, {.values = {value}, .kind = trace::Kind::function, .phase = phase});
  }

  const TracedProcess& process_;
  engine::CallStack stack_;
  const engine::Hart* hart_ = nullptr;
  std::vector<u32> open_;
};

std::unique_ptr<ThreadObserver> TracedProcess::observe(const Job& /*job*/) {
  return std::make_unique<TracedThread>(*this);
}

struct FunctionTracer final : Instrument {
  std::unique_ptr<ProcessObserver> observe(const Process& process,
                                           std::string_view /*app_name*/) override {
    return std::make_unique<TracedProcess>(process.program());
  }
};

}  // namespace

std::unique_ptr<Instrument> make_function_tracer() {
  return std::make_unique<FunctionTracer>();
}

}  // namespace softdpa::dpa
