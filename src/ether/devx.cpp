// The layouts of the commands are those of Linux's include/linux/mlx5/mlx5_ifc.h.
#include "ether/devx.h"

#include <algorithm>

#include "ether/switch.h"

namespace softdpa::ether {
namespace {

enum Command : u16 {
  allocate_transport_domain = 0x816,
  create_tir = 0x900,
  create_queue_table = 0x916,
  allocate_counters = 0x939,
  query_counters = 0x93b,
};

constexpr u32 command_header_size = 16;
constexpr u32 context_start = 32;
constexpr u32 number_mask = 0xffffff;

u32 word_at(Frame command, size_t offset) {
  if (offset + sizeof(u32) > command.size()) {
    fail(Status::invalid_value, "the command has {} bytes, and needs at least {}", command.size(),
         offset + sizeof(u32));
  }
  return load_big_endian<u32>(&command[offset]);
}

void clear_output(std::span<u8> output, size_t needed) {
  if (output.size() < needed) {
    fail(Status::invalid_value, "the output has {} bytes, and needs {}", output.size(), needed);
  }
  std::ranges::fill(output, 0);
}

std::vector<u32> read_queue_table(nic::Nic& nic, const card::Function& function, Frame command) {
  const u32 limit = word_at(command, context_start + 20) & 0xffff;
  const u32 size = word_at(command, context_start + 24) & 0xffff;
  if (!std::has_single_bit(size) || size > limit) {
    fail(Status::invalid_value, "rqt_actual_size is a power of two up to rqt_max_size, {}, not {}",
         limit, size);
  }
  std::vector<u32> queues;
  for (size_t index = 0; index < size; ++index) {
    queues.push_back(word_at(command, context_start + 240 + 4 * index) & number_mask);
    check_receiver(nic, function, queues.back());
  }
  return queues;
}

Hashing read_hashing(Frame command) {
  constexpr u32 no_hash = 0;
  constexpr u32 toeplitz = 2;
  const u32 selector = word_at(command, context_start + 80);
  const u32 function = word_at(command, context_start + 36) >> 28;
  if (function == no_hash) return {};
  if (function != toeplitz)
    fail(Status::not_supported, "of the hash functions there is only Toeplitz, not {}", function);
  const bool ipv6 = selector >> 31 != 0;
  const bool udp = (selector >> 30 & 1) != 0;
  Hashing hashing{.ipv4 = !ipv6,
                  .ipv6 = ipv6,
                  .tcp = !udp,
                  .udp = udp,
                  .fields = selector & 0x3fffffff,
                  .symmetric = word_at(command, context_start + 32) >> 31 != 0};
  if (hashing.fields > (Hashing::addresses | Hashing::ports))
    fail(Status::not_supported, "only addresses and ports can be hashed");
  std::copy_n(&command[context_start + 40], hashing.key.size(), hashing.key.begin());
  return hashing;
}

std::shared_ptr<Spread> read_tir(nic::Nic& nic, const card::Function& function, Frame command) {
  const u32 dispatch = word_at(command, context_start + 4) >> 28;
  if (dispatch > 1) fail(Status::invalid_value, "disp_type is 0 or 1, not {}", dispatch);
  if (dispatch == 0) {
    const u32 queue = word_at(command, context_start + 28) & number_mask;
    check_receiver(nic, function, queue);
    return std::make_shared<Spread>(queue);
  }
  const u32 number = word_at(command, context_start + 32) & number_mask;
  const auto queues = Switch::of(*nic::Nic::Control(nic)).queue_table(number);
  if (queues == nullptr) fail(Status::invalid_value, "there is no RQT {:#x}", number);
  return std::make_shared<Spread>(*queues, read_hashing(command));
}

}  // namespace

std::unique_ptr<DevxObject> DevxObject::create(nic::Nic& nic, const card::Function& function,
                                               Frame command, std::span<u8> output) {
  constexpr u32 counters_in_a_bulk = 128;
  const u32 opcode = word_at(command, 0) >> 16;
  clear_output(output, command_header_size);
  auto object = std::make_unique<DevxObject>(nic::Nic::Control(nic)->new_number());
  object->made_by_command = true;
  if (opcode == create_queue_table) {
    object->queue_table =
        std::make_shared<std::vector<u32>>(read_queue_table(nic, function, command));
    Switch::of(*nic::Nic::Control(nic)).add_queue_table(object->number, object->queue_table);
  } else if (opcode == create_tir) {
    object->tir = read_tir(nic, function, command);
  } else if (opcode == allocate_counters) {
    object->counters.resize(std::max((word_at(command, 12) & 0xff) * counters_in_a_bulk, 1U));
    std::ranges::generate(object->counters, [] { return std::make_shared<Counter>(); });
  } else if (opcode != allocate_transport_domain) {
    fail(Status::not_supported,
         "of the DevX objects there are transport domains, RQTs, TIRs and flow counters, but not "
         "command {:#x}",
         opcode);
  }
  store_big_endian(&output[8], object->number);
  return object;
}

void DevxObject::query(Frame command, std::span<u8> output) const {
  if (counters.empty() || word_at(command, 0) >> 16 != query_counters)
    fail(Status::not_supported, "of the DevX objects only flow counters can be queried");
  const bool clears = word_at(command, 24) >> 31 != 0;
  const u32 count = std::max(word_at(command, 24) & 0xffff, 1U);
  const u32 first = word_at(command, 28) - number;
  if (first >= counters.size() || count > counters.size() - first)
    fail(Status::invalid_value, "not all of those counters are this object's");
  clear_output(output, command_header_size + size_t{16} * count);
  u8* next = &output[command_header_size];
  for (const auto& counter : std::span(counters).subspan(first, count)) {
    for (std::atomic<u64>* const total : {&counter->frames, &counter->bytes}) {
      store_big_endian(next, clears ? total->exchange(0) : total->load());
      next += sizeof(u64);
    }
  }
}

}  // namespace softdpa::ether
