// Build scripts for the DPA hard-code /opt/mellanox. bubblewrap shows the prefix there in a private
// mount namespace. A mount needs a folder to cover, and we may make none on the real file system,
// so each folder on the way is replaced by one in memory that shows the same entries.
#include <unistd.h>

#include <algorithm>

#include "base/status.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "child.h"
#include "commands.h"
#include "environment.h"

namespace softdpa::tool {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

/// Shows what `folder` really holds, apart from the names in `replaced`.
void show_entries(Words& words, const fs::path& folder, const Words& replaced) {
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const fs::path& path = entry.path();
    if (std::ranges::count(replaced, path.filename().string()) != 0) continue;
    append(words, entry.is_symlink() ? Words{"--symlink", fs::read_symlink(path), path}
                                     : Words{"--dev-bind", path, path});
  }
}

Words mounts() {
  Words words;
  const bool plain_opt = fs::is_directory(fs::symlink_status("/opt"));
  if (plain_opt) {
    append(words, {"--dev-bind", "/", "/"});
  } else {
    show_entries(words, "/", {"opt"});
  }
  append(words, {"--tmpfs", "/opt"});
  show_entries(words, "/opt", {"mellanox"});
  show_entries(words, "/opt/mellanox", {"doca", "flexio"});
  for (const char* place : sdk_places) append(words, {"--bind", installed_prefix(), place});
  // What was written to a folder in memory would be lost without a word.
  append(words, {"--remount-ro", "/opt"});
  if (!plain_opt) append(words, {"--remount-ro", "/"});
  return words;
}

Outcome try_bubblewrap(Words words) {
  words.emplace_back("--version");
  try {
    return run({.arguments = words});
  } catch (const Error& error) {
    fail(Status::not_found, "{}; `softdpa shell` needs the package bubblewrap", error.what());
  }
}

/// The command line that starts a second softdpa in the namespace, once that is seen to work. Root
/// needs no user namespace, except in a container that withholds the right to mount.
Words softdpa_in_namespace() {
  std::string complaint;
  for (const Words& extra : {Words{}, Words{"--unshare-user"}}) {
    Words words{"bwrap", "--die-with-parent"};
    append(words, extra);
    append(words, mounts());
    append(words, {"--", "/opt/mellanox/doca/bin/softdpa"});
    const Outcome outcome = try_bubblewrap(words);
    if (outcome.status == 0) return words;
    complaint = outcome.err;
  }
  fail(Status::not_permitted,
       "cannot make the mount namespace that shows /opt/mellanox:\n"
       "  {}\n"
       "User namespaces are probably off. Check the sysctls user.max_user_namespaces,\n"
       "kernel.unprivileged_userns_clone and kernel.apparmor_restrict_unprivileged_userns, or the\n"
       "container's seccomp profile. Without them, run this once as root:\n"
       "  {} link-opt\n"
       "and then use `softdpa run`, which sets the same paths.",
       printable(trim(complaint)), printable(shell_quoted(installed_prefix() / "bin/softdpa")));
}

}  // namespace

int shell_command(const Options& options) {
  prepare_environment(options);
  Words words = softdpa_in_namespace();
  append(words, {"enter", "--"});
  append(words, options.command);
  return *Child(words, Child::Kind::wrapper).wait();
}

int enter_command(const Options& options) {
  const sigset_t signals = forwarded_signals();
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  if (!options.command.empty()) execute(options.command);
  if (isatty(STDIN_FILENO) == 1) {
    fmt::print(stderr, "softdpa is at /opt/mellanox/doca in this shell. Type exit to leave.\n");
  }
  const char* const shell = std::getenv("SHELL");
  execute({shell != nullptr && *shell != '\0' ? shell : "/bin/sh"});
}

}  // namespace softdpa::tool
