#include "pcc/live/ppcc.h"

#include <algorithm>

#include "base/status.h"
#include "base/unix_socket.h"
#include "pcc/guest.h"
#include "pcc/live/board.h"
#include "pcc/live/messages.h"

namespace softdpa::pcc {
namespace {

constexpr Ppcc::Field ppcc_fields[] = {
    {"cmd_type", 0, 0, 8, "OP"},
    {"lp_msb", 0, 12, 2, "INDEX"},
    {"pnat", 0, 14, 2, "INDEX"},
    {"local_port", 0, 16, 8, "INDEX"},
    {"target_app", 0, 28, 4, "INDEX"},
    {"algo_slot", 1, 0, 4, "INDEX"},
    {"algo_param_index", 1, 16, 16, "INDEX"},
    {"value", 2, 0, 32, "RW"},
    {"param_value1", 3, 0, 32, "RO"},
    {"param_value2", 4, 0, 32, "RO"},
    {"param_value3", 5, 0, 32, "RO"},
    {"sl_bitmask", 6, 0, 16, "RW"},
    {"prm", 7, 0, 2, "RO"},
    {"sl_bitmask_support", 7, 2, 1, "RO"},
    {"counter_en", 7, 3, 1, "RW"},
    {"trace_en", 7, 4, 1, "RW"},
    {"text_length", 7, 8, 8, "RW"},
    {"counter_group_id", 7, 16, 4, "RW"},
    {"cfg_counter_group_en", 7, 20, 1, "OP"},
};

const Ppcc::Field& field_named(std::string_view name) {
  return *std::ranges::find(ppcc_fields, name, &Ppcc::Field::name);
}

u32 mask_of(const Ppcc::Field& field) {
  return (u64{1} << field.bits) - 1;
}

}  // namespace

std::span<const Ppcc::Field> Ppcc::fields() {
  return ppcc_fields;
}

u32 Ppcc::get(const Field& field) const {
  return words.at(field.word) >> field.shift & mask_of(field);
}

void Ppcc::set(const Field& field, u32 value) {
  u32& word = words.at(field.word);
  word = (word & ~(mask_of(field) << field.shift)) | (value & mask_of(field)) << field.shift;
}

u32 Ppcc::get(std::string_view name) const {
  return get(field_named(name));
}

void Ppcc::set(std::string_view name, u32 value) {
  set(field_named(name), value);
}

void execute_on_card(Ppcc& command, card::Home& home, u32 port) {
  const Fd socket = connect_to(role_socket(home, Role::reaction));
  if (!socket || !home.holder(role_resource, static_cast<u64>(Role::reaction)))
    fail(Status::not_found, "no PCC reaction point is active on the card");
  std::optional<RegisterMessage> reply;
  if (send_message(socket, RegisterMessage{.port = port, .contents = command}) &&
      await_input({&socket}, std::chrono::seconds(30)) != nullptr)
    reply = receive_message<RegisterMessage>(socket);
  if (!reply) fail(Status::driver, "the PCC process does not answer");
  reply->refusal.back() = '\0';
  if (reply->refusal[0] != '\0') fail(Status::invalid_value, "{}", reply->refusal.data());
  command = reply->contents;
}

}  // namespace softdpa::pcc
