#include "engine/observer.h"

#include <gtest/gtest.h>

#include <map>

#include "engine/call_stack.h"
#include "guest.h"

namespace softdpa::test {
namespace {

constexpr std::string_view observed_source = R"(
  #define APART __attribute__((noinline))
  extern unsigned long output[64];
  APART unsigned long leaf(unsigned long n) { return output[n % 64] += n; }
  APART unsigned long tail(unsigned long n) { return leaf(n + 1); }
  APART unsigned long fib(unsigned long n) {
    volatile unsigned long kept = n;
    unsigned long sum = n < 2 ? n : fib(n - 1) + fib(n - 2);
    return sum + kept - n;
  }
  long guest_main(void) {
    unsigned long time;
    output[0] = tail(1) + fib(2);
    __asm__ volatile("rdcycle %0" : "=r"(time));
    for (int i = 0; i < 40; i++) __atomic_fetch_add(&output[i], time & i, __ATOMIC_RELAXED);
    return time;
  })";

struct Sighting {
  std::map<u64, u64> executed;
  std::vector<std::pair<u64, u64>> accesses;  ///< The pc and the address.
  u64 lowest_sp = ~u64{0};
};

class Onlooker final : public engine::Observer {
 public:
  Onlooker(const Guest& guest, const engine::Code& code, const engine::Hart& hart)
      : elf_(guest.elf()), code_(code), hart_(hart), functions_(elf_, code) {
    stack_.start(hart.pc, hart.x[isa::sp], *this);
  }

  void ran(const engine::Run& run) override {
    for (u64 pc = run.start; pc < run.end; pc += code_.at(pc).length) ++seen.executed[pc];
    stack_.follow(run, hart_.x[isa::sp], *this);
  }
  void accessed(u64 pc, u64 address, engine::Access /*access*/) override {
    seen.accesses.emplace_back(pc, address);
  }
  std::optional<u64> cycles() override { return 77; }

  void entered(u32 function, u64 /*return_address*/) {
    calls += fmt::format("{}(", elf_.symbol_at(functions_.range(function).address)->name);
  }
  void left() { calls += ')'; }

  Sighting seen;
  std::string calls;

 private:
  const isa::DeviceElf& elf_;
  const engine::Code& code_;
  const engine::Hart& hart_;
  engine::FunctionMap functions_;
  engine::CallStack stack_{functions_};
};

Sighting sighting_by_steps(const Guest& guest) {
  Sighting seen;
  guest.with_thread("interpreter",
                    [&](const engine::Engine& runner, engine::Memory& memory, engine::Hart& hart) {
                      do {
                        const isa::Instruction& next = runner.code().at(hart.pc);
                        ++seen.executed[hart.pc];
                        if (next.info().accesses_memory())
                          seen.accesses.emplace_back(hart.pc, hart.x[next.rs1] + next.imm);
                        seen.lowest_sp = std::min(seen.lowest_sp, hart.x[isa::sp]);
                      } while (runner.step(hart, memory) == engine::Stop::budget);
                    });
  return seen;
}

TEST(Observer, SeesWhatSteppingSeesWhateverTheQuantum) {
  const Guest guest("guest.c", observed_source, {"-O2", "-foptimize-sibling-calls"});
  const Sighting expected = sighting_by_steps(guest);
  for (const i64 quantum : {1, 2, 3, 7, 100'000}) {
    SCOPED_TRACE(quantum);
    const auto use = [&](const engine::Engine& runner, engine::Memory& memory, engine::Hart& hart) {
      Onlooker onlooker(guest, runner.code(), hart);
      hart.observer = &onlooker;
      for (i64 budget = quantum; runner.run(hart, memory, budget) == engine::Stop::budget;)
        budget = quantum;
      EXPECT_EQ(hart.x[isa::a0], 77U);
      EXPECT_EQ(onlooker.seen.executed, expected.executed);
      EXPECT_EQ(onlooker.seen.accesses, expected.accesses);
      EXPECT_EQ(onlooker.lowest_sp, expected.lowest_sp);
      EXPECT_EQ(onlooker.calls, "guest_main(tail()leaf()fib(fib()fib()))");
    };
    guest.with_thread("auto", use, true);
  }
}

}  // namespace
}  // namespace softdpa::test
