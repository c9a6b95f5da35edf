#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "base/log.h"

namespace softdpa::dpa {

/// Where device code's text goes: stdout, or a file. Copies share the file.
class Stream {
 public:
  Stream() = default;
  /// Empties the file. Fails with operating_system if it cannot be opened.
  explicit Stream(std::string path);

  const std::string& path() const { return path_; }

  /// Safe from any thread. It goes through stdio, so it keeps its place among the host's printf
  /// output.
  void write(std::string_view text) const;

 private:
  std::string path_;
  std::shared_ptr<FILE> file_;
};

struct Output {
  LogLevel log_level = LogLevel::info;
  Stream log;
  Stream trace;
};

}  // namespace softdpa::dpa
