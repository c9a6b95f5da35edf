#pragma once

#include <string>

#include "base/file.h"
#include "measurement.h"

namespace softdpa::doca_bench {

void print_measurement(const Workload& workload, const Measurement& measurement);

/// Answers --query.
void print_list(const std::string& query, const std::string& device_name);

/// A row for each measurement, written as it ends.
class CsvFile {
 public:
  /// Fails if it is to append to a file that has other columns.
  CsvFile(std::string path, bool append);

  void add(const Workload& workload, const Measurement& measurement) const;

 private:
  std::string path_;
  Fd file_;
};

}  // namespace softdpa::doca_bench
