#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/status.h"

namespace softdpa {
namespace {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> c_string_array(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

/// A file in memory: unlike a pipe it never fills, so nobody has to drain it.
Fd capture_file() {
  Fd file = Fd::checked(memfd_create("output", MFD_CLOEXEC), "memfd_create");
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string captured_text(const Fd& file) {
  struct stat info{};
  if (!file || fstat(file.get(), &info) != 0) return {};
  std::string text(info.st_size, '\0');
  text.resize(std::max<ssize_t>(0, pread(file.get(), text.data(), text.size(), 0)));
  return text;
}

}  // namespace

Subprocess::Subprocess(const Command& command) {
  if (command.arguments.empty()) fail(Status::invalid_value, "no command to run");
  const std::vector<std::string> environment = environment_with(command.environment);
  if (command.capture) {
    out_ = capture_file();
    err_ = capture_file();
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (command.capture) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out_.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err_.get(), STDERR_FILENO);
  }
  if (!command.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }
  const int error =
      posix_spawnp(&pid_, command.arguments[0].c_str(), &actions, nullptr,
                   c_string_array(command.arguments).data(), c_string_array(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    fail_errno("cannot run " + command.arguments[0]);
  }
}

Subprocess::~Subprocess() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

Outcome Subprocess::output() const {
  return {.out = captured_text(out_), .err = captured_text(err_)};
}

Outcome Subprocess::wait() {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0)) < 0) fail_errno("waitpid");
  pid_ = 0;
  Outcome outcome = output();
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}

}  // namespace softdpa
