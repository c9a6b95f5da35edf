// SOFTDPA_HOME: what the processes that see one card share.
//
// Whatever only one process may have (a block of QP numbers, a port, a role) is one byte of a lock
// file there. The locks are POSIX record locks, so they end with their process, however it ends,
// and a forked child has none of them. The kernel gives such locks to a whole process and drops
// them all when any descriptor of the file is closed: hence one Home for each folder in a process,
// which keeps the files open and knows what the process holds.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/file.h"
#include "base/settings.h"

namespace softdpa::card {

class Claim;

/// Safe from any thread. Nothing is made on disk until it is needed; whichever call needs it
/// fails if the folder cannot be made, or is not the user's alone.
class Home : Pinned {
 public:
  explicit Home(const Settings& settings);

  const std::filesystem::path& path();

  /// The path of that file, if it exists. Makes nothing.
  std::optional<std::filesystem::path> existing(std::string_view name);

  /// A path to `name` in the folder that fits a sockaddr_un however deep the folder lies. It is
  /// only good in this process.
  std::string socket_path(std::string_view name);

  /// Takes number `slot` of `resource`, a plain word such as "qp-blocks". Null if any process,
  /// this one included, has it. The Home must outlive the claim.
  std::unique_ptr<Claim> claim(const std::string& resource, u64 slot);

  /// The process that has it, if any: 0 if that is in another PID namespace.
  std::optional<pid_t> holder(const std::string& resource, u64 slot);
  /// The same for any slot.
  std::optional<pid_t> any_holder(const std::string& resource);

 private:
  friend class Claim;

  struct LockFile {
    Fd fd;
    std::set<std::pair<pid_t, u64>> held;  ///< With the PID, so a forked child starts with none.
  };

  int folder();
  LockFile& lock_file(const std::string& resource);

  std::filesystem::path path_;
  std::mutex mutex_;
  Fd folder_;
  std::map<std::string, LockFile> lock_files_;
};

/// Ownership of one slot, until this is destroyed or the process ends.
class Claim : Pinned {
 public:
  ~Claim();
  u64 slot() const { return slot_; }

 private:
  friend class Home;
  Claim(Home& home, Home::LockFile& file, u64 slot);

  Home& home_;
  Home::LockFile& file_;
  u64 slot_;
  pid_t owner_;
};

}  // namespace softdpa::card
