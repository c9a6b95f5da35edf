// PPCC, the register through which tools reach an algorithm. The layout is mstflint's.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "card/home.h"

namespace softdpa::pcc {

class ReactionPoint;

struct Ppcc {
  static constexpr u32 id = 0x506e;
  static constexpr u32 text_word = 8;
  static constexpr u32 text_words = 55;

  struct Field {
    std::string_view name;
    u32 word;
    u32 shift;
    u32 bits;
    std::string_view access;
  };
  /// In the order of the register. `text` follows them.
  static std::span<const Field> fields();

  u32 get(const Field& field) const;
  void set(const Field& field, u32 value);
  /// `name` is one of fields().
  u32 get(std::string_view name) const;
  void set(std::string_view name, u32 value);

  std::array<u32, text_word + text_words> words{};
};

/// Carries out the command and fills in the answer. `port` is what local_port 1 means. Fails with
/// invalid_value or not_supported where a card answers "bad parameter".
void execute(Ppcc& command, ReactionPoint& point, u32 port);

/// Has the active reaction point do that. Fails with not_found if there is none.
void execute_on_card(Ppcc& command, card::Home& home, u32 port);

}  // namespace softdpa::pcc
