#include "trace/event.h"

#include <fmt/core.h>

namespace softdpa::trace {
namespace {

/// A name that starts with # is that of a number which is shown in hexadecimal.
struct KindRow {
  std::string_view name;
  std::string_view subject;
  std::array<std::string_view, 3> values;
  std::string_view value_at_end;
};

constexpr std::array<KindRow, kind_count> kind_rows{{
    {"process", "#process", {"#elf"}},
    {"thread", "#process", {"thread"}},
    {"finding"},
    {"host-call"},
    {"device-call", "", {"#return_address", "#argument"}, "#result"},
    {"repeats", "", {}, "calls"},
    {"activation", "#process", {"rank"}, "instructions"},
    {"ending"},
    {"wait", "", {"operand"}},
    {"wake"},
    {"function", "", {"#return_address"}},
    {"post", "#qp", {"entry", "bytes"}},
    {"departure", "#qp", {"entry", "#to_qp", "psn"}},
    {"arrival", "#qp", {"", "#from_qp", "psn"}},
    {"completion", "#qp", {"entry", "bytes", "is_send"}},
    {"read", "#qp", {"entry", "bytes", "is_send"}},
}};

}  // namespace

std::string_view name_of(Kind kind) {
  return kind_rows.at(static_cast<size_t>(kind)).name;
}

std::string_view name_of(Phase phase) {
  return std::array{"mark", "begin", "end"}.at(static_cast<size_t>(phase));
}

std::string Field::text() const {
  return is_hex ? fmt::format("{:#x}", value) : std::to_string(value);
}

std::vector<Field> fields_of(const Event& event) {
  std::vector<Field> fields;
  const auto add = [&](std::string_view name, u64 value) {
    const bool is_hex = name.starts_with('#');
    if (!name.empty()) fields.push_back({name.substr(is_hex ? 1 : 0), value, is_hex});
  };
  const KindRow& row = kind_rows.at(static_cast<size_t>(event.kind));
  if (event.phase == Phase::end) {
    add(row.value_at_end, event.values[0]);
    return fields;
  }
  add(row.subject, event.subject);
  for (size_t index = 0; index < row.values.size(); ++index)
    add(row.values[index], event.values[index]);
  return fields;
}

}  // namespace softdpa::trace
