#include "ether/byte_source.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/status.h"

namespace softdpa::ether {

ByteSource::ByteSource(const std::string& path)
    : fd_(Fd::checked(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC),
                      "it cannot be opened")),
      bytes_(2 * size_t{max_window}) {
  struct stat status{};
  is_pipe_ = fstat(fd_.get(), &status) == 0 && S_ISFIFO(status.st_mode);
  if (is_pipe_) fcntl(fd_.get(), F_SETPIPE_SZ, int{MiB});  // Only for speed.
}

ByteSource::~ByteSource() {
  if (gzip_) inflateEnd(gzip_.get());
}

void ByteSource::advance(u64 count) {
  const u32 here = std::min<u64>(count, end_ - start_);
  start_ += here;
  skip_ += count - here;
  position_ += count;
}

bool ByteSource::refill(u32 count) {
  while (skip_ != 0 || end_ - start_ < count) {
    std::memmove(bytes_.data(), bytes_.data() + start_, end_ - start_);
    end_ -= std::exchange(start_, 0);
    const std::span<u8> room = std::span(bytes_).subspan(end_, max_window);
    const size_t length = gzip_ ? read_unpacked(room) : read_plain(room);
    if (length == 0) return false;
    end_ += length;
    if (!knows_packing_ && end_ >= 2) {
      knows_packing_ = true;
      if (bytes_[0] == 0x1f && bytes_[1] == 0x8b) start_unpacking();
    }
    start_ = std::min<u64>(skip_, end_);
    skip_ -= start_;
  }
  return true;
}

size_t ByteSource::read_plain(std::span<u8> into) {
  // A named pipe also reads as empty before its writer has come, but has not hung up then.
  if (is_pipe_ && !has_read_) {
    pollfd request{fd_.get(), POLLIN};
    const timespec no_time{};
    if (syscall(SYS_ppoll, &request, 1, &no_time, nullptr, 0) == 0) return 0;
  }
  const long length = TEMP_FAILURE_RETRY(syscall(SYS_read, fd_.get(), into.data(), into.size()));
  if (length < 0 && errno != EAGAIN) fail_errno("it cannot be read");
  has_read_ = true;
  ended_ = length == 0;
  return std::max(length, 0L);
}

void ByteSource::start_unpacking() {
  constexpr int gzip_framing = 16;
  packed_ = bytes_;
  gzip_ = std::make_unique<z_stream>();
  if (inflateInit2(gzip_.get(), MAX_WBITS + gzip_framing) != Z_OK) throw std::bad_alloc();
  gzip_->next_in = packed_.data();
  gzip_->avail_in = std::exchange(end_, 0);
}

size_t ByteSource::read_unpacked(std::span<u8> into) {
  z_stream& stream = *gzip_;
  stream.next_out = into.data();
  stream.avail_out = into.size();
  for (;;) {
    in_member_ |= stream.avail_in != 0;
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result == Z_STREAM_END) {  // Files that were joined have several members.
      in_member_ = false;
      inflateReset(&stream);
    }
    // What came before any damage is handed over first: the error stays.
    if (stream.avail_out != into.size()) return into.size() - stream.avail_out;
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      fail(Status::io_failed, "its gzip data is damaged: {}",
           stream.msg != nullptr ? stream.msg : zError(result));
    }
    if (stream.avail_in != 0) continue;
    stream.next_in = packed_.data();
    stream.avail_in = read_plain(packed_);
    if (stream.avail_in == 0) return 0;
  }
}

}  // namespace softdpa::ether
