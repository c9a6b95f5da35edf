#pragma once

#include <vector>

#include "base/file.h"
#include "base/log.h"
#include "roce/wire.h"

namespace softdpa::nic {

/// Appends the frames that a process sends to a pcap file. Each segment is one write, so several
/// processes can share the file, and one that is killed leaves it whole.
class Capture {
 public:
  /// Fails if the file cannot be written, or holds something else.
  Capture(const std::string& path, Log& log);

  void record(const roce::Route& route, const roce::Packet& segment, const u8* payload);
  void record(std::span<const u8> frame);

 private:
  template <class Append>
  void add_record(const timespec& time, const Append& append);
  void write_records();

  std::string path_;
  Log& log_;
  Fd file_;
  std::vector<u8> buffer_;
};

}  // namespace softdpa::nic
