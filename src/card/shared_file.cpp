#include "card/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {

void* map_shared_file(Home& home, std::string_view name, size_t size) {
  const std::string path = home.path() / name;
  const std::string what = "cannot share " + printable(path);
  const Fd file =
      Fd::checked(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), what);
  // With a hole in the file, a full disk would kill whoever stored there.
  if (lseek(file.get(), 0, SEEK_END) < static_cast<off_t>(size)) {
    errno = posix_fallocate(file.get(), 0, static_cast<off_t>(size));
    if (errno != 0) fail_errno(what);
  }
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) fail_errno(what);
  return memory;
}

void unmap_shared_file(void* memory, size_t size) {
  munmap(memory, size);
}

}  // namespace softdpa::card
