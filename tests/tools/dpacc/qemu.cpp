#include "qemu.h"

#include <cstring>

#include "support/paths.h"

namespace softdpa::test {
namespace {

/// The file that UserProgram::device_elf left.
std::string runnable_elf(const UserProgram& program) {
  const std::filesystem::path elf = program / (program.app_name + ".elf");
  permissions(elf, std::filesystem::perms::owner_all);
  return elf;
}

}  // namespace

std::filesystem::path test_program(std::string_view name) {
  return in_source("tests/tools/dpacc/programs") / name;
}

std::string build_for_qemu(UserProgram& program) {
  program.dpacc_options.emplace_back("--devicelink-options=--entry=_start");
  return program.device(test_program("linux_start.c")).device_elf();
}

std::string run_in_qemu(const UserProgram& program) {
  return program.must({"qemu-riscv64", runnable_elf(program)});
}

std::vector<Step> trace_in_qemu(const UserProgram& program, const isa::DeviceElf& elf) {
  // The variable has two names, by qemu's release.
  program.must({"env", "QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1", "qemu-riscv64", "-d",
                "cpu,nochain", "-D", "trace", runnable_elf(program)});
  std::string log = read_file(program / "trace");

  // Each record is " pc <hex>" and then "xN/name <hex>" for every register.
  std::vector<Step> steps;
  for (size_t at = 0; (at = log.find(" pc ", at)) != std::string::npos; ++at) {
    char* next = log.data() + at;
    Step& step = steps.emplace_back();
    step.pc = std::strtoull(next + 4, &next, 16);
    for (u64& value : step.registers) {
      value = std::strtoull(std::strchr(std::strchr(next, '/'), ' '), &next, 16);
    }
    const std::string_view code = elf.bytes_at(step.pc);
    step.instruction = isa::decode({reinterpret_cast<const u8*>(code.data()), code.size()});
  }
  return steps;
}

}  // namespace softdpa::test
