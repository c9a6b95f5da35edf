#include "isa/frame_layout.h"

#include <algorithm>
#include <array>
#include <deque>

#include "isa/instruction.h"

namespace softdpa::isa {
namespace {

/// What is known of a register: `number` is the constant, or the offset from the CFA.
struct Known {
  enum What : u8 { nothing, constant, stack, entry_ra, entry_fp } what = nothing;
  u64 number = 0;

  std::optional<i64> stack_offset() const {
    return what == stack ? std::optional<i64>(number) : std::nullopt;
  }
};

/// One path through the function, about to execute `pc`.
struct Path {
  u64 pc = 0;
  std::array<Known, register_count> registers;
  std::optional<i64> ra_slot;
  std::optional<i64> fp_slot;

  FrameState state() const {
    const auto if_held = [&](std::optional<i64> slot) {
      return slot >= registers[sp].stack_offset() ? slot : std::nullopt;
    };
    return {registers[sp].stack_offset(),
            registers[frame_pointer].stack_offset(),
            {registers[ra].what == Known::entry_ra, if_held(ra_slot)},
            {registers[frame_pointer].what == Known::entry_fp, if_held(fp_slot)}};
  }

  u64 depth() const {
    return -static_cast<u64>(std::min<i64>(registers[sp].stack_offset().value_or(0), 0));
  }
};

Known computed(const Instruction& instruction, const Path& path) {
  const InstructionInfo& info = instruction.info();
  const Known a = path.registers[instruction.rs1];
  const u64 immediate = instruction.imm + (info.format == Format::Upc ? path.pc : 0);
  const Known b = has_second_register(info.format) ? path.registers[instruction.rs2]
                                                   : Known{Known::constant, immediate};
  const Opcode opcode = instruction.opcode;
  const bool adds = opcode == Opcode::add || opcode == Opcode::addi;
  const bool adds_to_second =
      adds || opcode == Opcode::sh1add || opcode == Opcode::sh2add || opcode == Opcode::sh3add;
  const u64 result = info.result(a.number, b.number);
  if (a.what == Known::constant && b.what == Known::constant) return {Known::constant, result};
  if ((a.what == Known::stack && b.what == Known::constant && (adds || opcode == Opcode::sub)) ||
      (a.what == Known::constant && b.what == Known::stack && adds_to_second)) {
    return {Known::stack, result};
  }
  return {};
}

/// The stack slot that a load or store of a whole register refers to.
std::optional<i64> slot_of(const Instruction& instruction, const Path& path) {
  const Known base = path.registers[instruction.rs1];
  if (base.what != Known::stack || instruction.info().size != 8) return std::nullopt;
  return static_cast<i64>(base.number + instruction.imm);
}

Known loaded(const Instruction& instruction, const Path& path) {
  const std::optional<i64> slot = slot_of(instruction, path);
  if (slot && slot == path.ra_slot) return {Known::entry_ra};
  if (slot && slot == path.fp_slot) return {Known::entry_fp};
  return {};
}

void note_store(const Instruction& instruction, Path& path) {
  const Known::What stored = path.registers[instruction.rs2].what;
  if (stored == Known::entry_ra && !path.ra_slot) path.ra_slot = slot_of(instruction, path);
  if (stored == Known::entry_fp && !path.fp_slot) path.fp_slot = slot_of(instruction, path);
}

class FrameAnalysis {
 public:
  FrameAnalysis(const DeviceElf& elf, const Symbol& function) : elf_(elf), function_(function) {}

  FrameLayout run() {
    Path entry{function_.address};
    entry.registers[zero] = {Known::constant};
    entry.registers[sp] = {Known::stack};
    entry.registers[ra] = {Known::entry_ra};
    entry.registers[frame_pointer] = {Known::entry_fp};
    explore(entry);

    // What no branch reaches is a case of a switch, and starts as things stood at its jump.
    for (u64 pc = function_.address; pc < function_.end(); pc += instruction_at(pc).length) {
      if (layout_.states.contains(pc) || table_jumps_.empty()) continue;
      auto jump = table_jumps_.lower_bound(pc);
      Path path = (jump == table_jumps_.begin() ? jump : std::prev(jump))->second;
      path.pc = pc;
      explore(path);
    }
    return std::move(layout_);
  }

 private:
  Instruction instruction_at(u64 pc) const {
    const std::string_view bytes = elf_.bytes_at(pc);
    return decode({reinterpret_cast<const u8*>(bytes.data()), bytes.size()});
  }

  void explore(const Path& start) {
    for (paths_.push_back(start); !paths_.empty();) {
      Path path = paths_.front();
      paths_.pop_front();
      while (function_.contains(path.pc) && layout_.states.emplace(path.pc, path.state()).second) {
        layout_.most_held = std::max(layout_.most_held, path.depth());
        if (!step(path)) break;
      }
    }
  }

  /// Whether the path goes straight on.
  bool step(Path& path) {
    const Instruction instruction = instruction_at(path.pc);
    Known result;
    switch (instruction.info().kind) {
      case Kind::compute:
        result = computed(instruction, path);
        break;
      case Kind::load:
        result = loaded(instruction, path);
        break;
      case Kind::store:
        note_store(instruction, path);
        break;
      case Kind::branch:
        go_to(path.pc + instruction.imm, path);
        break;
      case Kind::jump:
      case Kind::indirect_jump:
        jump(instruction, path);
        return false;
      default:
        break;
    }
    if (instruction.rd == sp) {
      layout_.dynamic |=
          result.what != Known::stack || (instruction.rs1 != sp && instruction.rs2 != sp);
    }
    if (instruction.rd != zero) path.registers[instruction.rd] = result;
    path.pc += instruction.length;
    if (instruction.opcode != Opcode::illegal && instruction.opcode != Opcode::ebreak) return true;
    paths_.push_back(path);  // Like a call that does not return.
    return false;
  }

  void go_to(u64 target, Path path) {
    if (!function_.contains(target)) layout_.calls.push_back({target, path.depth()});
    path.pc = target;
    paths_.push_front(path);
  }

  void jump(const Instruction& instruction, Path path) {
    const Known base = instruction.opcode == Opcode::jal ? Known{Known::constant, path.pc}
                                                         : path.registers[instruction.rs1];
    const u64 target = base.number + instruction.imm;
    if (instruction.rd != zero) {
      if (base.what == Known::constant) layout_.calls.push_back({target, path.depth()});
      return_from_call(instruction, path);
    } else if (base.what == Known::constant) {
      go_to(target, path);
    } else if (instruction.rs1 != ra && !(path.ra_slot && path.registers[sp].stack_offset() == 0)) {
      table_jumps_.emplace(path.pc, path);  // Neither a return nor, after an epilogue, a tail call.
    }
  }

  /// These wait at the back of the queue. If the callee never returns, what follows the call
  /// belongs to some other path, which must get there first.
  void return_from_call(const Instruction& call, Path path) {
    for (int index = 1; index < register_count; ++index) {
      if (index != sp && index != frame_pointer) path.registers[index] = {};
    }
    path.pc += call.length;
    paths_.push_back(path);
  }

  const DeviceElf& elf_;
  const Symbol& function_;
  FrameLayout layout_;
  std::deque<Path> paths_;
  std::map<u64, Path> table_jumps_;
};

}  // namespace

const FrameState& FrameLayout::state_at(u64 address) const {
  return std::prev(states.upper_bound(address))->second;
}

FrameLayout analyse_frame(const DeviceElf& elf, const Symbol& function) {
  return FrameAnalysis(elf, function).run();
}

}  // namespace softdpa::isa
