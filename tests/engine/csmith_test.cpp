// Programs from csmith, on both engines and on qemu. CSMITH_PROGRAMS and CSMITH_SEED in the
// environment choose how many, and from which seed.
#include <gtest/gtest.h>

#include "base/subprocess.h"
#include "base/text.h"
#include "guest.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

u64 number_from_environment(const char* name, u64 otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : parse_size(text).value();
}

TEST(Csmith, ProgramsAgreeWithQemu) {
  const TempDir folder;
  write_file(folder / "math.h", "");
  constexpr std::array levels{"-O2", "-O0", "-Os", "-O1"};
  u64 passed_over = 0;
  u64 seed = number_from_environment("CSMITH_SEED", 1);
  for (u64 wanted = number_from_environment("CSMITH_PROGRAMS", 6); wanted > 0; ++seed) {
    SCOPED_TRACE(fmt::format("CSMITH_SEED={}", seed));
    const Outcome source =
        run({{"csmith", "--no-argc", "--max-funcs", "6", "--seed", std::to_string(seed)},
             {},
             folder.path()});
    ASSERT_EQ(source.status, 0) << source.err;
    const Guest guest("guest.c", fmt::format("#include \"csmith_prelude.h\"\n{}", source.out),
                      {levels[seed % levels.size()], "-w", "-I/usr/include/csmith", "-I",
                       folder.path(), "-I", in_source("tests/engine/guests")});

    // Some never end, and some need more stack than a DPA has.
    const GuestRun trial = guest.run("interpreter", 100'000, 20'000'000);
    if (trial.stop == engine::Stop::budget ||
        (trial.stop == engine::Stop::fault &&
         trial.hart.fault.kind == engine::FaultKind::stack_overflow)) {
      ++passed_over;
      continue;
    }
    ASSERT_NO_FATAL_FAILURE(expect_agreement(guest));
    --wanted;
  }
  fmt::print("The next seed is {}; {} were passed over.\n", seed, passed_over);
}

}  // namespace
}  // namespace softdpa::test
