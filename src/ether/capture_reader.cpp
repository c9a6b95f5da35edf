#include "ether/capture_reader.h"

#include <algorithm>
#include <cmath>

#include "base/status.h"

namespace softdpa::ether {
namespace {

constexpr u32 microsecond_magic = 0xa1b2c3d4;
constexpr u32 nanosecond_magic = 0xa1b23c4d;
constexpr u32 patched_magic = 0xa1b2cd34;  ///< Old Red Hat's, with longer records.
constexpr u32 byte_order_magic = 0x1a2b3c4d;
constexpr u32 file_header_size = 24;

constexpr u32 section_block = 0x0a0d0d0a;
constexpr u32 interface_block = 1;
constexpr u32 old_packet_block = 2;
constexpr u32 simple_packet_block = 3;
constexpr u32 packet_block = 6;
constexpr u32 empty_block_size = 12;

/// Lengths above these are taken for damage.
constexpr u32 longest_record = 16 * MiB;
constexpr u32 most_links = 65536;

bool is_pcap_magic(u32 magic) {
  return magic == microsecond_magic || magic == nanosecond_magic || magic == patched_magic;
}

[[noreturn]] void fail_unknown_format(Frame start) {
  constexpr std::pair<std::string_view, std::string_view> packers[] = {{"\x28\xb5\x2f\xfd", "zstd"},
                                                                       {"\x04\x22\x4d\x18", "lz4"},
                                                                       {"\3757zX", "xz"},
                                                                       {"BZh", "bzip2"}};
  const std::string_view text(reinterpret_cast<const char*>(start.data()), start.size());
  for (const auto& [magic, name] : packers) {
    if (text.starts_with(magic)) {
      fail(Status::not_supported,
           "it is compressed with {}, and only gzip is read; unpack it, into a pipe if it is large",
           name);
    }
  }
  fail(Status::invalid_value, "it is not a pcap or pcapng file");
}

[[noreturn]] void fail_link_type(u16 type) {
  fail(Status::not_supported,
       "it has {}, and only Ethernet and Linux cooked captures can be replayed",
       describe_link_type(type));
}

}  // namespace

template <class T>
T CaptureReader::field(u32 offset) {
  std::array<u8, sizeof(T)> bytes;
  std::memcpy(bytes.data(), &source_.window()[offset], sizeof(T));
  if (swapped_) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

void CaptureReader::fail_damaged(std::string_view what) const {
  fail(Status::invalid_value, "it is damaged at byte {}, after {} packets: {}", source_.position(),
       packets_, what);
}

std::optional<CapturedPacket> CaptureReader::next() {
  std::optional<CapturedPacket> packet;
  while (!packet) {
    if (format_ == Format::unknown ? read_file_header()
        : format_ == Format::pcap  ? read_record(packet)
                                   : read_block(packet)) {
      continue;
    }
    if (!source_.has_ended()) break;
    if (source_.is_cut_off()) fail(Status::io_failed, "it is cut off, after {} packets", packets_);
    if (format_ == Format::unknown) fail(Status::invalid_value, "it is empty");
    break;
  }
  return packet;
}

bool CaptureReader::read_file_header() {
  if (!source_.fill(sizeof(u32))) return false;
  swapped_ = false;
  if (field<u32>(0) == section_block) {
    format_ = Format::pcapng;
    return true;
  }
  swapped_ = !is_pcap_magic(field<u32>(0));
  const u32 magic = field<u32>(0);
  if (!is_pcap_magic(magic)) fail_unknown_format(source_.window());
  if (!source_.fill(file_header_size)) return false;
  if (field<u16>(4) != 2)
    fail(Status::unsupported_version, "it is version {} of pcap, not 2", field<u16>(4));
  const u32 link = field<u32>(20);
  if (!is_replayable(link)) fail_link_type(link);
  ticks_per_second_ = magic == nanosecond_magic ? 1'000'000'000 : 1'000'000;
  if (magic == patched_magic) record_header_size_ = 24;
  links_ = {{.type = u16(link),
             .check_bytes = (link >> 26 & 1) * (link >> 28) * 2,
             .tick = 1.0L / ticks_per_second_}};
  format_ = Format::pcap;
  source_.advance(file_header_size);
  return true;
}

bool CaptureReader::read_record(std::optional<CapturedPacket>& packet) {
  if (!source_.fill(record_header_size_)) return false;
  const u32 stored = field<u32>(8);
  if (stored > longest_record) fail_damaged(fmt::format("a packet claims {} bytes", stored));
  const u32 size = record_header_size_ + stored;
  if (!source_.fill(std::min(size, ByteSource::max_window))) return false;
  packet = make_packet(links_[0], record_header_size_, stored, field<u32>(12),
                       u64{field<u32>(0)} * ticks_per_second_ + field<u32>(4));
  source_.advance(size);
  return true;
}

bool CaptureReader::read_block(std::optional<CapturedPacket>& packet) {
  if (!source_.fill(empty_block_size)) return false;
  const u32 type = field<u32>(0);
  if (type == section_block) {
    swapped_ ^= field<u32>(8) != byte_order_magic;
    if (field<u32>(8) != byte_order_magic) fail_damaged("a section has no byte order");
  }
  const u32 size = field<u32>(4);
  if (size < (type == section_block ? 28 : empty_block_size) || size % 4 != 0)
    fail_damaged(fmt::format("a block claims {} bytes", size));
  if (!source_.fill(std::min(size, ByteSource::max_window))) return false;
  if (size <= ByteSource::max_window && field<u32>(size - 4) != size)
    fail_damaged("a block's two lengths differ");

  if (type == section_block) {
    if (field<u16>(12) != 1)
      fail(Status::unsupported_version, "it is version {} of pcapng, not 1", field<u16>(12));
    links_.clear();
  } else if (type == interface_block) {
    read_interface(std::min(size, ByteSource::max_window));
  } else if (type == packet_block || type == simple_packet_block || type == old_packet_block) {
    packet = read_packet_block(type, size);
  }
  source_.advance(size);
  return true;
}

void CaptureReader::read_interface(u32 size) {
  constexpr u16 resolution_option = 9;
  constexpr u16 check_length_option = 13;
  constexpr u16 epoch_option = 14;
  if (size < 20) fail_damaged("an interface's description is too short");
  if (links_.size() == most_links) fail_damaged("it has too many interfaces");
  Link link{.type = field<u16>(8), .snap_length = field<u32>(12)};
  for (u32 at = 16; at + 8 <= size - 4; at += 4 + align_up(field<u16>(at + 2), 4)) {
    const u16 option = field<u16>(at);
    const u8 value = field<u8>(at + 4);
    if (option == resolution_option)
      link.tick = std::pow(value < 128 ? 10.0L : 2.0L, -(value & 127));
    // The specification has said bits in one place, and bytes in another.
    if (option == check_length_option) link.check_bytes = value < 8 ? value : value / 8;
    if (option == epoch_option && at + 12 <= size) link.epoch = field<i64>(at + 4);
  }
  has_usable_link_ |= is_replayable(link.type);
  links_.push_back(link);
}

CapturedPacket CaptureReader::read_packet_block(u32 type, u32 size) {
  const bool simple = type == simple_packet_block;
  const u32 header_size = simple ? 12 : 28;
  if (size < header_size + 4) fail_damaged("a packet's block is too short");
  const u32 index = simple ? 0 : type == packet_block ? field<u32>(8) : field<u16>(8);
  if (index >= links_.size()) fail_damaged("a packet is from an interface that is not described");
  const Link& link = links_[index];
  if (!has_usable_link_) fail_link_type(link.type);
  const u32 length = field<u32>(header_size - 4);
  const u32 snapped = link.snap_length == 0 ? length : std::min(length, link.snap_length);
  const u32 stored = simple ? snapped : field<u32>(20);
  if (stored > size - header_size - 4) fail_damaged("a packet is longer than its block");
  if (!simple) last_ticks_ = u64{field<u32>(12)} << 32 | field<u32>(16);
  return make_packet(link, header_size, stored, length, last_ticks_);
}

CapturedPacket CaptureReader::make_packet(const Link& link, u32 offset, u32 stored, u32 length,
                                          u64 ticks) {
  using Kind = CapturedPacket::Kind;
  CapturedPacket packet{.number = ++packets_,
                        .stored_length = stored,
                        .length = std::max(length, stored),
                        .link_type = link.type,
                        .seconds = ticks * link.tick + link.epoch};
  const u32 wanted = packet.length - std::min(packet.length, link.check_bytes);
  if (!is_replayable(link.type)) {
    packet.kind = Kind::other_link;
  } else if (stored < wanted) {
    packet.kind = Kind::truncated;
  } else if (wanted > max_frame) {
    packet.kind = Kind::too_long;
  } else {
    packet.frame = as_ethernet(link.type, source_.window().subspan(offset, wanted), own_mac_);
  }
  return packet;
}

}  // namespace softdpa::ether
