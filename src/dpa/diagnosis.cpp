#include "dpa/diagnosis.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa::dpa {
namespace {

using engine::Access;
using engine::FaultKind;

/// An address beyond the last block is still blamed on it within this distance.
constexpr u64 overflow_reach = 16 * MiB;
constexpr u64 null_reach = 64 * KiB;

std::string bytes(u64 count) {
  return fmt::format("{} byte{}", count, count == 1 ? "" : "s");
}

std::string position_in(const isa::AddressRange& object, u64 address, std::string_view name) {
  if (address < object.address)
    return fmt::format("{} before {}", bytes(object.address - address), name);
  if (address >= object.end())
    return fmt::format("{} after {}", bytes(address - object.end()), name);
  return fmt::format("{} into {}", bytes(address - object.address), name);
}

void describe_block(Finding& finding, const Allocation& block, u64 address) {
  const std::string name = fmt::format("a {}-byte device allocation", block.size);
  finding.add("address", fmt::format("{:#x}, {}", address, position_in(block, address, name)));
  if (block.freed) finding.add("freed", *block.freed);
  finding.add("allocated", block.allocated);
}

/// What the host process has at an address, if it has anything that it can read.
std::optional<std::string> host_mapping_at(u64 address) {
  std::string maps;
  try {
    maps = read_file("/proc/self/maps");
  } catch (const Error&) {
    return std::nullopt;
  }
  for (const std::string_view line : split(maps, "\n")) {
    const std::vector<std::string_view> fields = split(line, " ");
    u64 start = 0, end = 0;
    if (fields.size() < 2 ||
        std::sscanf(std::string(fields[0]).c_str(), "%" SCNx64 "-%" SCNx64, &start, &end) != 2)
      continue;
    if (address < start || address >= end || fields[1][0] != 'r') continue;
    if (fields.back() == "[stack]") return "the host's stack";
    if (fields.back() == "[heap]") return "the host's heap";
    return "the host's memory";
  }
  return std::nullopt;
}

std::string describe_static(const isa::DeviceElf& elf, u64 address) {
  const isa::Symbol* nearest = nullptr;
  for (const isa::Symbol& symbol : elf.symbols()) {
    if (symbol.address <= address && symbol.size > 0) nearest = &symbol;
  }
  // String literals have no symbol.
  if (engine::is_static(elf, {address, 1}, Access::read) &&
      (nearest == nullptr || !nearest->contains(address))) {
    return engine::is_static(elf, {address, 1}, Access::write) ? "in the program's data"
                                                               : "in the program's constants";
  }
  if (nearest == nullptr ||
      address - nearest->address >= nearest->size + engine::Memory::guard_size)
    return {};
  return position_in(*nearest, address,
                     fmt::format("the {}-byte {}", nearest->size, nearest->name));
}

/// Fills in a finding about an address that lies near no heap block.
void describe_stray(Finding& finding, const Process& process, u64 address) {
  const ApiWords& words = process.words();
  const bool in_arena = address - isa::link_address < engine::Memory::end - isa::link_address;
  std::string place = in_arena ? describe_static(process.program().elf(), address) : "";
  finding.advice = "check where this address came from";
  if (!place.empty()) {
    if (engine::is_static(process.program().elf(), {address, 1}, Access::read)) {
      finding.advice = "code and constants cannot be written, and data cannot be executed";
    }
  } else if (address < null_reach) {
    place = address == 0 ? "NULL" : "just above NULL";
    finding.advice = "check that the pointer was set before it was used";
  } else if (const std::optional<std::string> mapping =
                 in_arena ? std::nullopt : host_mapping_at(address)) {
    finding.rule = Rule::host_pointer;
    place = "in " + *mapping;
    finding.advice = fmt::format(
        "the DPA has its own memory: allocate with {}, copy with {}, and pass that address",
        words.allocate, words.copy_to_device);
  } else {
    place = "where the DPA has nothing";
    if (in_arena)
      finding.advice = fmt::format(
          "check that this address is not from another {}, or from before a stop", words.process);
    if (address >> 32 == 0 && process.heap().find(address + isa::link_address)) {
      finding.advice = fmt::format(
          "this looks like a device address cut to 32 bits; keep it in a {}", words.address_type);
    }
  }
  finding.add("address", fmt::format("{:#x}, {}", address, place));
}

Finding diagnose_illegal(const Process& process, const engine::Hart& hart, std::string_view actor) {
  const std::string_view code = process.program().elf().bytes_at(hart.pc).substr(
      0, process.program().engine().code().at(hart.pc).length);
  u32 encoding = 0;
  std::ranges::copy(code, reinterpret_cast<char*>(&encoding));
  constexpr u32 unimp =
      0xc0001073;  // What the assembler writes for a trap; the compressed one is 0.
  if (hart.fault.kind == FaultKind::breakpoint || encoding == 0 || encoding == unimp) {
    return {Rule::illegal_instruction,
            fmt::format("trap in {}", actor),
            {},
            "look for __builtin_trap, abort or a failed assert, or for code that should be "
            "unreachable"};
  }
  return {Rule::illegal_instruction,
          fmt::format("instruction {:#0{}x} in {}", encoding, 2 + 2 * code.size(), actor),
          {},
          "device code may use RV64IMAC with Zba, Zbb, Zbs and Zbc, and read the counters"};
}

}  // namespace

Finding diagnose_access(const Process& process, isa::AddressRange range, Access access,
                        std::string_view actor) {
  Finding finding{Rule::bad_address, fmt::format("{}-byte {} by {}", range.size,
                                                 access == Access::read ? "read" : "write", actor)};
  const u64 address =
      range.address + process.memory().allowed_bytes(range.address, range.size, access);
  const bool in_heap = address >= process.memory().heap_start();
  const std::optional<Allocation> block =
      in_heap ? process.heap().find(address, overflow_reach) : std::nullopt;
  if (!block || (block->use == Allocation::Use::stack && !block->extent.contains(address))) {
    describe_stray(finding, process, address);
  } else if (block->use == Allocation::Use::stack) {
    const bool below = address < block->address;
    finding.rule = below ? Rule::stack_overflow : Rule::bad_address;
    finding.add("address",
                fmt::format("{:#x}, just {} a thread's stack", address, below ? "below" : "above"));
    finding.advice = "check the bounds of the local arrays";
  } else {
    finding.rule = block->freed ? Rule::use_after_free : Rule::heap_overflow;
    describe_block(finding, *block, address);
    finding.advice = block->freed ? "free the memory only when nothing will use it again"
                                  : "allocate more, or mend the index or length";
  }
  return finding;
}

Finding diagnose_free(const Process& process, u64 address) {
  Finding finding{Rule::bad_free, fmt::format("{:#x} is not an allocation", address)};
  finding.advice = fmt::format("free each address that {} gave, once, in the {} that gave it",
                               process.words().allocate, process.words().process);
  const std::optional<Allocation> block = process.heap().find(address);
  if (block && block->use == Allocation::Use::user) {
    if (block->freed && block->address == address) finding.message = "double free";
    describe_block(finding, *block, address);
  }
  return finding;
}

Finding diagnose_fault(const Process& process, const engine::Hart& hart, std::string_view actor) {
  const engine::Fault& fault = hart.fault;
  switch (fault.kind) {
    case FaultKind::access:
      return diagnose_access(process, {fault.address, fault.size}, fault.access, actor);
    case FaultKind::misaligned_atomic:
      return Finding{Rule::bad_address,
                     fmt::format("misaligned {}-byte atomic by {}", fault.size, actor),
                     {},
                     "align an atomic to its size"}
          .add("address", fmt::format("{:#x}", fault.address));
    case FaultKind::jump: {
      Finding finding{Rule::bad_address, fmt::format("jump to nowhere by {}", actor)};
      describe_stray(finding, process, fault.address);
      finding.advice =
          "check the function pointer, or look for a local array that overflowed into a return "
          "address";
      return finding;
    }
    case FaultKind::stack_overflow:
      return {Rule::stack_overflow,
              fmt::format("{} needs {} bytes of stack, and has {}", actor,
                          hart.stack_low + isa::stack_bytes - fault.address, isa::stack_bytes),
              {},
              "move big local arrays to the heap or to static data, and bound recursion; tail "
              "calls take stack unless device code is built with -foptimize-sibling-calls"};
    case FaultKind::illegal_instruction:
    case FaultKind::breakpoint:
      break;
  }
  return diagnose_illegal(process, hart, actor);
}

}  // namespace softdpa::dpa
