#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa {
namespace {

std::span<u8> map_whole_file(const std::filesystem::path& path, std::optional<size_t> new_size) {
  const std::string what = "cannot map " + printable(path.string());
  const Fd file = Fd::checked(open(path.c_str(), (new_size ? O_RDWR : O_RDONLY) | O_CLOEXEC), what);
  if (new_size && ftruncate(file.get(), static_cast<off_t>(*new_size)) != 0) fail_errno(what);
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (size < 0) fail_errno(what);
  if (size == 0) return {};
  void* const memory =
      mmap(nullptr, size, new_size ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) fail_errno(what);
  return {static_cast<u8*>(memory), static_cast<size_t>(size)};
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path) : bytes_(map_whole_file(path, {})) {}

MappedFile::MappedFile(const std::filesystem::path& path, size_t size)
    : bytes_(map_whole_file(path, size)) {}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

bool MappedFile::reserve(size_t offset, size_t size) const {
  const int error = errno;
  const size_t start = align_down(offset, getpagesize());
  // Linux before 5.14 cannot tell.
  const bool has_room =
      madvise(bytes_.data() + start, offset + size - start, MADV_POPULATE_WRITE) == 0 ||
      errno == EINVAL;
  errno = error;
  return has_room;
}

void MappedFile::discard() const {
  madvise(bytes_.data(), bytes_.size(), MADV_REMOVE);
}

}  // namespace softdpa
