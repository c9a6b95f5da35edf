#include "base/file.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/status.h"

namespace softdpa {

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

Fd Fd::checked(int fd, std::string_view what) {
  if (fd < 0) fail_errno(what);
  return Fd(fd);
}

std::string read_all(int fd, std::string_view name, u64 limit) {
  std::string bytes;
  std::array<char, 16 * KiB> chunk;
  for (;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(fd, chunk.data(), chunk.size()));
    if (count < 0) fail_errno(fmt::format("cannot read {}", name));
    if (count == 0) return bytes;
    bytes.append(chunk.data(), count);
    if (bytes.size() > limit) fail(Status::too_big, "{} is larger than {} bytes", name, limit);
  }
}

void write_all(int fd, std::string_view name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) fail_errno(fmt::format("cannot write {}", name));
    bytes.remove_prefix(count);
  }
}

std::string read_file(const std::filesystem::path& path, u64 limit) {
  const std::string what = "cannot read " + path.string();
  return read_all(Fd::checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), what).get(), path.string(),
                  limit);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::string what = "cannot write " + path.string();
  const Fd file =
      Fd::checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), what);
  write_all(file.get(), path.string(), bytes);
}

TempDir::TempDir() {
  const char* const chosen = std::getenv("TMPDIR");
  const std::filesystem::path parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = std::filesystem::absolute(parent / "softdpa-XXXXXX");
  const std::string what = "cannot make a folder in " + parent.string();
  if (mkdtemp(name.data()) == nullptr) fail_errno(what);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path installed_prefix() {
  static const char anchor = 0;
  Dl_info info{};
  link_map* module = nullptr;
  dladdr1(&anchor, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  const bool in_library = module != nullptr && module->l_name[0] != '\0';
  return std::filesystem::canonical(in_library ? module->l_name : "/proc/self/exe")
      .parent_path()
      .parent_path();
}

}  // namespace softdpa
