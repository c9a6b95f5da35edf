#include "isa/instruction.h"

#include <array>
#include <type_traits>

#include "isa/operators.h"

namespace softdpa::isa {
namespace {

using namespace operators;

constexpr std::array instruction_rows{
#define INSN(name, match, mask, format, kind, type, result) \
  InstructionInfo{#name,                                    \
                  match,                                    \
                  mask,                                     \
                  Format::format,                           \
                  Kind::kind,                               \
                  sizeof(type),                             \
                  std::is_signed_v<type>,                   \
                  SOFTDPA_RESULT_FUNCTION(type, result)},
#include "isa/instructions.def"
};

}  // namespace

std::span<const InstructionInfo> instruction_table() {
  return instruction_rows;
}

}  // namespace softdpa::isa
