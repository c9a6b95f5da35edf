// Frames and capture files, built without the code under test.
#pragma once

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace softdpa::test {

using Bytes = std::vector<u8>;
using MacAddress = std::array<u8, 6>;

/// Appends numbers in either byte order.
struct Writer {
  bool big_endian = true;
  Bytes bytes;

  Writer& put(u64 value, u32 size) {
    for (u32 i = 0; i < size; ++i) bytes.push_back(value >> 8 * (big_endian ? size - 1 - i : i));
    return *this;
  }
  template <class Range>
  Writer& add(const Range& more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
    return *this;
  }
};

inline u16 internet_checksum(const Bytes& bytes) {
  u32 sum = 0;
  for (size_t i = 0; i < bytes.size(); ++i) sum += bytes[i] << (i % 2 == 0 ? 8 : 0);
  while (sum > 0xffff) sum = (sum >> 16) + (sum & 0xffff);
  return ~sum;
}

struct Packet {
  MacAddress to_mac{2, 0, 0, 0, 0, 2};
  MacAddress from_mac{2, 0, 0, 0, 0, 1};
  std::optional<u16> vlan;
  std::string from = "10.0.0.1";
  std::string to = "10.0.0.2";
  u8 protocol = IPPROTO_UDP;
  u16 from_port = 1000;
  u16 to_port = 2000;
  std::string payload = "an odd length";
  bool checksums = true;

  Bytes frame() const {
    const bool ipv6 = from.find(':') != std::string::npos;
    Bytes addresses(ipv6 ? 32 : 8);
    inet_pton(ipv6 ? AF_INET6 : AF_INET, from.c_str(), addresses.data());
    inet_pton(ipv6 ? AF_INET6 : AF_INET, to.c_str(), &addresses[addresses.size() / 2]);
    const bool udp = protocol == IPPROTO_UDP;
    Writer segment;
    segment.put(from_port, 2).put(to_port, 2);
    udp ? segment.put(8 + payload.size(), 2).put(0, 2) : segment.put(0, 8).put(0x5002, 2).put(0, 6);
    const size_t length = segment.add(payload).bytes.size();
    seal(segment.bytes, udp ? 6 : 16,
         Writer().add(addresses).put(protocol, 2).put(length, 2).bytes);

    Writer ip;
    if (ipv6) {
      ip.put(0x60000000, 4).put(length, 2).put(protocol, 1).put(64, 1).add(addresses);
    } else {
      ip.put(0x4500, 2).put(20 + length, 2).put(0, 4).put(64, 1).put(protocol, 1).put(0, 2);
      seal(ip.add(addresses).bytes, 10, {});
    }
    Writer link;
    link.add(to_mac).add(from_mac);
    if (vlan) link.put(0x8100, 2).put(*vlan, 2);
    return link.put(ipv6 ? 0x86dd : 0x0800, 2).add(ip.bytes).add(segment.bytes).bytes;
  }

  void seal(Bytes& header, size_t field, const Bytes& pseudo_header) const {
    const u16 sum =
        checksums ? internet_checksum(Writer().add(pseudo_header).add(header).bytes) : 0;
    header[field] = sum >> 8;
    header[field + 1] = sum;
  }
};

/// Distinct frames, whose lengths need every amount of padding.
inline std::vector<Bytes> numbered_frames(u32 count) {
  std::vector<Bytes> frames;
  frames.reserve(count);
  for (u32 i = 0; i < count; ++i)
    frames.push_back(Packet{.from_port = u16(i), .payload = std::string(i % 61, 'x')}.frame());
  return frames;
}

struct PcapFile : Writer {
  explicit PcapFile(u32 link = 1, bool big = false, u32 magic = 0xa1b2c3d4) : Writer{big} {
    put(magic, 4).put(2, 2).put(4, 2).put(0, 8).put(262144, 4).put(link, 4);
  }
  PcapFile& packet(const Bytes& stored, u32 fraction = 0, size_t missing = 0) {
    put(1000, 4).put(fraction, 4).put(stored.size(), 4).put(stored.size() + missing, 4).add(stored);
    return *this;
  }
};

struct PcapngFile : Writer {
  PcapngFile& block(u32 type, Writer body) {
    body.bytes.resize(align_up(body.bytes.size(), 4));
    put(type, 4).put(body.bytes.size() + 12, 4).add(body.bytes).put(body.bytes.size() + 12, 4);
    return *this;
  }
  PcapngFile& section(bool big) {
    big_endian = big;
    return block(0x0a0d0d0a, Writer{big}.put(0x1a2b3c4d, 4).put(1, 2).put(0, 2).put(~u64{0}, 8));
  }
  PcapngFile& interface(u16 link, u8 resolution = 6) {
    return block(
        1,
        Writer{big_endian}.put(link, 2).put(0, 6).put(9, 2).put(1, 2).put(resolution, 1).put(0, 7));
  }
  PcapngFile& packet(u32 index, const Bytes& frame, u64 ticks = 0) {
    return block(6, Writer{big_endian}
                        .put(index, 4)
                        .put(ticks >> 32, 4)
                        .put(ticks, 4)
                        .put(frame.size(), 4)
                        .put(frame.size(), 4)
                        .add(frame));
  }
};

}  // namespace softdpa::test
