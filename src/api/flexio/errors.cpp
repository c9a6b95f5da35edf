#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "check/report.h"
#include "objects.h"

using namespace softdpa;
using namespace softdpa::flex;

namespace {

std::string crash_text(const dpa::Fate& fate) {
  if (fate.code() == dpa::Fate::alive) fail(Status::bad_state, "the process has not ended");
  const std::string head =
      fmt::format("softdpa crash data, version 1\nstatus: {:#x}\n", fate.code());
  std::optional<Finding> cause = fate.cause();
  if (!cause) return head + "device code called flexio_dev_process_finish\n";
  for (Detail& detail : cause->details) {
    if (detail.host_call.function != nullptr) detail.frame.function = detail.host_call.function;
  }
  return head + check::to_text({level_of(cause->rule), *cause}, false);
}

/// Anybody can put a link in the temporary folder, so there the file must be new.
Fd create_crash_file(const std::filesystem::path& name) {
  constexpr int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
  const int fd = open(name.c_str(), flags | O_TRUNC, 0666);
  if (fd >= 0 || name.is_absolute()) return Fd::checked(fd, "cannot write " + name.string());
  const std::filesystem::path other = std::filesystem::temp_directory_path() / name.filename();
  return Fd::checked(open(other.c_str(), flags | O_EXCL, 0600), "cannot write " + other.string());
}

}  // namespace

int flexio_err_status_get(flexio_process* process) {
  if (process == nullptr) return 0;
  return guarded_value<int>(-1, [&] { return live(process).state().fate.code(); });
}

int flexio_err_handler_fd(flexio_process* process) {
  return guarded_value<int>(-1, [&] { return live(process).state().fate.descriptor(); });
}

flexio_status flexio_crash_data(flexio_process* process, const char* outfile) {
  return flexio_guarded([&] {
    const std::string text = crash_text(live(process).state().fate);
    dpa::Stream().write(text);
    const std::string name =
        fmt::format("{}.{}.crash", outfile == nullptr ? "flexio_dev" : outfile, getpid());
    write_all(create_crash_file(name).get(), name, text);
  });
}
