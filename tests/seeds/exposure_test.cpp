#include <set>

#include "dpa/call_effects.h"
#include "engine/code.h"
#include "program.h"
#include "support/user_program.h"

namespace softdpa::test {
namespace {

// Each store is in a function of its own, whose name says whether it must be logged.
constexpr std::string_view exposure_source = R"(
#include <doca_dpa_dev_verbs.h>
#include <dpaintrin.h>
#define APART __attribute__((noinline)) static
#define STORES(name) APART void name(volatile long* p) { for (int i = 0; i < 9; i++) p[i] = __LINE__; }
STORES(free_before_fence)
STORES(free_before_helper)
STORES(free_before_commit)
STORES(free_after_doorbell)
STORES(free_before_shared)
STORES(logged_after_fence)
STORES(logged_on_one_path)
STORES(logged_shared)
STORES(logged_next_round)
APART void write_back(void) { __dpa_thread_memory_writeback(); }
APART void ring(uint64_t qp) { doca_dpa_dev_verbs_qp_lw_commit_send(qp); }

__dpa_global__ void kernel(uint64_t qp, uint64_t address, int rounds) {
  volatile long* p = (volatile long*)address;
  free_before_shared(p);
  logged_shared(p);
  free_before_fence(p);
  __dpa_thread_memory_writeback();
  logged_after_fence(p);
  logged_shared(p);
  ring(qp);
  free_before_helper(p);
  write_back();
  ring(qp);
  free_before_commit(p);
  doca_dpa_dev_verbs_qp_commit_send(qp);
  logged_on_one_path(p);
  if (p[1]) write_back();
  while (rounds--) {
    ring(qp);
    logged_next_round(p);
  }
  free_after_doorbell(p);
}
)";

TEST(ExposedStores, AreOnlyThoseThatCanReachADoorbell) {
  for (const Words& flags : {Words{"-O0"}, Words{"-O2"}, Words{"-O2", "-mno-relax"}}) {
    UserProgram program;
    program.device_flags = flags;
    program.dpacc_options = {"--device-libs=-ldoca_dpa_dev_verbs"};
    const isa::DeviceElf elf(program.device("device.c", exposure_source).device_elf());
    const engine::Code code(elf, dpa::CallEffects(elf).publishers());
    std::set<std::string_view> logged;
    for (u64 pc = isa::link_address; pc < code.end(); pc += 2) {
      const isa::Symbol* const function = code.is_logged(pc) ? elf.symbol_at(pc) : nullptr;
      if (function != nullptr && function->name.find('_') != std::string_view::npos)
        logged.insert(function->name);
    }
    EXPECT_THAT(logged, testing::ElementsAre("logged_after_fence", "logged_next_round",
                                             "logged_on_one_path", "logged_shared"))
        << flags.back();
  }
}

}  // namespace
}  // namespace softdpa::test
