#include "doca/rdma/tasks.h"

#include <algorithm>

#include "doca/rdma/rdma.h"
#include "doca/sync_event.h"

namespace softdpa::doca {
namespace {

constexpr u64 remote_word_size = sizeof(u64);

doca_rdma_opcode opcode_of_receive(nic::CqeOpcode opcode) {
  return opcode == nic::CqeOpcode::write_immediate  ? DOCA_RDMA_OPCODE_RECV_WRITE_WITH_IMM
         : opcode == nic::CqeOpcode::send_immediate ? DOCA_RDMA_OPCODE_RECV_SEND_WITH_IMM
                                                    : DOCA_RDMA_OPCODE_RECV_SEND;
}

}  // namespace

u64 RdmaTaskPools::capacity() const {
  return u64{send.capacity()} + send_imm.capacity() + write.capacity() + write_imm.capacity() +
         read.capacity() + atomic_cmp_swp.capacity() + atomic_fetch_add.capacity() +
         event_get.capacity() + event_notify_set.capacity() + event_notify_add.capacity() +
         receive.capacity();
}

void RdmaTask::add_piece(Plan& plan, const Buffer& buffer, Range piece, u32 most_buffers) const {
  if (piece.size == 0) return;
  if (buffer.mmap().pci() != nullptr) {
    fail(Status::not_supported,
         "RDMA cannot use memory that was imported across the PCI bus; copy it with DMA first");
  }
  if (buffer.mmap().is_imported()) {
    fail(Status::invalid_value,
         "the task's local buffer is in an mmap that was made from an export");
  }
  if (plan.count == most_buffers) {
    fail(Status::invalid_value, "the list has more than {} buffers; raise the limit with {}",
         most_buffers,
         dynamic_cast<const RdmaReceive*>(this) != nullptr
             ? "doca_rdma_task_receive_set_dst_buf_list_len"
             : "doca_rdma_set_max_send_buf_list_len");
  }
  if (piece.size > roce::max_message - plan.length) {
    fail(Status::invalid_value, "a message has at most {} bytes", roce::max_message);
  }
  plan.sges[plan.count++] = {piece.address, static_cast<u32>(piece.size), buffer.mmap().key()};
  plan.length += piece.size;
}

void RdmaTask::plan_source(Plan& plan) const {
  if (local == nullptr) return;
  plan.source = &live_buffer(local);
  for (const Buffer* link = plan.source; link != nullptr; link = link->next()) {
    add_piece(plan, *link, link->data(), context<Rdma>().properties().send_list_length);
  }
}

void RdmaTask::plan_destination(Plan& plan, u64 most_bytes, u32 most_buffers) const {
  if (local == nullptr) return;
  plan.destination = &live_buffer(local);
  for (const Buffer* link = plan.destination; link != nullptr; link = link->next()) {
    const Range room = link->tailroom();
    add_piece(plan, *link, {room.address, std::min(room.size, most_bytes - plan.length)},
              most_buffers);
  }
}

void RdmaTask::complete(const nic::Cqe& entry) {
  if (entry.failed()) return finish(Status::io_failed);
  if (!entry.is_request()) {
    length = entry.length;
    immediate = swap_big_endian<u32>(entry.immediate);
    received = opcode_of_receive(entry.opcode());
  }
  if (entry.opcode() != nic::CqeOpcode::write_immediate) append(length);
  finish(Status::ok);
}

u64 RdmaRequest::aim(nic::SendRequest& request, Plan& plan) const {
  if (target_ == Target::event) {
    request.key = live(event).key();
    request.address = live(event).address();
    return remote_word_size;
  }
  if (remote == nullptr) return 0;
  Buffer& buffer = live_buffer(remote);
  const Range range = writes() ? buffer.tailroom() : buffer.data();
  request.key = buffer.mmap().key();
  request.address = range.address;
  (writes() ? plan.destination : plan.source) = &buffer;
  return writes() || opcode_ == nic::WqeOpcode::read ? range.size
                                                     : buffer.extent().end() - range.address;
}

nic::SendRequest RdmaRequest::make_request(Plan& plan) const {
  nic::SendRequest request{.opcode = opcode_,
                           .flags = nic::wqe_flag::signaled,
                           .immediate = swap_big_endian(immediate),
                           .operand = operand,
                           .compare = compare};
  const u64 remote_bytes = aim(request, plan);
  const bool is_atomic = opcode_ >= nic::WqeOpcode::compare_swap;
  if (opcode_ < nic::WqeOpcode::read) {
    plan_source(plan);
  } else if (is_atomic) {
    plan_destination(plan, std::min(remote_bytes, remote_word_size), 1);
  } else {
    plan_destination(plan, remote_bytes, context<Rdma>().properties().send_list_length);
  }

  if ((is_atomic || target_ == Target::event) && plan.length != remote_word_size) {
    fail(Status::invalid_value, "the task works on {} bytes, but its buffers give it {}{}",
         remote_word_size, plan.length,
         writes() ? "" : "; doca_buf_reset_data_len makes room in one that is used again");
  }
  if (writes() && plan.length > remote_bytes) {
    fail(Status::invalid_value,
         "the source has {} bytes, but only {} are free after the destination's data", plan.length,
         remote_bytes);
  }
  request.sges = std::span(plan.sges).first(plan.count);
  return request;
}

void RdmaRequest::validate() const {
  context<Rdma>().own(connection);
  Plan plan;
  make_request(plan);
}

Status RdmaRequest::start() {
  const RdmaConnection& target = context<Rdma>().own(connection);
  if (target.stage() == RdmaConnection::Stage::lost) {  // The program cannot know that yet.
    finish(Status::io_failed);
    return Status::ok;
  }
  target.expect(RdmaConnection::Stage::established);
  Plan plan;
  const nic::SendRequest request = make_request(plan);
  length = plan.length;
  const Status status = context<Rdma>().host().post(*this, target.id(), request);
  if (status == Status::ok) pin(plan.destination, plan.source);
  return status;
}

void RdmaReceive::make_plan(Plan& plan) const {
  plan_destination(plan, roce::max_message, context<Rdma>().properties().receive_list_length);
}

void RdmaReceive::validate() const {
  Plan plan;
  make_plan(plan);
}

Status RdmaReceive::start() {
  Plan plan;
  make_plan(plan);
  const Status status =
      context<Rdma>().host().post_receive(*this, std::span(plan.sges).first(plan.count));
  if (status == Status::ok) pin(plan.destination, nullptr);
  return status;
}

}  // namespace softdpa::doca
