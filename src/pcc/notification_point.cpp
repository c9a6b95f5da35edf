#include "pcc/notification_point.h"

#include <algorithm>

#include "base/endian.h"

namespace softdpa::pcc {
namespace {

/// With the records of 255 switches.
constexpr u32 max_frame = 9 * KiB;

}  // namespace

NotificationPoint::NotificationPoint(dpa::Machine& machine, const isa::Image& image,
                                     Surroundings& surroundings, NotificationOptions options)
    : Guest(machine, image, surroundings, options.threads,
            [](std::string_view /*name*/) -> Service { return nullptr; }),
      options_(options),
      handler_(need_handler("doca_pcc_dev_np_user_packet_handler", "notification point")),
      packet_(process(), max_frame),
      request_(process(), sizeof(doca_pcc_np_dev_request_packet)),
      response_(process(), sizeof(doca_pcc_np_dev_response_packet)),
      response_data_(process(), sizeof(Response)) {
  announce_ports();
}

std::optional<Response> NotificationPoint::answer(const Probe& probe, u8 format_slot) {
  write_frame(probe, frame_);
  std::ranges::copy(frame_.bytes, packet_.bytes());
  *reinterpret_cast<doca_pcc_np_dev_request_packet*>(request_.bytes()) = {
      .data = reinterpret_cast<u8*>(packet_.address()),
      .size = static_cast<u32>(frame_.bytes.size()),
      .l4_offset = frame_.l4_offset,
      .payload_offset = frame_.payload_offset,
      .t2_ns = static_cast<u32>(probe.arrival_ns % (1U << 30)),
      .port_num = probe.port,
      .probe_type_slot = format_slot,
      .l3_ttl = frame_.ttl};
  *reinterpret_cast<doca_pcc_np_dev_response_packet*>(response_.bytes()) = {
      sizeof(Response), reinterpret_cast<u8*>(response_data_.address()),
      reinterpret_cast<doca_pcc_np_dev_request_packet*>(request_.address())};
  std::fill_n(response_data_.bytes(), sizeof(Response), 0);

  const std::optional<u64> status = call(handler_, {request_.address(), response_.address()});
  next_rank();
  if (!status || static_cast<u32>(*status) != DOCA_PCC_DEV_STATUS_OK) return std::nullopt;

  Response response;
  std::copy_n(response_data_.bytes(), response.size(), response.begin());
  const u32 mask = (u64{1} << options_.stamp_bits) - 1;
  const u32 stamp = probe.arrival_ns >> options_.stamp_shift;
  store_big_endian(&response[8], (load_big_endian<u32>(&response[8]) & ~mask) | (stamp & mask));
  return response;
}

void NotificationPoint::explain(Finding& finding, u64 address) const {
  if (finding.rule != Rule::heap_overflow ||
      address - response_data_.address() >= sizeof(Response) + engine::Memory::min_redzone)
    return;
  finding.add("which is", "the response");
  finding.advice = "a response has 12 bytes";
}

}  // namespace softdpa::pcc
