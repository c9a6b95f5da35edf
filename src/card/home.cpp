#include "card/home.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::card {
namespace {

namespace fs = std::filesystem;

/// XDG ignores a relative path. We also ignore another user's folder, which sudo may leave in HOME.
std::optional<fs::path> own_folder_in(const char* variable) {
  const char* const value = std::getenv(variable);
  if (value == nullptr || value[0] != '/') return std::nullopt;
  fs::path existing = value;
  struct stat info{};
  while (stat(existing.c_str(), &info) != 0) existing = existing.parent_path();
  if (info.st_uid != geteuid() || access(existing.c_str(), W_OK) != 0) return std::nullopt;
  return value;
}

/// Has the machine's name in it: machines that share a user's files must not share a card.
fs::path default_home() {
  utsname machine{};
  uname(&machine);
  if (const auto state = own_folder_in("XDG_STATE_HOME")) {
    return *state / "softdpa" / machine.nodename;
  }
  if (const auto home = own_folder_in("HOME")) {
    return *home / ".local/state/softdpa" / machine.nodename;
  }
  return fmt::format("/tmp/softdpa-{}", geteuid());
}

Fd open_private_folder(const fs::path& path) {
  const std::string name = printable(path.string());
  const std::string what = fmt::format("cannot use {} as SOFTDPA_HOME", name);
  fs::path partial;
  for (const fs::path& part : path) {
    partial /= part;
    if (access(partial.c_str(), F_OK) != 0 && mkdir(partial.c_str(), 0700) != 0 &&
        errno != EEXIST) {
      fail_errno(what);
    }
  }
  Fd folder = Fd::checked(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), what);
  struct stat info{};
  if (fstat(folder.get(), &info) != 0) fail_errno(what);
  if (info.st_uid != geteuid()) {
    fail(Status::not_permitted, "{}: it belongs to user {}, and this process runs as user {}", what,
         info.st_uid, geteuid());
  }
  if ((info.st_mode & S_IWOTH) != 0) {
    fail(Status::not_permitted, "{}: every user may write to it; make it private with chmod 700",
         what);
  }
  return folder;
}

struct flock one_byte(short type, u64 slot) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(slot), .l_len = 1};
}

std::optional<pid_t> other_holder(const Fd& file, struct flock range, const std::string& resource) {
  if (fcntl(file.get(), F_GETLK, &range) != 0) fail_errno("cannot test a lock on " + resource);
  if (range.l_type == F_UNLCK) return std::nullopt;
  return range.l_pid;
}

}  // namespace

Home::Home(const Settings& settings)
    : path_(settings.home.empty() ? default_home() : fs::absolute(settings.home)) {}

const fs::path& Home::path() {
  const std::lock_guard lock(mutex_);
  folder();
  return path_;
}

std::optional<fs::path> Home::existing(std::string_view name) {
  if (access((path_ / name).c_str(), F_OK) != 0) return std::nullopt;
  return path() / name;
}

std::string Home::socket_path(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return fmt::format("/proc/thread-self/fd/{}/{}", folder(), name);
}

std::unique_ptr<Claim> Home::claim(const std::string& resource, u64 slot) {
  const std::lock_guard lock(mutex_);
  LockFile& file = lock_file(resource);
  if (file.held.contains({getpid(), slot})) return nullptr;
  struct flock range = one_byte(F_WRLCK, slot);
  if (fcntl(file.fd.get(), F_SETLK, &range) != 0) {
    if (errno == EAGAIN || errno == EACCES) return nullptr;
    fail_errno(fmt::format("cannot lock {} in {}", resource, printable(path_.string())));
  }
  return std::unique_ptr<Claim>(new Claim(*this, file, slot));
}

std::optional<pid_t> Home::holder(const std::string& resource, u64 slot) {
  const std::lock_guard lock(mutex_);
  const LockFile& file = lock_file(resource);
  if (file.held.contains({getpid(), slot})) return getpid();
  return other_holder(file.fd, one_byte(F_WRLCK, slot), resource);
}

std::optional<pid_t> Home::any_holder(const std::string& resource) {
  const std::lock_guard lock(mutex_);
  const LockFile& file = lock_file(resource);
  const auto own = file.held.lower_bound({getpid(), 0});
  if (own != file.held.end() && own->first == getpid()) return getpid();
  return other_holder(file.fd, {.l_type = F_WRLCK, .l_whence = SEEK_SET}, resource);
}

int Home::folder() {
  if (!folder_) folder_ = open_private_folder(path_);
  return folder_.get();
}

Home::LockFile& Home::lock_file(const std::string& resource) {
  LockFile& file = lock_files_[resource];
  if (!file.fd) {
    const std::string name = resource + ".lock";
    const std::string what = "cannot open " + printable((path_ / name).string());
    file.fd = Fd::checked(
        openat(folder(), name.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), what);
  }
  return file;
}

Claim::Claim(Home& home, Home::LockFile& file, u64 slot)
    : home_(home), file_(file), slot_(slot), owner_(getpid()) {
  file_.held.insert({owner_, slot_});
}

Claim::~Claim() {
  if (owner_ != getpid()) return;
  const std::lock_guard lock(home_.mutex_);
  struct flock range = one_byte(F_UNLCK, slot_);
  fcntl(file_.fd.get(), F_SETLK, &range);
  file_.held.erase({owner_, slot_});
}

}  // namespace softdpa::card
