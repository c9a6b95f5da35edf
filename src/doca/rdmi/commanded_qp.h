// A connection's queue pair, and the commands of mlx5's programmer's reference (PRM) that drive it.
#pragma once

#include <softdpa_conn_info.h>

#include <span>

#include "nic/nic.h"
#include "nic/queue_pair.h"

namespace softdpa::doca {

namespace prm {

enum Opcode : u16 {
  create_cq = 0x400,
  create_qp = 0x500,
  reset_to_init = 0x502,
  init_to_rtr = 0x503,
  rtr_to_rts = 0x504,
  to_error = 0x507,
  to_reset = 0x50a,
  query_qp = 0x50b,
};

enum class Result : u8 {
  ok = 0,
  bad_opcode = 0x02,
  bad_parameter = 0x03,
  bad_state = 0x09,
  bad_length = 0x50,
};

struct Rejection {
  Result result;
  std::string reason;
};

/// The finding for a command that had no effect.
Finding rejection_finding(u32 op_type, const Rejection& rejection);

}  // namespace prm

/// RDMI holds what is posted before the connection is made, which the NIC does from INIT on. So in
/// what the program knows as RESET, the NIC's queue pair is in INIT.
class CommandedQp : Pinned {
 public:
  explicit CommandedQp(const nic::ProtectionDomain& domain);

  nic::QueuePair& queue() { return qp_; }
  const nic::QueuePair& queue() const { return qp_; }
  nic::QpState state() const;

  /// Drops all work, with no completions, and is then described anew.
  void reset();
  std::span<const u8> description() const { return description_; }
  /// Fails with bad_state unless it is in reset, and as unpack_endpoint() does.
  void connect(std::span<const u8> peer_description);

  /// A command that is rejected changes only the status in its reply.
  std::optional<prm::Rejection> run(u32 op_type, std::span<const u8> command);
  /// Each fails with invalid_value if the reply does not fit.
  void write_create_reply(std::span<u8> reply) const;
  void write_modify_reply(std::span<u8> reply) const;
  void write_query_reply(std::span<u8> reply) const;

  u32 send_depth = 128;

 private:
  /// Throws a prm::Rejection.
  void execute(u32 op_type, std::span<const u8> command);
  void enter_reset();

  const card::Function& function_;
  nic::QueuePair qp_;
  bool in_reset_ = true;
  u8 gid_index_ = 0;
  softdpa_conn_info self_{};
  std::vector<u8> description_;
  prm::Result created_ = prm::Result::ok;
  prm::Result modified_ = prm::Result::ok;
};

/// The number by which the PRM knows a state.
inline u32 prm_state(nic::QpState state) {
  return static_cast<u32>(state);  // For the states of a reliable QP, libibverbs has the same.
}

}  // namespace softdpa::doca
