#include "dpa/output.h"

#include <unistd.h>

#include "base/status.h"

namespace softdpa::dpa {

Stream::Stream(std::string path) : path_(std::move(path)) {
  const std::string what = "cannot write " + path_;
  // Appending lets the log and the trace, or two contexts, share one file.
  FILE* const file = std::fopen(path_.c_str(), "ae");
  if (file == nullptr) fail_errno(what);
  file_.reset(file, [](FILE* opened) { std::fclose(opened); });
  if (ftruncate(fileno(file), 0) != 0 && errno != EINVAL)
    fail_errno(what);  // EINVAL: no regular file.
}

void Stream::write(std::string_view text) const {
  FILE* const file = file_ ? file_.get() : stdout;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

}  // namespace softdpa::dpa
