#include "event_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::watch {

EventFile::EventFile(const std::string& path, Limit limit, std::function<std::string()> preamble)
    : name_(path.empty() ? "stdout" : printable(path)),
      file_(Fd::checked(path.empty() ? dup(STDOUT_FILENO)
                                     : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666),
                        "cannot write " + name_)),
      limit_(limit),
      preamble_(std::move(preamble)) {
  start();
}

void EventFile::start() {
  unwritten_ = preamble_ ? preamble_() : "";
  size_ = unwritten_.size();
}

void EventFile::add(std::string_view bytes) {
  if (size_ + bytes.size() > limit_.bytes && limit_.starts_again) {
    if (ftruncate(file_.get(), 0) != 0 || lseek(file_.get(), 0, SEEK_SET) != 0)
      fail_errno("cannot empty " + name_);
    start();
  } else if (size_ + bytes.size() > limit_.bytes || is_full_) {
    is_full_ = true;
    return;
  }
  unwritten_ += bytes;
  size_ += bytes.size();
  if (unwritten_.size() >= 256 * KiB) flush();
}

void EventFile::flush() {
  write_all(file_.get(), name_, unwritten_);
  unwritten_.clear();
}

void require_distinct(std::initializer_list<std::string> paths) {
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    if (!path.empty() && !seen.insert(weakly_canonical(std::filesystem::absolute(path))).second)
      fail(Status::invalid_value, "{} is given for two purposes", printable(path));
  }
}

}  // namespace softdpa::watch
