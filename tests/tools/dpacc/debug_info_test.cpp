#include "isa/debug_info.h"

#include <gmock/gmock.h>

#include <map>

#include "qemu.h"

namespace softdpa::test {
namespace {

/// Follows a trace, keeping the true call stack and the words stored.
class TrueStack {
 public:
  struct Call {
    u64 resume;
    u64 cfa;
  };

  void execute(const Step& step) {
    const isa::Instruction& instruction = step.instruction;
    const bool jumps =
        instruction.opcode == isa::Opcode::jal || instruction.opcode == isa::Opcode::jalr;
    if (instruction.opcode == isa::Opcode::sd) {
      words[step.accessed_address()] = step.registers[instruction.rs2];
    } else if (jumps && instruction.rd == isa::ra) {
      calls.push_back({step.pc + instruction.length, step.registers[isa::sp]});
    } else if (jumps && instruction.rs1 == isa::ra) {
      calls.pop_back();
    }
  }

  std::vector<Call> calls;
  std::map<u64, u64> words;
};

class Unwinding : public testing::TestWithParam<const char*> {};

TEST_P(Unwinding, IsRightAtEveryInstruction) {
  UserProgram program;
  program.device_flags = {GetParam()};
  program.device(test_program("frames.c"));
  const isa::DeviceElf elf(build_for_qemu(program));
  const isa::DebugInfo info(elf);
  const std::vector<Step> steps = trace_in_qemu(program, elf);
  ASSERT_GT(steps.size(), 1000);

  TrueStack truth;
  const isa::ReadWord read = [&](u64 address) -> std::optional<u64> {
    if (!truth.words.contains(address)) return std::nullopt;
    return truth.words[address];
  };
  for (const Step& step : steps) {
    const std::vector<isa::StackFrame> frames = info.unwind(step.pc, step.registers, read);
    const std::string_view function = elf.symbol_at(step.pc)->name;
    ASSERT_EQ(frames.size(), truth.calls.size() + 1) << function << " " << std::hex << step.pc;
    for (size_t i = 0; i < truth.calls.size(); ++i) {
      const TrueStack::Call& call = truth.calls[truth.calls.size() - 1 - i];
      ASSERT_EQ(frames[i].cfa, call.cfa) << function << " " << std::hex << step.pc;
      ASSERT_EQ(frames[i + 1].pc, call.resume - 1) << function << " " << std::hex << step.pc;
    }
    truth.execute(step);
  }
}

INSTANTIATE_TEST_SUITE_P(Flags, Unwinding,
                         testing::Values("-O0", "-O2", "-Oz", "-O3,-flto,-foptimize-sibling-calls",
                                         "-O2,-fno-omit-frame-pointer"));

std::vector<std::string> spelled_frames(const std::vector<SourceFrame>& frames) {
  std::vector<std::string> lines;
  lines.reserve(frames.size());
  for (const SourceFrame& frame : frames) {
    lines.push_back(frame.function + " " + std::filesystem::path(frame.file).filename().string() +
                    ":" + std::to_string(frame.line));
  }
  return lines;
}

TEST(DebugInfo, NamesCallsInlinedAcrossFilesAndFallsBackOnSymbols) {
  UserProgram program;
  program.device_flags = {"-O2", "-flto", "-g0"};
  program.device("kernel.c",
                 "void middle(void);\n__dpa_global__ void kernel(void) {\n  middle();\n}");
  program.write("inner.h", "static inline void inner(void) {\n  __asm__ volatile(\"ebreak\");\n}");
  program.device("middle.c", "#include \"inner.h\"\n\nvoid middle(void) {\n  inner();\n}");
  const isa::DeviceElf elf(program.device_elf());
  const isa::DebugInfo info(elf);

  EXPECT_THAT(spelled_frames(info.source_frames(elf.find_symbol("kernel")->address)),
              testing::ElementsAre("inner inner.h:2", "middle middle.c:4", "kernel kernel.c:3"));
  EXPECT_THAT(
      spelled_frames(info.source_frames(elf.find_symbol("_dpacc_thunk_kernel")->address + 2)),
      testing::ElementsAre("_dpacc_thunk_kernel :0"));
  EXPECT_THAT(spelled_frames(info.source_frames(2)), testing::ElementsAre("0x2 :0"));

  // After a call to nowhere, the caller is found through ra.
  std::array<u64, 32> registers{};
  registers[isa::ra] = elf.find_symbol("kernel")->address + 2;
  EXPECT_EQ(info.unwind(0, registers, [](u64) { return std::nullopt; }).size(), 2);
}

[[gnu::noinline]] SourceFrame frame_of_caller() {
  return isa::host_frame(__builtin_return_address(0));
}

TEST(DebugInfo, NamesTheHostsLines) {
  const SourceFrame frame = frame_of_caller();
  EXPECT_EQ(frame.line, __LINE__ - 1);
  EXPECT_THAT(frame.file, testing::EndsWith("debug_info_test.cpp"));
  EXPECT_EQ(frame.function, "TestBody");
  EXPECT_EQ(isa::host_frame(reinterpret_cast<void*>(0x10)).function, "0x10");
}

}  // namespace
}  // namespace softdpa::test
