#include "child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <thread>

#include "base/status.h"
#include "base/task_status.h"
#include "base/text.h"
#include "options.h"

namespace softdpa::tool {
namespace {

using namespace std::chrono_literals;

std::optional<pid_t> parent_of(u64 pid) {
  const std::optional<TaskStatus> task = status_of_task(std::to_string(pid));
  return task ? std::optional(task->parent) : std::nullopt;
}

void signal_descendants(int signal) {
  for (const pid_t pid : descendants_of(getpid())) kill(pid, signal);
}

}  // namespace

std::vector<pid_t> descendants_of(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::optional<u64> pid = parse_size(entry.path().filename().string());
    if (const auto parent = pid ? parent_of(*pid) : std::nullopt) children.emplace(*parent, *pid);
  }
  std::vector<pid_t> found{root};
  for (size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

void execute(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  const int error = errno;
  fmt::print(stderr, "softdpa: cannot run {}: {}\n", printable(command[0]), std::strerror(error));
  _exit(error == ENOENT ? not_found_status : cannot_execute_status);
}

sigset_t forwarded_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
    sigaddset(&signals, signal);
  }
  return signals;
}

Child::Child(const std::vector<std::string>& command, Kind kind)
    : kind_(kind), awaited_(forwarded_signals()) {
  sigaddset(&awaited_, SIGCHLD);
  std::signal(SIGCHLD, SIG_DFL);  // If it was ignored, there would be no status to wait for.
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &awaited_, &mask);
  if (kind == Kind::wrapper) mask = forwarded_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // Orphans stay among our descendants.
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) fail_errno("cannot start a process");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(failure_status);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  execute(command);
}

std::optional<int> Child::wait(std::optional<Nanoseconds> deadline) {
  for (reap(); !wait_status_; reap()) {
    const Nanoseconds left = deadline ? *deadline - HostClock().now() : 1h;
    if (left <= 0s) return std::nullopt;
    const timespec limit{left / 1s, (left % 1s).count()};
    siginfo_t info{};
    const int signal = sigtimedwait(&awaited_, &info, &limit);
    told_to_end_ |= signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
    // The terminal signals the whole group, but tells only a session's leader of a hang-up.
    const bool only_to_us =
        info.si_code != SI_KERNEL || (signal == SIGHUP && getsid(0) == getpid());
    if (signal > 0 && signal != SIGCHLD && only_to_us) forward(signal);
  }
  return WIFEXITED(*wait_status_) ? WEXITSTATUS(*wait_status_) : 128 + WTERMSIG(*wait_status_);
}

void Child::end_all() {
  signal_descendants(SIGTERM);
  const Nanoseconds start = HostClock().now();
  // The limit is for a process that we may not signal, such as one started through sudo.
  while (reap() && HostClock().now() < start + 10s) {
    if (HostClock().now() > start + 1s) signal_descendants(SIGKILL);
    std::this_thread::sleep_for(10ms);
  }
}

void Child::share_interruption() const {
  if (!wait_status_ || !WIFSIGNALED(*wait_status_) || WTERMSIG(*wait_status_) != SIGINT) return;
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
  sigprocmask(SIG_UNBLOCK, &awaited_, nullptr);
}

bool Child::reap() {
  for (;;) {
    int status = 0;
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended <= 0) return ended == 0;
    if (ended == pid_) wait_status_ = status;
  }
}

void Child::forward(int signal) {
  if (kind_ == Kind::command) {
    kill(pid_, signal);
    return;
  }
  for (; !wait_status_; reap()) {  // The wrapper may not have started the command yet.
    if (const std::vector<pid_t> below = descendants_of(pid_); !below.empty()) {
      kill(below.front(), signal);
      return;
    }
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace softdpa::tool
