#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "base/types.h"

namespace softdpa {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  /// Takes the result of a system call, and fails with errno's text after `what` if it is negative.
  static Fd checked(int fd, std::string_view what);

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// Everything up to the end of the file. `name` is for messages. Fails past `limit` bytes.
std::string read_all(int fd, std::string_view name, u64 limit = 4 * GiB);
void write_all(int fd, std::string_view name, std::string_view bytes);

std::string read_file(const std::filesystem::path& path, u64 limit = 4 * GiB);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A fresh folder under TMPDIR, removed with its contents at the end of the scope.
class TempDir : Pinned {
 public:
  TempDir();
  ~TempDir();
  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// The prefix that this code was loaded from: the parent of its bin/, lib/ or tools/ folder.
std::filesystem::path installed_prefix();

}  // namespace softdpa
