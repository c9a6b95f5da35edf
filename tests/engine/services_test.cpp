#include <gtest/gtest.h>

#include <stdexcept>

#include "assembly.h"
#include "guest.h"

namespace softdpa::test {
namespace {

/// Adds the count of instructions so far to a0. Now and then it wants the thread back, once before
/// it has done anything and once after.
class CountingServices final : public engine::Services {
 public:
  explicit CountingServices(engine::Hart& hart) : hart_(hart) {}

  bool serve() override {
    if (++calls_ % 7 == 0) return true;
    hart_.x[isa::a0] += hart_.retired++;
    hart_.pc += 4;
    return calls_ % 5 != 0;
  }

 private:
  engine::Hart& hart_;
  int calls_ = 0;
};

/// Has ecalls in a stub, and in a loop with registers of its own.
Guest guest_with_ecalls() {
  Assembly program;
  program.add("mv s1, ra\nli a0, 0\nli t3, 50\n1: call stub\nadd t4, t4, a0\nli t5, 3");
  program.add("2: ecall\nxor t6, t6, a0\naddi t5, t5, -1\nbnez t5, 2b");
  program.add("addi t3, t3, -1\nbnez t3, 1b\njr s1\nstub: ecall\nret");
  return {"guest.S", program.text()};
}

TEST(Services, SeeTheSameThreadInsideTheEngineAsOutside) {
  const Guest guest = guest_with_ecalls();
  const auto outcome = [&](const char* name, bool inside, i64 quantum) {
    engine::Hart end;
    guest.with_thread(name, [&](const auto& runner, auto& memory, engine::Hart& hart) {
      CountingServices services(hart);
      for (auto stop = engine::Stop::budget; stop != engine::Stop::returned;) {
        i64 budget = quantum;
        stop = runner.run(hart, memory, budget, inside ? &services : nullptr);
        ASSERT_NE(stop, engine::Stop::fault);
        if (stop == engine::Stop::service) services.serve();
      }
      end = hart;
    });
    return std::pair(end.x, end.retired);
  };
  const auto expected = outcome("interpreter", false, 1000);
  for (const char* name : engines()) {
    for (const i64 quantum : {1, 300, 100'000}) {
      EXPECT_EQ(outcome(name, true, quantum), expected) << name << " " << quantum;
      EXPECT_EQ(outcome(name, false, quantum), expected) << name << " " << quantum;
    }
  }
}

TEST(Services, AnExceptionReachesTheEnginesCaller) {
  struct Throwing final : engine::Services {
    bool serve() override { throw std::length_error("no room"); }
  } services;
  guest_with_ecalls().with_thread("auto", [&](const auto& runner, auto& memory, auto& hart) {
    i64 budget = 1000;
    EXPECT_THROW((runner.run(hart, memory, budget, &services), services.serve()),
                 std::length_error);
    EXPECT_EQ(runner.code().at(hart.pc).opcode, isa::Opcode::ecall);
  });
}

}  // namespace
}  // namespace softdpa::test
