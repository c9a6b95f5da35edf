// The tasks of an RDMA context. All have the same fields, and differ in the request that they make.
#pragma once

#include <doca_rdma.h>

#include <array>

#include "doca/memory/buffer_task.h"
#include "nic/entries.h"

namespace softdpa::doca {

/// What the program says in a task.
struct RdmaArguments {
  const doca_rdma_connection* connection = nullptr;  ///< For a receive, a result.
  const doca_buf* local = nullptr;
  const doca_buf* remote = nullptr;
  const doca_sync_event_remote_net* event = nullptr;  ///< In place of `remote`.
  u64 operand = 0;
  u64 compare = 0;
  doca_be32_t immediate = 0;
};

class RdmaTask : public BufferTask, public RdmaArguments {
 public:
  /// What its completion says. A destination has grown by the time that the program hears of it.
  void complete(const nic::Cqe& entry);

  u32 length = 0;
  doca_rdma_opcode received = DOCA_RDMA_OPCODE_RECV_SEND;

 protected:
  /// A scatter or gather list, and what the task will do to the program's buffers.
  struct Plan {
    std::array<nic::Sge, nic::max_sges> sges;
    u32 count = 0;
    u64 length = 0;
    Buffer* source = nullptr;
    Buffer* destination = nullptr;
  };

  void plan_source(Plan& plan) const;
  void plan_destination(Plan& plan, u64 most_bytes, u32 most_buffers) const;
  void add_piece(Plan& plan, const Buffer& buffer, Range piece, u32 most_buffers) const;
};

/// A task for the send queue of its connection.
class RdmaRequest : public RdmaTask {
 public:
  enum class Target : u8 { buffer, event };

  void validate() const final;

 protected:
  RdmaRequest(nic::WqeOpcode opcode, Target target) : opcode_(opcode), target_(target) {}

 private:
  Status start() final;
  nic::SendRequest make_request(Plan& plan) const;
  /// Sets the request's remote place, and returns how many bytes are there.
  u64 aim(nic::SendRequest& request, Plan& plan) const;
  bool writes() const {
    return opcode_ == nic::WqeOpcode::write || opcode_ == nic::WqeOpcode::write_immediate;
  }

  const nic::WqeOpcode opcode_;
  const Target target_;
};

template <nic::WqeOpcode opcode, RdmaRequest::Target target = RdmaRequest::Target::buffer>
struct RdmaRequestOf : RdmaRequest {
  RdmaRequestOf() : RdmaRequest(opcode, target) {}
};

class RdmaReceive : public RdmaTask {
 public:
  void validate() const final;

 private:
  Status start() final;
  void make_plan(Plan& plan) const;
};

namespace rdma_task {
using enum nic::WqeOpcode;
inline constexpr auto on_event = RdmaRequest::Target::event;

using Send = RdmaRequestOf<send>;
using SendImmediate = RdmaRequestOf<send_immediate>;
using Write = RdmaRequestOf<write>;
using WriteImmediate = RdmaRequestOf<write_immediate>;
using Read = RdmaRequestOf<read>;
using CompareSwap = RdmaRequestOf<compare_swap>;
using FetchAdd = RdmaRequestOf<fetch_add>;
using EventGet = RdmaRequestOf<read, on_event>;
using EventSet = RdmaRequestOf<write, on_event>;
using EventAdd = RdmaRequestOf<fetch_add, on_event>;
}  // namespace rdma_task

}  // namespace softdpa::doca

struct doca_rdma_task_send : softdpa::doca::rdma_task::Send {};
struct doca_rdma_task_send_imm : softdpa::doca::rdma_task::SendImmediate {};
struct doca_rdma_task_write : softdpa::doca::rdma_task::Write {};
struct doca_rdma_task_write_imm : softdpa::doca::rdma_task::WriteImmediate {};
struct doca_rdma_task_read : softdpa::doca::rdma_task::Read {};
struct doca_rdma_task_atomic_cmp_swp : softdpa::doca::rdma_task::CompareSwap {};
struct doca_rdma_task_atomic_fetch_add : softdpa::doca::rdma_task::FetchAdd {};
struct doca_rdma_task_remote_net_sync_event_get : softdpa::doca::rdma_task::EventGet {};
struct doca_rdma_task_remote_net_sync_event_notify_set : softdpa::doca::rdma_task::EventSet {};
struct doca_rdma_task_remote_net_sync_event_notify_add : softdpa::doca::rdma_task::EventAdd {};
struct doca_rdma_task_receive : softdpa::doca::RdmaReceive {};

namespace softdpa::doca {

struct RdmaTaskPools {
  explicit RdmaTaskPools(Context& owner) : context(owner) {}

  /// Of all of them together.
  u64 capacity() const;

  Context& context;
  TaskPool<doca_rdma_task_send> send{context, "doca_rdma_task_send_set_conf"};
  TaskPool<doca_rdma_task_send_imm> send_imm{context, "doca_rdma_task_send_imm_set_conf"};
  TaskPool<doca_rdma_task_write> write{context, "doca_rdma_task_write_set_conf"};
  TaskPool<doca_rdma_task_write_imm> write_imm{context, "doca_rdma_task_write_imm_set_conf"};
  TaskPool<doca_rdma_task_read> read{context, "doca_rdma_task_read_set_conf"};
  TaskPool<doca_rdma_task_atomic_cmp_swp> atomic_cmp_swp{context,
                                                         "doca_rdma_task_atomic_cmp_swp_set_conf"};
  TaskPool<doca_rdma_task_atomic_fetch_add> atomic_fetch_add{
      context, "doca_rdma_task_atomic_fetch_add_set_conf"};
  TaskPool<doca_rdma_task_remote_net_sync_event_get> event_get{
      context, "doca_rdma_task_remote_net_sync_event_get_set_conf"};
  TaskPool<doca_rdma_task_remote_net_sync_event_notify_set> event_notify_set{
      context, "doca_rdma_task_remote_net_sync_event_notify_set_set_conf"};
  TaskPool<doca_rdma_task_remote_net_sync_event_notify_add> event_notify_add{
      context, "doca_rdma_task_remote_net_sync_event_notify_add_set_conf"};
  TaskPool<doca_rdma_task_receive> receive{context, "doca_rdma_task_receive_set_conf"};
};

}  // namespace softdpa::doca
