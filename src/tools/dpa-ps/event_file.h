#pragma once

#include <functional>

#include "base/file.h"

namespace softdpa::watch {

/// A file that the tracer writes, up to a limit.
class EventFile {
 public:
  struct Limit {
    u64 bytes = UINT64_MAX;
    bool starts_again = false;  ///< Otherwise it takes no more.
  };

  /// An empty `path` is stdout. `preamble` gives what the file starts with, each time that it does.
  EventFile(const std::string& path, Limit limit, std::function<std::string()> preamble = {});

  void add(std::string_view bytes);
  void flush();
  bool is_full() const { return is_full_; }
  const std::string& name() const { return name_; }

 private:
  void start();

  const std::string name_;
  const Fd file_;
  const Limit limit_;
  const std::function<std::string()> preamble_;
  std::string unwritten_;
  u64 size_ = 0;
  bool is_full_ = false;
};

/// Fails if two of the paths that are given lead to the same file.
void require_distinct(std::initializer_list<std::string> paths);

}  // namespace softdpa::watch
