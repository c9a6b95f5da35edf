#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "objects.h"
#include "runtime/debugger.h"

using namespace softdpa;
using namespace softdpa::flex;

namespace {

/// Null if it finished by itself.
std::shared_ptr<const debug::Wreck> wreck_of(const Process& process) {
  if (process.state().fate.code() == dpa::Fate::alive)
    fail(Status::bad_state, "the process has not ended");
  return runtime::debug_hub().wreck_of(process.core());
}

std::string crash_text(const Process& process) {
  if (const auto wreck = wreck_of(process)) return wreck->text(*process.core());
  return debug::crash_heading(dpa::Fate::finished) +
         "device code called flexio_dev_process_finish\n";
}

std::string crash_file_name(const char* outfile, const char* ending) {
  return fmt::format("{}.{}.{}", outfile == nullptr ? dpa::flexio_words.crash_files : outfile,
                     getpid(), ending);
}

/// Anybody can put a link in the temporary folder, so none is followed, and in falling back on
/// that folder the file must be new.
Fd create_crash_file(const std::filesystem::path& name) {
  constexpr int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
  const int fd = open(name.c_str(), flags | O_TRUNC, 0600);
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
    const std::string text = crash_text(live(process));
    dpa::Stream().write(text);
    const std::string name = crash_file_name(outfile, "crash");
    write_all(create_crash_file(name).get(), name, text);
  });
}

flexio_status flexio_coredump_create(flexio_process* process, const char* outfile) {
  return flexio_guarded([&] {
    const auto wreck = wreck_of(live(process));
    if (!wreck) fail(Status::bad_state, "the process finished with no error, and has no threads");
    const std::string name = crash_file_name(outfile, "core");
    wreck->write_core(*live(process).core(), create_crash_file(name), name);
  });
}

uint64_t flexio_process_udbg_token_get(flexio_process* process) {
  return guarded_value<u64>(0, [&] { return runtime::debug_hub().token_of(live(process).core()); });
}
