#include "dpa/rdma_queues.h"
#include "dpa/services/support.h"

namespace softdpa::dpa {
namespace {

using nic::WqeOpcode;

/// A length that does not fit stays too long, so the NIC refuses it.
nic::Sge piece_at(MappedAddress place, u64 length) {
  return {place.address, static_cast<u32>(std::min<u64>(length, INT32_MAX)), place.key};
}

Reply post_on_connection(const Activation& caller, RdmaQueues& queues, nic::SendRequest request,
                         PostArguments::Flags flags) {
  request.flags = flags.report ? nic::wqe_flag::signaled : 0;
  return queues.post(caller, static_cast<u32>(caller.argument(1)), request, flags.flush)
             ? Reply{}
             : try_again;
}

template <Form form, WqeOpcode opcode>
Reply post_transfer(Activation& caller) {
  PostArguments arguments(caller, form, 2);
  constexpr bool sends = opcode == WqeOpcode::send || opcode == WqeOpcode::send_immediate;
  Copy copy =
      sends ? Copy{{}, arguments.take_memory(), arguments.take_length()} : arguments.take_copy();
  if (opcode == WqeOpcode::read) std::swap(copy.to, copy.from);
  const nic::Sge local = piece_at(copy.from, copy.length);
  nic::SendRequest request{
      .opcode = opcode, .key = copy.to.key, .address = copy.to.address, .sges = {&local, 1}};
  if (opcode == WqeOpcode::send_immediate || opcode == WqeOpcode::write_immediate)
    request.immediate = arguments.take<u32>();
  return post_on_connection(caller, *resource<RdmaQueues>(caller), request, arguments.take_flags());
}

Reply post_addition(const Activation& caller, MappedAddress word, u64 addend,
                    PostArguments::Flags flags) {
  const std::shared_ptr queues = resource<RdmaQueues>(caller);
  const nic::Sge old_value = queues->scratch();
  return post_on_connection(caller, *queues,
                            {.opcode = WqeOpcode::fetch_add,
                             .key = word.key,
                             .address = word.address,
                             .operand = addend,
                             .sges = {&old_value, 1}},
                            flags);
}

template <Form form>
Reply post_fetch_add(Activation& caller) {
  PostArguments arguments(caller, form, 2);
  const MappedAddress word = arguments.take_memory();
  const auto addend = arguments.take<u64>();
  return post_addition(caller, word, addend, arguments.take_flags());
}

constexpr PostArguments::Flags signal_flags{.flush = true, .report = false};

Reply signal_add(Activation& caller) {
  return post_addition(caller, *object<RemoteEvent>(caller, 2), caller.argument(3), signal_flags);
}

Reply signal_set(Activation& caller) {
  const MappedAddress word = *object<RemoteEvent>(caller, 2);
  const u64 value = caller.argument(3);
  return post_on_connection(caller, *resource<RdmaQueues>(caller),
                            {.opcode = WqeOpcode::write,
                             .key = word.key,
                             .address = word.address,
                             .inline_data = {reinterpret_cast<const u8*>(&value), sizeof value}},
                            signal_flags);
}

template <Form form>
Reply post_rdma_receive(Activation& caller) {
  PostArguments arguments(caller, form, 1);
  const MappedAddress place = arguments.take_memory();
  resource<RdmaQueues>(caller)->post_receive(piece_at(place, arguments.take_length()));
  return {};
}

Reply ack_rdma_receives(Activation& caller) {
  resource<RdmaQueues>(caller)->repost_receives(static_cast<u32>(caller.argument(1)));
  return {};
}

}  // namespace

ServiceTable rdma_services() {
  using enum Form;
  return {
      {"doca_dpa_dev_rdma_post_atomic_fetch_add", post_fetch_add<addresses>},
      {"doca_dpa_dev_rdma_post_read", post_transfer<addresses, WqeOpcode::read>},
      {"doca_dpa_dev_rdma_post_receive", post_rdma_receive<addresses>},
      {"doca_dpa_dev_rdma_post_send", post_transfer<addresses, WqeOpcode::send>},
      {"doca_dpa_dev_rdma_post_send_imm", post_transfer<addresses, WqeOpcode::send_immediate>},
      {"doca_dpa_dev_rdma_post_write", post_transfer<addresses, WqeOpcode::write>},
      {"doca_dpa_dev_rdma_post_write_imm", post_transfer<addresses, WqeOpcode::write_immediate>},
      {"doca_dpa_dev_rdma_post_buf_atomic_fetch_add", post_fetch_add<buffers>},
      {"doca_dpa_dev_rdma_post_buf_read", post_transfer<buffers, WqeOpcode::read>},
      {"doca_dpa_dev_rdma_post_buf_receive", post_rdma_receive<buffers>},
      {"doca_dpa_dev_rdma_post_buf_send", post_transfer<buffers, WqeOpcode::send>},
      {"doca_dpa_dev_rdma_post_buf_send_imm", post_transfer<buffers, WqeOpcode::send_immediate>},
      {"doca_dpa_dev_rdma_post_buf_write", post_transfer<buffers, WqeOpcode::write>},
      {"doca_dpa_dev_rdma_post_buf_write_imm", post_transfer<buffers, WqeOpcode::write_immediate>},
      {"doca_dpa_dev_rdma_receive_ack", ack_rdma_receives},
      {"doca_dpa_dev_rdma_signal_add", signal_add},
      {"doca_dpa_dev_rdma_signal_set", signal_set},
  };
}

}  // namespace softdpa::dpa
