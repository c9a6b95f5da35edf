#include "engine/x86/stretch_emitter.h"

#include <utility>

#include "engine/x86/accesses.h"
#include "engine/x86/allocator.h"
#include "engine/x86/arithmetic.h"

namespace softdpa::engine::x86 {
namespace {

using namespace Xbyak::util;

class StretchEmitter {
 public:
  StretchEmitter(Assembler& code, const Stretch& stretch, const StretchExit& exit)
      : code_(code), stretch_(stretch), exit_(exit), values_(code, stretch) {}

  void emit() {
    if (!values_.has_room()) return code_.jmp(exit_(0, {}), Assembler::T_NEAR);
    for (now_ = isa::register_count; now_ < stretch_.flow.size(); ++now_) {
      values_.begin(now_);
      emit_node(stretch_.flow[now_]);
    }
    emit_moves(code_, values_.moves_to(stretch_.at_end));
  }

 private:
  void emit_node(const Node& node) {
    switch (node.action) {
      case Action::none:
      case Action::constant:
        return;
      case Action::compute:
        return emit_computation(node);
      case Action::host_pointer: {
        const Xbyak::Reg64 pointer = values_.reg(node.left);
        return code_.lea(values_.define({node.left}, false), ptr[on_host(pointer)]);
      }
      case Action::load: {
        const Xbyak::Address from = bytes_at(host_address(node.address), node.size);
        const Xbyak::Reg64 to = values_.define({node.address.base, node.address.index}, false);
        return emit_widen(code_, to, from, node.is_signed);
      }
      case Action::store:
      case Action::update: {
        const Xbyak::Address to = bytes_at(host_address(node.address), node.size);
        return emit_update(code_, node.action == Action::store ? Operator::replace : node.op, to,
                           values_.place(node.right));
      }
      case Action::check:
        return emit_check(stretch_.checks[node.number]);
    }
  }

  void emit_computation(const Node& node) {
    const Step step{node.op, node.bits, true, 0, node.scale};
    Value left = node.left, right = node.right;
    if (is_commutative(step) && !values_.frees_best_register(left) &&
        (values_.frees_best_register(right) ||
         (values_.frees_register(right) && !values_.frees_register(left))))
      std::swap(left, right);

    if (needs_rax(node.op)) values_.reserve_rax();
    const Place a = values_.place(left), b = values_.place(right);
    if (needs_rax(node.op)) {
      values_.define_in_rax();
      emit_step(code_, step, rax, a, b);
    } else if (has_update_form(node.op) && node.bits == 64 && node.scale == 1 &&
               values_.define_in_frame(left)) {
      emit_update(code_, node.op, Sized(a, 64), b);
    } else {
      // An addition to a register is one instruction, which reads both operands before it writes.
      const bool is_lea = node.op == Operator::add && a.is_reg();
      const Xbyak::Reg64 work = values_.define({left, is_lea ? right : left}, true);
      code_.move(Place::in(work), emit_step(code_, step, work, a, b));
    }
  }

  Xbyak::RegExp host_address(const Address& address) {
    const Xbyak::Reg64 base = values_.reg(address.base);
    if (address.index == 0) return on_host(base) + address.offset;
    return base + values_.reg(address.index) * address.scale + address.offset;
  }

  void emit_check(const Check& check) {
    exit_label_ = nullptr;
    for (const LimitTest& test : check.tests.limits) {
      values_.begin(now_);
      const Xbyak::Reg64 value = values_.reg(test.value);
      emit_limit_test(code_, value, test, exit_of(check));
    }
    const std::vector<Probe>& probes = check.tests.probes;
    // Several probes share a jump. They widen as they go, so that none erases what rcx has
    // gathered.
    for (const Probe& probe : probes) {
      values_.begin(now_);
      const Xbyak::Address shadow = shadow_of(host_address(probe.address), probe.size);
      if (probes.size() == 1) {
        emit_compare_shadow(code_, shadow);
      } else if (&probe == probes.data()) {
        emit_widen(code_, rcx, shadow, false);
      } else {
        code_.or_(rcx.changeBit(8 * probe.size), shadow);
      }
    }
    if (!probes.empty()) code_.jnz(exit_of(check), Assembler::T_NEAR);
  }

  /// The tests of a check share an exit for as long as no value moves.
  const Xbyak::Label& exit_of(const Check& check) {
    std::vector<Move> moves = values_.moves_to(check.registers);
    if (exit_label_ == nullptr || moves != exit_moves_) {
      exit_moves_ = moves;
      exit_label_ = &exit_(check.instruction, std::move(moves));
    }
    return *exit_label_;
  }

  Assembler& code_;
  const Stretch& stretch_;
  const StretchExit& exit_;
  Allocator values_;
  Value now_ = 0;
  const Xbyak::Label* exit_label_ = nullptr;
  std::vector<Move> exit_moves_;
};

}  // namespace

void emit_stretch(Assembler& code, const Stretch& stretch, const StretchExit& exit) {
  StretchEmitter(code, stretch, exit).emit();
}

void emit_entry_tests(Assembler& code, const Tests& tests, const Xbyak::Label& failed) {
  const auto input = [&](Value value) { return code.to_reg(code.guest(value), rax); };
  for (const LimitTest& test : tests.limits) emit_limit_test(code, input(test.value), test, failed);
  for (const auto& [address, size] : tests.probes) {
    emit_compare_shadow(code, shadow_of(on_host(input(address.base)) + address.offset, size));
    code.jnz(failed, Assembler::T_NEAR);
  }
}

}  // namespace softdpa::engine::x86
