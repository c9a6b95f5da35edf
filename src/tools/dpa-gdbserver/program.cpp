#include "program.h"

#include <unistd.h>

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "base/unix_socket.h"
#include "check/inquiry.h"
#include "gdb/link.h"

namespace softdpa::gdb {
namespace {

constexpr std::chrono::seconds patience_with_program{20};

}  // namespace

Program::Program(card::Home& home, u64 token) : home_(home), token_(token) {
  // A quick round first, so that a bystander that does not answer costs little.
  for (const Nanoseconds patience :
       {Nanoseconds(std::chrono::milliseconds(200)), Nanoseconds(patience_with_program)}) {
    for (const pid_t process : check::processes_with_desks(home)) {
      const std::string answer = ask(process, "", patience);
      if (answer != verdict::accepted && answer != verdict::busy && answer != verdict::ended)
        continue;
      pid_ = process;
      require_accepted(answer);
      return;
    }
  }
  fail(Status::not_found,
       "no DPA process has that token, among those of this user with the home {}; a token is good "
       "for one run only",
       printable(home.path().string()));
}

bool Program::lives() const {
  return std::ranges::count(check::processes_with_desks(home_), pid_) != 0;
}

Fd Program::attach() const {
  const std::string name = fmt::format("gdb-{}", getpid());
  const std::string path = home_.socket_path(name);
  const Fd listener = listen_at(path);
  const std::string answer = ask(pid_, name, patience_with_program);
  unlink(path.c_str());
  require_accepted(answer);
  return accept_from(listener);
}

std::string Program::ask(pid_t process, std::string_view socket, Nanoseconds patience) const {
  try {
    return check::send_errand(home_, process,
                              fmt::format("{} {:x} {}", errand_topic, token_, socket), patience);
  } catch (const Error&) {
    return {};
  }
}

void Program::require_accepted(std::string_view answer) const {
  if (answer == verdict::accepted) return;
  if (answer.empty()) fail(Status::timed_out, "process {} does not answer", pid_);
  fail(Status::bad_state, "that DPA process, in process {}, {}", pid_,
       answer == verdict::busy ? "has a debugger already" : "has ended");
}

}  // namespace softdpa::gdb
