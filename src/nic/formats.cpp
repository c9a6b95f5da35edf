#include "nic/formats.h"

namespace softdpa::nic {

std::string_view name_of(WqeOpcode opcode) {
  switch (opcode) {
    case WqeOpcode::nop:
      return "no-op";
    case WqeOpcode::write:
      return "RDMA write";
    case WqeOpcode::write_immediate:
      return "RDMA write with immediate";
    case WqeOpcode::send:
      return "send";
    case WqeOpcode::send_immediate:
      return "send with immediate";
    case WqeOpcode::wait:
      return "wait";
    case WqeOpcode::read:
      return "RDMA read";
    case WqeOpcode::compare_swap:
      return "compare-and-swap";
    case WqeOpcode::fetch_add:
      return "fetch-and-add";
    case WqeOpcode::copy:
      return "copy";
  }
  return "unknown operation";
}

std::string_view name_of(Syndrome syndrome) {
  switch (syndrome) {
    case Syndrome::none:
      return "success";
    case Syndrome::local_length:
      return "local length error";
    case Syndrome::local_operation:
      return "local operation error";
    case Syndrome::local_protection:
      return "local protection error";
    case Syndrome::flushed:
      return "flushed";
    case Syndrome::bad_response:
      return "bad response";
    case Syndrome::remote_invalid_request:
      return "remote invalid request";
    case Syndrome::remote_access:
      return "remote access error";
    case Syndrome::remote_operation:
      return "remote operation error";
    case Syndrome::retries_exceeded:
      return "retries exceeded";
    case Syndrome::not_ready_exceeded:
      return "receiver-not-ready retries exceeded";
  }
  return "unknown error";
}

}  // namespace softdpa::nic
