#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/file.h"

struct z_stream_s;

namespace softdpa::ether {

/// A window that slides over a file or a pipe, through gzip if it is compressed. It never waits.
class ByteSource : Pinned {
 public:
  static constexpr u32 max_window = 128 * KiB;

  explicit ByteSource(const std::string& path);
  ~ByteSource();

  const Fd& fd() const { return fd_; }
  bool is_pipe() const { return is_pipe_; }

  /// Whether the window has `count` bytes. If not, there are no more yet, or has_ended(). Fails if
  /// the file cannot be read or unpacked.
  bool fill(u32 count) { return (skip_ == 0 && end_ - start_ >= count) || refill(count); }
  /// It stays in place until the next fill().
  std::span<u8> window() { return std::span(bytes_).subspan(start_, end_ - start_); }
  /// This may go past the window.
  void advance(u64 count);

  bool has_ended() const { return ended_; }
  /// At the end: whether that came in the middle of something.
  bool is_cut_off() const { return skip_ != 0 || start_ != end_ || in_member_; }
  /// Of the window, in the unpacked bytes.
  u64 position() const { return position_; }

 private:
  bool refill(u32 count);
  size_t read_plain(std::span<u8> into);
  size_t read_unpacked(std::span<u8> into);
  void start_unpacking();

  Fd fd_;
  bool is_pipe_ = false;
  bool has_read_ = false;
  bool ended_ = false;
  bool knows_packing_ = false;
  bool in_member_ = false;
  std::vector<u8> bytes_;
  u32 start_ = 0;
  u32 end_ = 0;
  u64 skip_ = 0;
  u64 position_ = 0;
  std::vector<u8> packed_;
  std::unique_ptr<z_stream_s> gzip_;
};

}  // namespace softdpa::ether
