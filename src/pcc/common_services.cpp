// Printing, tracing and the NIC's counters.
#include <cstring>

#include "dpa/activation.h"
#include "dpa/device_format.h"
#include "pcc/guest.h"

namespace softdpa::pcc {
namespace {

constexpr u32 max_sampled = 256;

struct PortCounter {
  u32 port;
  bool sent;
};

std::optional<PortCounter> decode_counter(u32 id) {
  const u32 type = id >> 4 & 0xf;
  if ((id & ~0x100'00ffU) != 0 || (type != 1 && type != 2) || (id & 0xf) >= max_ports)
    return std::nullopt;
  return PortCounter{id & 0xf, type == 2};
}

[[noreturn]] void refuse_counters(std::string message, std::string advice) {
  throw dpa::DeviceError({Rule::pcc_bad_counter, std::move(message), {}, std::move(advice)});
}

}  // namespace

struct CommonServices {
  static u64 print(Guest& guest) {
    const std::string text = dpa::format_device_text(
        {[&](int index) { return guest.argument(index); },
         [&](u64 address) { return guest.access(address, 1, engine::Access::read); }},
        0);
    guest.surroundings_.print(guest.rank_, text);
    return text.size();
  }

  static u64 trace(Guest& guest) {
    Trace record{guest.word_argument(0), guest.rank_};
    for (int i = 0; i < 5; ++i) record.arguments[i] = guest.argument(i + 1);
    guest.surroundings_.trace(record);
    return 0;
  }

  static u64 flush_traces(Guest& guest) {
    guest.surroundings_.flush_traces();
    return 0;
  }

  static u64 choose_counters(Guest& guest) {
    const u32 count = guest.word_argument(1);
    const u64 values = guest.argument(2);
    if (count > max_sampled)
      refuse_counters(fmt::format("{} NIC counters were chosen", count), "choose at most 256");
    if (values - guest.hart_.stack_low < isa::stack_bytes)
      refuse_counters("the array for NIC counters is on the stack", "make it static or global");
    guest.sampled_ids_.resize(count);
    for (u32 i = 0; i < count; ++i) {
      u32& id = guest.sampled_ids_[i];
      std::memcpy(&id, guest.access(guest.argument(0) + u64{4} * i, 4, engine::Access::read), 4);
      if (!decode_counter(id)) {
        refuse_counters(fmt::format("{:#x} is not the ID of a NIC counter", id),
                        "make IDs with DOCA_PCC_DEV_GET_PORT_COUNTER_ID, for plane 0");
      }
    }
    guest.samples_ = values;
    return 0;
  }

  static u64 sample_counters(Guest& guest) {
    if (!guest.samples_) {
      refuse_counters("NIC counters were sampled before any were chosen",
                      "call doca_pcc_dev_nic_counters_config first");
    }
    u64 address = *guest.samples_;
    for (const u32 id : guest.sampled_ids_) {
      const auto [port, sent] = decode_counter(id).value_or(PortCounter{});
      const Surroundings& nic = guest.surroundings_;
      u32 value = 0;
      if (nic.port_speed(port) != 0) value = sent ? nic.sent_bytes(port) : nic.received_bytes(port);
      std::memcpy(guest.access(address, 4, engine::Access::write), &value, 4);
      address += 4;
    }
    return 0;
  }
};

Service find_common_service(std::string_view name) {
  if (name == "doca_pcc_dev_printf" || name == "softdpa_dev_printf") return CommonServices::print;
  if (name == "doca_pcc_dev_trace_5") return CommonServices::trace;
  if (name == "doca_pcc_dev_trace_flush") return CommonServices::flush_traces;
  if (name == "doca_pcc_dev_nic_counters_config") return CommonServices::choose_counters;
  if (name == "doca_pcc_dev_nic_counters_sample") return CommonServices::sample_counters;
  return nullptr;
}

}  // namespace softdpa::pcc
