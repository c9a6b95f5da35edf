#include "guest.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/subprocess.h"
#include "support/environment.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

std::string output_of(const Command& command) {
  const Outcome outcome = run(command);
  if (outcome.status != 0)
    fail(Status::unexpected, "{} ended with {}:\n{}", command.arguments[0], outcome.status,
         outcome.err);
  return outcome.out;
}

std::string text_at(const engine::Memory& memory, u64 address, u64 size) {
  return {reinterpret_cast<const char*>(memory.host(address)), size};
}

/// Lists all that could be seen at each stop.
std::vector<std::string> history_of(const Guest& guest, const char* engine) {
  std::vector<std::string> history;
  guest.with_thread(
      engine, [&](const engine::Engine& runner, engine::Memory& memory, engine::Hart& hart) {
        const std::string_view block(
            reinterpret_cast<const char*>(memory.host(hart.x[isa::a0] - 2 * KiB)), 6 * KiB);
        for (engine::Stop stop{}; stop != engine::Stop::returned;) {
          i64 budget = 1'000'000'000;
          stop = runner.run(hart, memory, budget);
          const std::hash<std::string_view> hash;
          history.push_back(fmt::format(
              "pc {:x} after {}: address {:x}, registers {:x}, memory {:x}", hart.pc, hart.retired,
              hart.fault.address,
              hash({reinterpret_cast<const char*>(hart.x.data()), sizeof hart.x}), hash(block)));
          hart.pc += runner.code().at(hart.pc).length;
        }
      });
  return history;
}

}  // namespace

Guest::Guest(const std::string& name, std::string_view source,
             const std::vector<std::string>& flags) {
  write_file(folder_ / name, source);
  Command compile{
      {in_prefix("tools/dpa-clang"), "-march=rv64imac_zicsr_zifencei_zba_zbb_zbs_zbc", "-g0", name,
       in_source("tests/engine/guests/start.S"), "-Wl,-e,linux_start", "-o", "guest"},
      {},
      folder_.path()};
  compile.arguments.insert(compile.arguments.end(), flags.begin(), flags.end());
  output_of(compile);
  elf_ = std::make_unique<isa::DeviceElf>(read_file(folder_ / "guest"));
}

void Guest::with_thread(
    const char* engine,
    const std::function<void(const engine::Engine&, engine::Memory&, engine::Hart&)>& use,
    bool observed) const {
  TestEnvironment test;
  test.settings.engine = engine;
  const engine::Engine runner(*elf_, test.environment, {}, observed);
  engine::Memory memory(*elf_);
  const isa::AddressRange stack{memory.heap_start() + 8 * KiB + 8, isa::stack_bytes};
  const isa::AddressRange block{stack.end() + 8 * KiB, block_size};
  // Accesses through sp are not checked in translated code, so all that they can reach is allowed.
  memory.expose({stack.address - 4 * KiB, stack.size + 8 * KiB});
  memory.expose(block);
  memory.expose({block.end() + engine::Memory::min_redzone, block_size});

  engine::Hart hart{.pc = elf_->find_symbol("guest_main")->address, .stack_low = stack.address};
  hart.x[isa::ra] = engine::exit_address;
  hart.x[isa::sp] = stack.end();
  hart.x[isa::a0] = block.address;
  hart.x[isa::a0 + 1] = block.size;
  use(runner, memory, hart);
}

GuestRun Guest::run(const char* engine, i64 quantum, u64 limit) const {
  GuestRun result{};
  with_thread(engine,
              [&](const engine::Engine& runner, engine::Memory& memory, engine::Hart& hart) {
                const u64 block = hart.x[isa::a0];
                do {
                  i64 budget = quantum;
                  result.stop = runner.run(hart, memory, budget);
                } while (result.stop == engine::Stop::budget && hart.retired < limit);
                result.hart = hart;
                result.block = text_at(memory, block, block_size);
                const u64 output = elf_->find_symbol("output")->address;
                if (result.stop == engine::Stop::returned &&
                    memory.allows(output, hart.x[isa::a0], engine::Access::read)) {
                  result.output = text_at(memory, output, hart.x[isa::a0]);
                }
              });
  return result;
}

std::string Guest::run_on_qemu() const {
  return output_of({{"qemu-riscv64", folder_ / "guest"}});
}

std::vector<const char*> engines() {
#ifdef __x86_64__
  return {"interpreter", "translated"};
#else
  return {"interpreter"};
#endif
}

void expect_agreement(const Guest& guest, const std::function<std::string(size_t word)>& describe) {
  const std::string expected = guest.run_on_qemu();
  ASSERT_FALSE(expected.empty());
  std::optional<u64> retired;
  for (const char* engine : engines()) {
    // Odd, short quanta change engines at every kind of place.
    for (const i64 quantum : {100'000, 37}) {
      SCOPED_TRACE(fmt::format("{}, quantum {}", engine, quantum));
      const GuestRun run = guest.run(engine, quantum);
      ASSERT_EQ(run.stop, engine::Stop::returned) << std::hex << "at " << run.hart.pc;
      ASSERT_EQ(run.output.size(), expected.size());
      const size_t byte = std::ranges::mismatch(expected, run.output).in1 - expected.begin();
      ASSERT_EQ(byte, expected.size())
          << "word " << byte / 8 << (describe ? ": " + describe(byte / 8) : "");
      ASSERT_EQ(run.hart.retired, retired.value_or(run.hart.retired));
      retired = run.hart.retired;
    }
  }
}

void expect_same_history(const Guest& guest, size_t least_stops) {
  const std::vector<std::string> expected = history_of(guest, "interpreter");
  ASSERT_GE(expected.size(), least_stops);
  const std::vector<std::string> actual = history_of(guest, engines().back());
  for (size_t index = 0; index < expected.size(); ++index)
    ASSERT_EQ(actual.at(index), expected[index]);
}

}  // namespace softdpa::test
