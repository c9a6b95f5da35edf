#include "nic/capture.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

#include "base/status.h"
#include "card/address.h"

namespace softdpa::nic {
namespace {

struct PcapHeader {
  u32 magic = 0xa1b23c4d;  ///< Times are in nanoseconds.
  u16 major = 2;
  u16 minor = 4;
  u32 reserved[2] = {};
  u32 longest_frame = 65535;
  u32 link_type = 1;  ///< Ethernet.

  bool operator==(const PcapHeader&) const = default;
};

struct PcapRecord {
  u32 seconds;
  u32 nanoseconds;
  u32 stored_length;
  u32 length;
};

timespec time_of_day() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time;
}

card::Mac mac_behind(const roce::Gid& gid) {
  return card::mac_of(card::ipv4_of(gid).value_or(card::Ipv4{}));
}

}  // namespace

Capture::Capture(const std::string& path, Log& log)
    : path_(path),
      log_(log),
      file_(Fd::checked(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600),
                        "cannot write " + path)) {
  flock(file_.get(), LOCK_EX);
  const PcapHeader ours;
  PcapHeader found;
  const ssize_t count = pread(file_.get(), &found, sizeof found, 0);
  if (count <= 0) {
    write_all(file_.get(), path, {reinterpret_cast<const char*>(&ours), sizeof ours});
  } else if (count != sizeof found || found != ours) {
    fail(Status::bad_config, "{} is not a capture of softdpa's, so nothing is added to it", path);
  }
  flock(file_.get(), LOCK_UN);
}

template <class Append>
void Capture::add_record(const timespec& time, const Append& append) {
  const size_t start = buffer_.size();
  buffer_.resize(start + sizeof(PcapRecord));
  append();
  const u32 length = buffer_.size() - start - sizeof(PcapRecord);
  const PcapRecord record{u32(time.tv_sec), u32(time.tv_nsec), length, length};
  std::memcpy(&buffer_[start], &record, sizeof record);
}

[[gnu::noinline]] void Capture::record(const roce::Route& route, const roce::Packet& segment,
                                       const u8* payload) {
  if (!file_) return;
  const timespec time = time_of_day();
  roce::cut_segment(segment, [&](const roce::Packet& packet, u32 offset) {
    add_record(time, [&] {
      append_frame(buffer_, mac_behind(route.source), mac_behind(route.destination), route, packet,
                   payload + offset);
    });
  });
  write_records();
}

void Capture::record(std::span<const u8> frame) {
  if (!file_) return;
  add_record(time_of_day(), [&] { buffer_.insert(buffer_.end(), frame.begin(), frame.end()); });
  write_records();
}

void Capture::write_records() {
  if (syscall(SYS_write, file_.get(), buffer_.data(), buffer_.size()) != std::ssize(buffer_)) {
    log_.write(LogLevel::error, "cannot write {}, so the capture ends here", path_);
    file_ = {};
  }
  buffer_.clear();
}

}  // namespace softdpa::nic
