#include "debug/hub.h"

#include <sys/random.h>
#include <unistd.h>

#include <cstdlib>

#include "base/status.h"
#include "base/text.h"
#include "base/unix_socket.h"
#include "gdb/packets.h"

namespace softdpa::debug {

u64 Hub::token_of(const std::shared_ptr<dpa::Process>& process) {
  return opened(process).token;
}

std::shared_ptr<const Wreck> Hub::wreck_of(const std::shared_ptr<dpa::Process>& process) {
  const std::lock_guard lock(mutex_);
  return record_of(process).wreck;
}

std::string_view Hub::answer(std::string_view errand) {
  const std::vector<std::string_view> words = split(errand, " ");
  for (const Record& record : opened_records()) {
    if (words.size() < 2 || parse_digits(words[1], 16) != record.token) continue;
    if (words.size() == 2) return record.attendant->answer({});
    if (Fd socket = connect_to(surroundings_.home.socket_path(words[2])))
      return record.attendant->answer(std::move(socket));
  }
  return gdb::verdict::unknown;
}

void Hub::notice(const check::Report& report) {
  if (report.level == Level::note || report.finding.fatal) return;
  for (const Record& record : opened_records()) record.attendant->controller().notice(report);
}

void Hub::before_exit() {
  for (const std::shared_ptr<dpa::Process>& process : machine_.processes.all()) {
    if (dpa::Debugger* const debugger = process->debugger()) debugger->before_end(nullptr);
  }
}

void Hub::started(const std::shared_ptr<dpa::Process>& process, std::string_view app) {
  const Settings& settings = machine_.environment.settings;
  if (settings.debug == "off" || (!settings.debug_app.empty() && settings.debug_app != app)) return;
  const Record record = opened(process);
  const char* const launcher = std::getenv(gdb::launcher_variable);
  if (settings.debug != "token")
    record.attendant->arm(settings.debug == "kernel", launcher == nullptr ? "" : launcher);
  if (launcher != nullptr) return;
  fmt::print(
      stderr, "softdpa: app {} of process {} has the debug token {:#x}{}\n", printable(app),
      getpid(), record.token,
      settings.debug == "token"
          ? ""
          : fmt::format(", and will wait for dpa-gdbserver at its first {}", settings.debug));
}

void Hub::crashed(dpa::Process& process, const dpa::Activation* culprit, Finding& cause) {
  // A PCC program has no activations, and writes a file of its own.
  const std::vector<std::shared_ptr<dpa::Activation>> activations = process.activations();
  if (activations.empty()) return;
  const auto wreck = std::make_shared<Wreck>(process, culprit, cause, surroundings_.reporter);
  if (machine_.environment.settings.crash_files) wreck->leave_files(process, cause);
  const std::lock_guard lock(mutex_);
  record_of(activations.front()->shared_process()).wreck = wreck;
}

Hub::Record& Hub::record_of(const std::shared_ptr<dpa::Process>& process) {
  std::erase_if(records_, [](const auto& entry) { return entry.first.expired(); });
  return records_[process];
}

Hub::Record Hub::opened(const std::shared_ptr<dpa::Process>& process) {
  const std::lock_guard lock(mutex_);
  Record& record = record_of(process);
  if (!record.attendant) record.attendant = std::make_shared<Attendant>(process, surroundings_);
  while (record.token == 0) {
    if (getrandom(&record.token, sizeof record.token, 0) < 0) fail_errno("getrandom");
  }
  return record;
}

std::vector<Hub::Record> Hub::opened_records() {
  std::vector<Record> found;
  const std::lock_guard lock(mutex_);
  for (const auto& [process, record] : records_) {
    if (record.token != 0) found.push_back(record);
  }
  return found;
}

}  // namespace softdpa::debug
