// mlxreg, for the one register that there is.
#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "pcc/live/ppcc.h"
#include "runtime/card.h"
#include "tools.h"

namespace softdpa::mft {
namespace {

using pcc::Ppcc;

constexpr const char* register_usage =
    R"(usage: mlxreg -d DEVICE [-y] --reg_name PPCC --indexes FIELDS (--get [--op FIELDS] | --set FIELDS)
       mlxreg -d DEVICE (--show_reg PPCC | --show_regs)
FIELDS is NAME=VALUE,... For example, to set parameter 2 of the algorithm in slot 0:
  mlxreg -d mlx5_0 -y --reg_name PPCC --indexes local_port=1,algo_slot=0,algo_param_index=2 \
         --set cmd_type=8,value=10
)";

/// With each word of the text as a field of its own.
std::vector<std::pair<std::string, Ppcc::Field>> all_fields() {
  std::vector<std::pair<std::string, Ppcc::Field>> fields;
  for (const Ppcc::Field& field : Ppcc::fields()) fields.emplace_back(field.name, field);
  for (u32 i = 0; i < Ppcc::text_words; ++i)
    fields.emplace_back(fmt::format("text[{}]", i),
                        Ppcc::Field{"", Ppcc::text_word + i, 0, 32, "RW"});
  return fields;
}

void fill_in(Ppcc& contents, std::string_view assignments) {
  const auto fields = all_fields();
  for (const std::string_view assignment : split(assignments, ", ")) {
    const size_t equals = std::min(assignment.find('='), assignment.size());
    const std::string_view name = assignment.substr(0, equals);
    const auto row =
        std::ranges::find_if(fields, [&](const auto& known) { return known.first == name; });
    if (row == fields.end())
      fail(Status::invalid_value, "PPCC has no field '{}'; --show_reg PPCC lists them",
           printable(name));
    const std::optional<u64> value =
        parse_whole(assignment.substr(std::min(equals + 1, assignment.size())));
    if (!value || *value >> row->second.bits != 0) {
      fail(Status::invalid_value, "'{}' does not give {} a number of up to {} bits",
           printable(assignment), name, row->second.bits);
    }
    contents.set(row->second, *value);
  }
}

void print_contents(const Ppcc& contents) {
  const std::string rule(35, '=');
  fmt::print("{:<21}| Data\n{}\n", "Field Name", rule);
  for (const auto& [name, field] : all_fields())
    fmt::print("{:<21}| {:#010x}\n", name, contents.get(field));
  fmt::print("{}\n", rule);
}

void print_layout() {
  fmt::print("{:<21}| Address (Bytes) | Offset (Bits) | Size (Bits) | Access\n{}\n", "Field Name",
             std::string(78, '='));
  for (const auto& [name, field] : all_fields()) {
    fmt::print("{:<21}| {:#010x}      | {:<14}| {:<12}| {}\n", name, 4 * field.word, field.shift,
               field.bits, field.access);
  }
}

void require_ppcc(const std::string& name) {
  if (name != "PPCC" && parse_whole(name) != Ppcc::id)
    fail(Status::not_supported, "softdpa has only the register PPCC, not '{}'", printable(name));
}

}  // namespace

int access_register(const Words& words) {
  const Arguments arguments(words, {{"reg_name", "", true},
                                    {"reg_id", "", true},
                                    {"indexes", "-i", true},
                                    {"op", "-o", true},
                                    {"set", "-s", true},
                                    {"get", "-g"},
                                    {"show_reg", "", true},
                                    {"show_regs", ""}});
  const int actions = arguments.has("get") + arguments.has("set") + arguments.has("show_reg") +
                      arguments.has("show_regs");
  if (arguments.has("help") || actions != 1 || !arguments.rest().empty()) {
    std::fputs(register_usage, arguments.has("help") ? stdout : stderr);
    return arguments.has("help") ? 0 : 2;
  }
  const card::Function& device = arguments.device();
  if (arguments.has("show_regs")) {
    fmt::print("Available Access Registers\n==========================\nPPCC\n");
    return 0;
  }
  if (arguments.has("show_reg")) {
    require_ppcc(arguments.value("show_reg"));
    print_layout();
    return 0;
  }

  require_ppcc(arguments.value(arguments.has("reg_id") ? "reg_id" : "reg_name"));
  Ppcc contents;
  for (const char* const option : {"indexes", "op", "set"})
    fill_in(contents, arguments.value(option));
  if (arguments.has("set")) {
    fmt::print("You are about to send access register: PPCC with the following data:\n");
    print_contents(contents);
    if (!arguments.confirm("\n Do you want to continue ? (y/n) [n] : "))
      fail(Status::not_permitted, "Aborted by user.");
  }
  fmt::print("Sending access register...\n\n");
  try {
    execute_on_card(contents, runtime::home(), device.port);
  } catch (const Error& error) {
    fail(error.status(), "Failed to send access register: {}", error.what());
  }
  if (arguments.has("get")) print_contents(contents);
  return 0;
}

}  // namespace softdpa::mft
