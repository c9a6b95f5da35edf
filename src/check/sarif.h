#pragma once

#include <filesystem>

#include "check/report.h"

namespace softdpa::check {

/// A SARIF 2.1.0 log that any number of processes add to. Each change rewrites it under a lock, so
/// it is a whole document however the run ends. The calls fail, and leave the file as it is, if it
/// holds anything but a log of ours.
class SarifLog {
 public:
  explicit SarifLog(std::filesystem::path path) : path_(std::move(path)) {}

  /// Makes a log with no results, unless there is one.
  void create() const;
  /// Gives the index of the result.
  size_t add(const Report& report) const;
  void add_repeats(size_t index, u64 count) const;

 private:
  std::filesystem::path path_;
};

}  // namespace softdpa::check
