// Reads pcap and pcapng files (draft-ietf-opsawg-pcap and -pcapng) in constant memory. libpcap
// would block on a pipe, and refuses a file whose interfaces differ in link type, as Wireshark's
// do.
#pragma once

#include <optional>

#include "ether/byte_source.h"
#include "ether/link_types.h"

namespace softdpa::ether {

struct CapturedPacket {
  enum class Kind { whole, truncated, too_long, other_link };

  Kind kind = Kind::whole;
  Frame frame;     ///< If it is whole. It lasts until the next packet is read.
  u64 number = 0;  ///< From 1, as Wireshark counts.
  u32 stored_length = 0;
  u32 length = 0;
  u16 link_type = 0;
  long double seconds = 0;
};

/// Its failures' messages name the cause, and leave the file's name to the caller.
class CaptureReader {
 public:
  /// A cooked capture has no destination addresses: its unicast frames are sent to `own_mac`.
  CaptureReader(const std::string& path, const card::Mac& own_mac)
      : source_(path), own_mac_(own_mac) {}

  const ByteSource& source() const { return source_; }

  /// Nothing at the end, or while a pipe is empty: see source().has_ended().
  std::optional<CapturedPacket> next();

 private:
  enum class Format { unknown, pcap, pcapng };
  struct Link {
    u16 type = 0;
    u32 snap_length = 0;
    u32 check_bytes = 0;  ///< Of the frame check sequence, if that was kept.
    long double tick = 1e-6L;
    long double epoch = 0;
  };

  template <class T>
  T field(u32 offset);
  bool read_file_header();
  bool read_record(std::optional<CapturedPacket>& packet);
  bool read_block(std::optional<CapturedPacket>& packet);
  void read_interface(u32 size);
  CapturedPacket read_packet_block(u32 type, u32 size);
  CapturedPacket make_packet(const Link& link, u32 offset, u32 stored, u32 length, u64 ticks);
  [[noreturn]] void fail_damaged(std::string_view what) const;

  ByteSource source_;
  card::Mac own_mac_;
  Format format_ = Format::unknown;
  bool swapped_ = false;
  bool has_usable_link_ = false;
  u32 record_header_size_ = 16;
  u32 ticks_per_second_ = 0;
  std::vector<Link> links_;
  u64 packets_ = 0;
  u64 last_ticks_ = 0;
};

}  // namespace softdpa::ether
