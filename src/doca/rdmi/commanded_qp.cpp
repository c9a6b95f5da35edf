#include "doca/rdmi/commanded_qp.h"

#include <algorithm>
#include <bit>

#include "doca/rdma/datapath.h"
#include "doca/rdma/endpoint_blob.h"

namespace softdpa::doca {
namespace prm {
namespace {

constexpr size_t header_bytes = 16;
constexpr size_t context_offset = 24;
constexpr size_t command_bytes = context_offset + 232;
constexpr size_t query_reply_bytes = 272;
constexpr size_t peer_gid_offset = context_offset + 0x140 / 8;

/// Bits of the QP context, counted from the top bit of its first byte.
struct Field {
  u32 offset;
  u32 width;

  u32 shift() const { return 32 - offset % 32 - width; }
  size_t word() const { return context_offset + offset / 32 * sizeof(u32); }
  u32 from(std::span<const u8> command) const {
    return load_big_endian<u32>(&command[word()]) >> shift() & ((1U << width) - 1);
  }
  /// Into a reply that was cleared.
  void put(std::span<u8> reply, u32 value) const {
    store_big_endian(&reply[word()], load_big_endian<u32>(&reply[word()]) | value << shift());
  }
};

constexpr Field state{0x0, 4};
constexpr Field st{0x8, 8};
constexpr Field mtu{0x40, 3};
constexpr Field log_sq_size{0x51, 4};
constexpr Field remote_qpn{0xa8, 24};
constexpr Field ack_timeout{0x100, 5};
constexpr Field src_addr_index{0x108, 8};
constexpr Field vhca_port_num{0x1e8, 8};
constexpr Field retry_count{0x38d, 3};
constexpr Field rnr_retry{0x390, 3};
constexpr Field next_send_psn{0x3c8, 24};
constexpr Field min_rnr_nak{0x4a3, 5};
constexpr Field next_rcv_psn{0x4a8, 24};
constexpr std::pair<Field, u32> access_bits[] = {{{0x490, 1}, nic::access::remote_read},
                                                 {{0x491, 1}, nic::access::remote_write},
                                                 {{0x492, 1}, nic::access::remote_atomic}};
/// An `mtu` of 1 is 256 bytes.
constexpr u32 log_mtu_bias = 7;

struct Command {
  Opcode opcode;
  std::string_view name;
  std::optional<nic::QpState> needs;  ///< Only those that need a state carry a context.
};

constexpr Command commands[] = {{create_qp, "CREATE_QP", nic::QpState::reset},
                                {reset_to_init, "RST2INIT_QP", nic::QpState::reset},
                                {init_to_rtr, "INIT2RTR_QP", nic::QpState::init},
                                {rtr_to_rts, "RTR2RTS_QP", nic::QpState::ready_to_receive},
                                {to_error, "2ERR_QP"},
                                {to_reset, "2RST_QP"},
                                {query_qp, "QUERY_QP"}};

const Command* find_command(u32 opcode) {
  const auto* const found = std::ranges::find(commands, opcode, &Command::opcode);
  return found == std::end(commands) ? nullptr : found;
}

u32 checked(std::span<const u8> command, Field field, const char* name, u32 least, u32 most) {
  const u32 value = field.from(command);
  if (value >= least && value <= most) return value;
  throw Rejection{
      Result::bad_parameter,
      least == most ? fmt::format("its {} is {}, and must be {}", name, value, least)
                    : fmt::format("its {} is {}, and not from {} to {}", name, value, least, most)};
}

/// Checks all that does not depend on its fields.
Opcode admit(u32 op_type, std::span<const u8> bytes, nic::QpState now) {
  if (bytes.size() < sizeof(u16)) throw Rejection{Result::bad_length, "it has only 1 byte"};
  const u16 opcode = load_big_endian<u16>(bytes.data());
  const Command* const command = find_command(opcode);
  if (command == nullptr) {
    throw Rejection{
        Result::bad_opcode,
        fmt::format("its first two bytes, big-endian, are {:#x}: no QP command", opcode)};
  }
  if (opcode != op_type)
    throw Rejection{Result::bad_parameter, fmt::format("its buffer holds {}", command->name)};
  const size_t least = command->needs ? command_bytes : header_bytes;
  if (bytes.size() < least) {
    throw Rejection{Result::bad_length,
                    fmt::format("it has {} bytes, and needs {}", bytes.size(), least)};
  }
  if (command->needs && command->needs != now) {
    throw Rejection{Result::bad_state, fmt::format("the QP is in {}, and not in {}", name_of(now),
                                                   name_of(*command->needs))};
  }
  return command->opcode;
}

void start_reply(std::span<u8> reply, size_t size, Result result) {
  if (reply.size() < size)
    fail(Status::invalid_value, "the reply has {} bytes, and the buffer {}", size, reply.size());
  std::ranges::fill(reply.first(size), 0);
  reply[0] = static_cast<u8>(result);
}

}  // namespace

Finding rejection_finding(u32 op_type, const Rejection& rejection) {
  const Command* const command = find_command(op_type);
  Finding finding{
      Rule::rejected_command,
      fmt::format("{} is rejected with status {:#04x}: {}",
                  command != nullptr ? command->name : fmt::format("command {:#x}", op_type),
                  static_cast<u8>(rejection.result), rejection.reason),
      {},
      "mend the command; it has changed nothing, though the call succeeds"};
  return finding.add("at", current_host_call());
}

}  // namespace prm

CommandedQp::CommandedQp(const nic::ProtectionDomain& domain)
    : function_(*domain.function), qp_(domain, {}) {
  reset();
}

nic::QpState CommandedQp::state() const {
  const nic::QpState state = qp_.state();
  return in_reset_ && state == nic::QpState::init ? nic::QpState::reset : state;
}

void CommandedQp::enter_reset() {
  qp_.modify(nic::QpState::reset, {});
  qp_.modify(nic::QpState::init, {.patience = patience_with_peer, .ends_with_peer = true});
  in_reset_ = true;
  gid_index_ = 0;
}

void CommandedQp::reset() {
  enter_reset();
  self_ = describe_endpoint(qp_, function_.gids()[0].gid, 1U << function_.log_mtu());
  description_ = pack_endpoint(self_);
}

void CommandedQp::connect(std::span<const u8> peer_description) {
  if (state() != nic::QpState::reset) {
    fail(Status::bad_state, "the QP is in {}; it is in RESET again after doca_ctx_stop",
         name_of(state()));
  }
  nic::QpAttributes attributes = attributes_between(self_, unpack_endpoint(peer_description));
  attributes.access = nic::access::all;
  attributes.ends_with_peer = true;
  qp_.connect(attributes);
  in_reset_ = false;
}

std::optional<prm::Rejection> CommandedQp::run(u32 op_type, std::span<const u8> command) {
  prm::Result& result = op_type == prm::create_qp ? created_ : modified_;
  try {
    execute(op_type, command);
    result = prm::Result::ok;
    return std::nullopt;
  } catch (const prm::Rejection& rejection) {
    result = rejection.result;
    return rejection;
  }
}

void CommandedQp::execute(u32 op_type, std::span<const u8> command) {
  using namespace prm;
  nic::QpAttributes attributes = qp_.attributes();
  switch (admit(op_type, command, state())) {
    case create_qp:
      checked(command, st, "st (the transport, of which 0 is RC)", 0, 0);
      send_depth = 1U << log_sq_size.from(command);
      return;
    case reset_to_init:
      checked(command, vhca_port_num, "vhca_port_num", 1, 1);
      for (const auto& [bit, access] : access_bits) attributes.access |= bit.from(command) * access;
      qp_.modify(nic::QpState::init, attributes);
      in_reset_ = false;
      return;
    case init_to_rtr:
      attributes.log_mtu = log_mtu_bias + checked(command, mtu, "mtu", 1, 5);
      gid_index_ =
          checked(command, src_addr_index, "src_addr_index", 0, function_.gids().size() - 1);
      attributes.route.source = function_.gids()[gid_index_].gid;
      std::ranges::copy(command.subspan(peer_gid_offset, sizeof(roce::Gid)),
                        attributes.route.destination.begin());
      attributes.peer_qp = remote_qpn.from(command);
      attributes.not_ready_timer = min_rnr_nak.from(command);
      attributes.receive_psn = next_rcv_psn.from(command);
      return qp_.modify(nic::QpState::ready_to_receive, attributes);
    case rtr_to_rts:
      attributes.timeout = ack_timeout.from(command);
      attributes.retries = retry_count.from(command);
      attributes.not_ready_retries = rnr_retry.from(command);
      attributes.send_psn = next_send_psn.from(command);
      return qp_.modify(nic::QpState::ready_to_send, attributes);
    case to_error:
      return qp_.modify(nic::QpState::error, attributes);
    case to_reset:
      return enter_reset();
    default:
      return;  // A query's reply is made when it is asked for.
  }
}

void CommandedQp::write_create_reply(std::span<u8> reply) const {
  prm::start_reply(reply, prm::header_bytes, created_);
  store_big_endian(&reply[8], qp_.number());
}

void CommandedQp::write_modify_reply(std::span<u8> reply) const {
  prm::start_reply(reply, prm::header_bytes, modified_);
}

void CommandedQp::write_query_reply(std::span<u8> reply) const {
  using namespace prm;
  const nic::QpAttributes attributes = qp_.attributes();
  const nic::QpState now = state();
  start_reply(reply, query_reply_bytes, Result::ok);
  prm::state.put(reply, prm_state(now));
  log_sq_size.put(reply, std::countr_zero(std::bit_ceil(send_depth)));
  if (now == nic::QpState::reset) return;
  vhca_port_num.put(reply, 1);
  for (const auto& [bit, access] : access_bits) bit.put(reply, (attributes.access & access) != 0);
  if (now == nic::QpState::init) return;
  mtu.put(reply, attributes.log_mtu - log_mtu_bias);
  src_addr_index.put(reply, gid_index_);
  std::ranges::copy(attributes.route.destination, &reply[peer_gid_offset]);
  remote_qpn.put(reply, attributes.peer_qp);
  min_rnr_nak.put(reply, attributes.not_ready_timer);
  next_rcv_psn.put(reply, attributes.receive_psn);
  if (now == nic::QpState::ready_to_receive) return;
  ack_timeout.put(reply, attributes.timeout);
  retry_count.put(reply, attributes.retries);
  rnr_retry.put(reply, attributes.not_ready_retries);
  next_send_psn.put(reply, attributes.send_psn);
}

}  // namespace softdpa::doca
