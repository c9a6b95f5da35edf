#include "ether/spread.h"

#include <algorithm>

#include "base/status.h"

namespace softdpa::ether {

const HashKey default_hash_key = {0x6d, 0x5a, 0x56, 0xda, 0x25, 0x5b, 0x0e, 0xc2, 0x41, 0x67,
                                  0x25, 0x3d, 0x43, 0xa3, 0x8f, 0xb0, 0xd0, 0xca, 0x2b, 0xcb,
                                  0xae, 0x7b, 0x30, 0xb4, 0x77, 0xcb, 0x2d, 0xa3, 0x80, 0x30,
                                  0xf2, 0x0c, 0x6a, 0x42, 0xb7, 0x3b, 0xbe, 0xac, 0x01, 0xfa};

Spread::Spread(std::vector<u32> queues, const Hashing& hashing)
    : queues_(std::move(queues)), hashing_(hashing) {
  if (queues_.empty()) fail(Status::invalid_value, "there is no queue to spread the frames over");
  if (hashing.fields == 0) return;
  table_.resize(hashing.key.size() - sizeof(u32));
  for (size_t byte = 0; byte < table_.size(); ++byte) {
    const u64 window = u64{load_big_endian<u32>(&hashing.key[byte])} << 8 | hashing.key[byte + 4];
    for (u32 value = 1; value < 256; ++value) {
      const u32 lowest_bit = window >> (std::countr_zero(value) + 1);
      table_[byte][value] = table_[byte][value & (value - 1)] ^ lowest_bit;
    }
  }
}

u32 Spread::toeplitz(const Headers& headers) const {
  const Fields& fields = headers.fields;
  const bool is_ipv4 = headers.ip_version() == Fields::ipv4;
  if (is_ipv4 ? !hashing_.ipv4 : !hashing_.ipv6 || headers.ip_version() != Fields::ipv6) return 0;

  u32 result = 0;
  size_t position = 0;
  // How a card makes the hash symmetric is not published. Here the lower of a pair goes first.
  const auto add_pair = [&](Frame source, Frame destination, u32 source_bit) {
    if (hashing_.symmetric && std::ranges::lexicographical_compare(destination, source))
      std::swap(source, destination);
    for (const Frame bytes : {source, destination}) {
      if ((hashing_.fields & source_bit) != 0) {
        for (const u8 byte : bytes) result ^= table_[position++][byte];
      }
      source_bit <<= 1;
    }
  };
  const size_t size = is_ipv4 ? 4 : 16;
  add_pair(Frame(fields.source_ip).last(size), Frame(fields.destination_ip).last(size),
           Hashing::source_ip);
  const bool is_tcp = fields.protocol == tcp_protocol;
  if (headers.has_ports && (is_tcp ? hashing_.tcp : hashing_.udp)) {
    const auto bytes = [](const be16& port) {
      return Frame(reinterpret_cast<const u8*>(&port), 2);
    };
    add_pair(bytes(is_tcp ? fields.tcp_source : fields.udp_source),
             bytes(is_tcp ? fields.tcp_destination : fields.udp_destination), Hashing::source_port);
  }
  return result;
}

}  // namespace softdpa::ether
