#include "debug/attendant.h"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "base/status.h"
#include "base/thread.h"
#include "base/unix_socket.h"
#include "debug/stopped_process.h"
#include "gdb/session.h"

namespace softdpa::debug {

void Attendant::arm(bool stops_at_kernel, std::filesystem::path launcher) {
  const std::lock_guard lock(mutex_);
  launcher_ = std::move(launcher);
  has_gdb_ = !launcher_.empty();
  start(stops_at_kernel);
}

std::string_view Attendant::answer(Fd socket) {
  const std::shared_ptr<dpa::Process> process = process_.lock();
  const std::lock_guard lock(mutex_);
  if (!process || process->has_ended()) return gdb::verdict::ended;
  if (has_gdb_) return gdb::verdict::busy;
  if (!socket) return gdb::verdict::accepted;
  if (!is_attending_ && !start(false)) return gdb::verdict::ended;
  has_gdb_ = true;
  caller_ = std::move(socket);
  controller_.interrupt();
  return gdb::verdict::accepted;
}

bool Attendant::start(bool stops_at_kernel) {
  const std::shared_ptr<dpa::Process> process = process_.lock();
  is_attending_ = process && controller_.engage(stops_at_kernel);
  if (!is_attending_) return false;
  start_service_thread("softdpa-gdb", [self = shared_from_this(), process] {
    self->attend(*process);
  }).detach();
  return true;
}

void Attendant::attend(dpa::Process& process) {
  Fd socket;  // It closes last, so whoever sees that can attach again.
  try {
    if (const std::optional<Event> first = await_gdb(process, socket))
      converse(process, socket, *first);
  } catch (const std::exception& error) {
    process.machine().environment.log.write(LogLevel::warning, "the debugger gave up: {}",
                                            error.what());
  }
  const std::lock_guard lock(mutex_);
  controller_.release();
  is_attending_ = has_gdb_ = false;
  caller_ = {};
  launcher_.clear();
}

std::optional<Event> Attendant::await_gdb(dpa::Process& process, Fd& socket) {
  std::optional<Event> first;
  while (!first || !socket) {
    await_input({&controller_.bell()}, Standstill::renewal_period);
    if (std::optional<Event> event = controller_.take_event()) first = std::move(event);
    if (first && first->stop.is_end()) return std::nullopt;
    const std::lock_guard lock(mutex_);
    if (caller_) socket = std::move(caller_);
    if (!first || launcher_.empty()) continue;
    socket = call_launcher(process, *first);
    if (!socket) return std::nullopt;  // Another process or context came first.
  }
  return first;
}

Fd Attendant::call_launcher(const dpa::Process& process, const Event& event) const {
  Fd socket = connect_to(launcher_ / gdb::launcher_socket);
  if (!socket) return {};
  const gdb::Greeting greeting{fmt::format("device-{}.elf", gettid()), event.kernel};
  write_file(launcher_ / greeting.elf_name, process.program().elf().bytes());
  send_packets(socket, greeting.to_text());
  return socket;
}

void Attendant::converse(dpa::Process& process, const Fd& socket, const Event& first) {
  StoppedProcess target(process, controller_);
  gdb::Session session(target, target.take_in(first), !launcher_.empty());
  while (!session.is_over()) {
    if (await_input({&socket, &controller_.bell()}, Standstill::renewal_period) == &socket) {
      const std::string bytes = receive_packet(socket);
      if (bytes.empty()) return;
      send_packets(socket, session.receive(bytes));
      if (target.is_to_die()) kill(getpid(), SIGKILL);
    }
    const std::optional<Event> event = controller_.take_event();
    if (!event) continue;
    gdb::Stop stop = target.take_in(*event);
    // gdb has the program's terminal, where all but a fatal error have been reported.
    if (!launcher_.empty() && stop.signal == gdb::Signal::trap) stop.text.clear();
    send_packets(socket, session.report(std::move(stop)));
    if (event->stop.is_end()) return;
  }
}

}  // namespace softdpa::debug
