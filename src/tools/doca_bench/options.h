#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workload.h"

namespace softdpa::doca_bench {

inline constexpr int usage_status = 2;

struct Options {
  std::optional<int> status;  ///< Set if help, the version or a mistake has been printed.
  std::string query;
  std::string device;
  std::vector<Workload> workloads;
  std::string csv_file;
  bool csv_append = false;
};

Options parse_options(int argc, char** argv);

}  // namespace softdpa::doca_bench
