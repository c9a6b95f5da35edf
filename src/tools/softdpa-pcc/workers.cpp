#include "workers.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "base/status.h"
#include "options.h"

namespace softdpa::pcc_tool {
namespace {

[[noreturn]] void be_child(pid_t parent, int out, const std::function<Outcome()>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(failure_status);
  try {
    const Outcome outcome = work();
    write_all(out, "a run's results", outcome.out);
    _exit(outcome.status);
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "softdpa: %s\n", exception.what());
    _exit(failure_status);
  }
}

}  // namespace

void run_in_children(u64 count, u32 width, const std::function<Outcome(u64)>& work,
                     const std::function<void(u64, const Outcome&)>& done) {
  const pid_t parent = getpid();
  std::map<pid_t, std::pair<u64, Fd>> running;
  for (u64 next = 0; next < count || !running.empty();) {
    if (next < count && running.size() < width) {
      Fd out = Fd::checked(memfd_create("results", MFD_CLOEXEC), "memfd_create");
      const pid_t child = fork();
      if (child < 0) fail_errno("fork");
      if (child == 0) be_child(parent, out.get(), [&] { return work(next); });
      running[child] = {next++, std::move(out)};
      continue;
    }
    int status = 0;
    const pid_t ended = wait(&status);
    if (ended < 0 && errno != EINTR) fail_errno("wait");
    const auto entry = running.extract(ended);
    if (entry.empty()) continue;
    const auto& [n, out] = entry.mapped();
    lseek(out.get(), 0, SEEK_SET);
    done(n, {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
             read_all(out.get(), "a run's results")});
  }
}

}  // namespace softdpa::pcc_tool
