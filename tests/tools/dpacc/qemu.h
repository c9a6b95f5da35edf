// Runs a device program's main() under qemu-riscv64.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "isa/elf.h"
#include "isa/instruction.h"
#include "support/user_program.h"

namespace softdpa::test {

std::filesystem::path test_program(std::string_view name);

/// Adds the start-up code, builds, and returns the ELF file.
std::string build_for_qemu(UserProgram& program);

/// What the program printed. It must end with status 0.
std::string run_in_qemu(const UserProgram& program);

/// The state before one instruction.
struct Step {
  u64 pc = 0;
  std::array<u64, 32> registers{};
  isa::Instruction instruction;

  u64 accessed_address() const { return registers[instruction.rs1] + instruction.imm; }
};

std::vector<Step> trace_in_qemu(const UserProgram& program, const isa::DeviceElf& elf);

}  // namespace softdpa::test
