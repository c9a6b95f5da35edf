#include "engine/x86/arithmetic.h"

#include <algorithm>

namespace softdpa::engine::x86 {
namespace {

using namespace Xbyak::util;

/// `to op= right`, for an operand or an immediate on the right.
template <class Right>
void emit_two_address(Assembler& code, Operator op, const Xbyak::Operand& to, const Right& right) {
  switch (op) {
    case Operator::add:
      return code.add(to, right);
    case Operator::subtract:
      return code.sub(to, right);
    case Operator::bit_and:
      return code.and_(to, right);
    case Operator::bit_or:
      return code.or_(to, right);
    case Operator::bit_xor:
      return code.xor_(to, right);
    default:
      return code.mov(to, right);
  }
}

void emit_compare(Assembler& code, Place left, Place right) {
  if (left.is_constant() || (left.is_in_frame() && right.is_in_frame()))
    left = Place::in(code.to_reg(left, rcx));
  if (!right.is_constant()) {
    code.cmp(Sized(left, 64), Sized(right, 64));
  } else if (right.value() == 0 && left.is_reg()) {
    code.test(left.reg(), left.reg());
  } else {
    code.cmp(Sized(left, 64), static_cast<u32>(right.value()));
  }
}

/// Emits one step: `left op right`. Each function gives the place of the result.
class StepEmitter {
 public:
  StepEmitter(Assembler& code, const Step& step, const Xbyak::Reg64& work, Place left, Place right)
      : code_(code),
        op_(step.op),
        bits_(step.bits),
        scale_(step.scale),
        work_(work),
        out_(sized(work, step.bits)),
        left_(left),
        right_(right) {}

  Place emit() {
    using enum Operator;
    switch (op_) {
      case add:
        return addition();
      case subtract:
      case bit_and:
      case bit_or:
      case bit_xor:
        return two_address();
      case multiply:
        return product();
      case bit_not:
      case and_not:
      case or_not:
        return inversion();
      case sext:
      case zext:
      case sext_byte:
      case sext_half:
        return extension();
      case leading_zeros:
      case trailing_zeros:
      case ones:
      case swap_bytes:
      case zero_bytes:
        return bit_scan();
      case equal:
      case unequal:
      case less:
      case not_less:
      case below:
      case not_below:
        return comparison();
      case shl:
      case shr:
      case sar:
      case rotl:
      case rotr:
        return right_.is_constant() ? constant_shift() : variable_shift();
      case replace:
        code_.move(result(), right_);
        return result();
      case smin:
      case smax:
      case umin:
      case umax:
        return selection();
      case sdiv:
      case udiv:
      case srem:
      case urem:
        return division();
      case high_signed:
      case high_mixed:
        return signed_high_product();
      case high_unsigned:
        return unsigned_high_product();
      case set_bit:
      case clear_bit:
      case flip_bit:
        return single_bit();
      case carryless_low:
      case carryless_high:
      case carryless_reversed:
        return carryless();
    }
    return result();
  }

 private:
  Place result() const { return Place::in(work_); }

  /// Puts the left operand where the result will be.
  const Xbyak::Reg32e& take_left() {
    code_.move(result(), left_);
    return out_;
  }

  Sized left_operand(int bits) {
    return {left_.is_constant() ? Place::in(code_.to_reg(left_, work_)) : left_, bits};
  }
  Sized right_operand() {
    return {right_.is_constant() ? Place::in(code_.to_reg(right_, rcx)) : right_, bits_};
  }

  Place addition() {
    if (scale_ == 1 && right_ == Place::constant(0)) return left_;
    if (scale_ == 1 && (!left_.is_reg() || left_ == result() || right_.is_in_frame()))
      return two_address();
    const Xbyak::RegExp scaled = code_.to_reg(left_, work_) * scale_;
    code_.lea(out_, code_.ptr[right_.is_constant() ? scaled + right_.value()
                                                   : code_.to_reg(right_, rcx) + scaled]);
    return result();
  }

  Place two_address() {
    if (op_ == Operator::bit_and &&
        (right_ == Place::constant(0xff) || right_ == Place::constant(0xffff))) {
      code_.movzx(work_.cvt32(), left_operand(right_.value() == 0xff ? 8 : 16));
    } else {
      take_left();
      emit_update(code_, op_, out_, right_);
    }
    return result();
  }

  Place product() {
    if (right_.is_constant()) {
      code_.imul(out_, left_operand(bits_), right_.value());
    } else {
      code_.imul(take_left(), right_operand());
    }
    return result();
  }

  Place inversion() {
    if (op_ == Operator::bit_not) {
      code_.not_(take_left());
    } else if (op_ == Operator::and_not) {
      const Xbyak::Reg64 inverted = code_.to_reg(right_, rcx);
      code_.andn(out_, inverted, left_operand(64));
    } else {
      code_.move(Place::in(rcx), right_);
      code_.not_(rcx);
      code_.or_(take_left(), rcx);
    }
    return result();
  }

  Place extension() {
    if (op_ == Operator::sext) {
      code_.movsxd(work_, left_operand(32));
    } else if (op_ == Operator::zext) {
      code_.mov(work_.cvt32(), left_operand(32));
    } else {
      code_.movsx(work_, left_operand(op_ == Operator::sext_byte ? 8 : 16));
    }
    return result();
  }

  Place bit_scan() {
    switch (op_) {
      case Operator::leading_zeros:
        code_.lzcnt(out_, left_operand(bits_));
        break;
      case Operator::trailing_zeros:
        code_.tzcnt(out_, left_operand(bits_));
        break;
      case Operator::ones:
        code_.popcnt(out_, left_operand(bits_));
        break;
      case Operator::swap_bytes:
        code_.bswap(take_left());
        break;
      default:
        code_.movq(xmm0, code_.to_reg(left_, work_));
        code_.pxor(xmm1, xmm1);
        code_.pcmpeqb(xmm0, xmm1);
        code_.movq(work_, xmm0);
    }
    return result();
  }

  /// Clearing a register beforehand is quicker than extending the flag afterwards.
  Place comparison() {
    const Xbyak::Reg64 flag = left_ == result() ? rcx : work_;
    code_.xor_(flag.cvt32(), flag.cvt32());
    emit_compare(code_, left_, right_);
    switch (op_) {
      case Operator::equal:
        code_.sete(flag.cvt8());
        break;
      case Operator::unequal:
        code_.setne(flag.cvt8());
        break;
      case Operator::less:
        code_.setl(flag.cvt8());
        break;
      case Operator::not_less:
        code_.setge(flag.cvt8());
        break;
      case Operator::below:
        code_.setb(flag.cvt8());
        break;
      default:
        code_.setae(flag.cvt8());
    }
    code_.move(result(), Place::in(flag));
    return result();
  }

  Place constant_shift() {
    const int count = right_.value() % bits_;
    switch (op_) {
      case Operator::shl:
        if (count <= 3 && left_.is_reg() && left_ != result()) {
          code_.lea(out_, code_.ptr[left_.reg() * (1 << count)]);
        } else {
          code_.shl(take_left(), count);
        }
        break;
      case Operator::shr:
        code_.shr(take_left(), count);
        break;
      case Operator::sar:
        code_.sar(take_left(), count);
        break;
      default:
        code_.rorx(out_, left_operand(bits_),
                   op_ == Operator::rotr ? count : (bits_ - count) % bits_);
    }
    return result();
  }

  Place variable_shift() {
    const bool rotates = op_ == Operator::rotl || op_ == Operator::rotr;
    if (rotates) code_.move(Place::in(rcx), right_);
    const Xbyak::Reg32e count = sized(rotates ? rcx : code_.to_reg(right_, rcx), bits_);
    switch (op_) {
      case Operator::shl:
        code_.shlx(out_, left_operand(bits_), count);
        break;
      case Operator::shr:
        code_.shrx(out_, left_operand(bits_), count);
        break;
      case Operator::sar:
        code_.sarx(out_, left_operand(bits_), count);
        break;
      case Operator::rotl:
        code_.rol(take_left(), cl);
        break;
      default:
        code_.ror(take_left(), cl);
    }
    return result();
  }

  Place selection() {
    const Sized right = right_operand();
    code_.cmp(take_left(), right);
    switch (op_) {
      case Operator::smin:
        code_.cmovg(out_, right);
        break;
      case Operator::smax:
        code_.cmovl(out_, right);
        break;
      case Operator::umin:
        code_.cmova(out_, right);
        break;
      default:
        code_.cmovb(out_, right);
    }
    return result();
  }

  Place single_bit() {
    if (right_.is_constant()) return change_bit(static_cast<u8>(right_.value()));
    return change_bit(code_.to_reg(right_, rcx));
  }

  template <class Index>
  Place change_bit(const Index& index) {
    switch (op_) {
      case Operator::set_bit:
        code_.bts(take_left(), index);
        break;
      case Operator::clear_bit:
        code_.btr(take_left(), index);
        break;
      default:
        code_.btc(take_left(), index);
    }
    return result();
  }

  /// Runs `emit` with the operands in rax and rcx and with rdx free. It leaves the result in rax.
  template <class Emit>
  Place with_fixed_registers(Emit emit) {
    code_.move(Place::in(rcx), right_);
    code_.move(Place::in(rax), left_);
    code_.mov(Assembler::field(offsetof(Hart, frame.saved)), rdx);
    emit();
    code_.mov(rdx, Assembler::field(offsetof(Hart, frame.saved)));
    return Place::in(rax);
  }

  /// mulx takes one operand in rdx.
  Place unsigned_high_product() {
    const Place fixed = Place::in(rdx), saved = Place::in_frame(offsetof(Hart, frame.saved));
    const Place first = right_ == fixed ? right_ : left_;
    Place second = right_ == fixed ? left_ : right_;
    if (second.is_constant()) second = Place::in(code_.to_reg(second, rcx));
    const bool borrows = first != fixed && result() != fixed;
    if (borrows) code_.move(saved, fixed);
    code_.move(fixed, first);
    code_.mulx(work_, work_, Sized(second, 64));
    if (borrows) code_.move(fixed, saved);
    return result();
  }

  Place signed_high_product() {
    return with_fixed_registers([&] {
      if (op_ == Operator::high_mixed) code_.movq(xmm0, rax);
      op_ == Operator::high_signed ? code_.imul(rcx) : code_.mul(rcx);
      if (op_ == Operator::high_mixed) {
        code_.movq(rax, xmm0);
        code_.sar(rax, 63);
        code_.and_(rax, rcx);
        code_.sub(rdx, rax);
      }
      code_.mov(rax, rdx);
    });
  }

  /// The host traps on the divisors 0 and -1, where the guest does not.
  Place division() {
    const bool is_signed = op_ == Operator::sdiv || op_ == Operator::srem;
    const bool remainder = op_ == Operator::srem || op_ == Operator::urem;
    const Xbyak::Reg32e divisor = sized(rcx, bits_);
    return with_fixed_registers([&] {
      Xbyak::Label by_zero, by_minus_one, done;
      code_.test(divisor, divisor);
      code_.jz(remainder ? done : by_zero);
      if (is_signed) {
        code_.cmp(divisor, -1);
        code_.je(by_minus_one);
        bits_ == 64 ? code_.cqo() : code_.cdq();
        code_.idiv(divisor);
      } else {
        code_.xor_(rdx.cvt32(), rdx.cvt32());
        code_.div(divisor);
      }
      if (remainder) code_.mov(rax, rdx);
      code_.jmp(done);
      code_.L(by_minus_one);
      remainder ? code_.xor_(rax, rax) : code_.neg(rax);
      code_.jmp(done);
      code_.L(by_zero);
      code_.mov(rax, ~u64{0});
      code_.L(done);
    });
  }

  Place carryless() {
    code_.movq(xmm1, code_.to_reg(right_, rcx));
    code_.movq(xmm0, code_.to_reg(left_, work_));
    code_.pclmulqdq(xmm0, xmm1, 0);
    code_.pextrq(work_, xmm0, op_ == Operator::carryless_low ? 0 : 1);
    if (op_ == Operator::carryless_reversed) {
      code_.movq(rcx, xmm0);
      code_.shld(work_, rcx, 1);
    }
    return result();
  }

  Assembler& code_;
  const Operator op_;
  const int bits_;
  const int scale_;
  const Xbyak::Reg64 work_;
  const Xbyak::Reg32e out_;  ///< `work_`, at the step's width.
  const Place left_;
  const Place right_;
};

}  // namespace

Place emit_step(Assembler& code, const Step& step, const Xbyak::Reg64& work, Place left,
                Place right) {
  return StepEmitter(code, step, work, left, right).emit();
}

bool needs_rax(Operator op) {
  using enum Operator;
  return op == sdiv || op == udiv || op == srem || op == urem || op == high_signed ||
         op == high_mixed;
}

void emit_update(Assembler& code, Operator op, const Xbyak::Operand& to, Place right) {
  const int bits = static_cast<int>(to.getBit());
  if (right.is_constant()) {
    const int unused = std::max(32 - bits, 0);
    return emit_two_address(code, op, to, right.value() << unused >> unused);
  }
  if (to.isMEM()) right = Place::in(code.to_reg(right, rcx));
  emit_two_address<Xbyak::Operand>(code, op, to, Sized(right, bits));
}

void emit_compare_gap(Assembler& code, const CountedLoop& loop, const Xbyak::Label& unsafe) {
  const Xbyak::Reg32e gap = sized(rcx, loop.bits);
  code.move(Place::in(rcx), code.guest(loop.ahead));
  emit_update(code, Operator::subtract, gap, code.guest(loop.behind));
  if (loop.order == CountedLoop::Order::as_signed) code.jl(unsafe, Assembler::T_NEAR);
  if (loop.order == CountedLoop::Order::as_unsigned) code.jb(unsafe, Assembler::T_NEAR);
  code.cmp(gap, loop.safe_gap);
}

void emit_branch(Assembler& code, const isa::Instruction& branch, const Xbyak::Label& label) {
  emit_compare(code, code.guest(branch.rs1), code.guest(branch.rs2));
  switch (formula_of(branch.opcode)[0].op) {
    case Operator::equal:
      return code.je(label, Assembler::T_NEAR);
    case Operator::unequal:
      return code.jne(label, Assembler::T_NEAR);
    case Operator::less:
      return code.jl(label, Assembler::T_NEAR);
    case Operator::not_less:
      return code.jge(label, Assembler::T_NEAR);
    case Operator::below:
      return code.jb(label, Assembler::T_NEAR);
    default:
      return code.jae(label, Assembler::T_NEAR);
  }
}

}  // namespace softdpa::engine::x86
