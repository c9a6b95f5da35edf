// dpa-ps, dpa-statistics and doca_dpa_hl_tracer. Each returns its exit status, or fails with what
// to tell the user.
#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace softdpa::watch {

struct Options {
  std::string device;
  u32 process = 0;  ///< 0 is all.
  bool json = false;
  bool hides_header = false;
  bool threads = false;

  bool resets = false;
  bool enables = false;
  bool disables = false;
  std::optional<u32> milliseconds;

  std::string mode;
  std::string config_file;
  std::string output_file;
  std::string log_file;
  std::string input_file;
  std::string parse_file;
  std::string elf_file;
};

int list_processes(const Options& options);
int collect_statistics(const Options& options);
int show_statistics(const Options& options);
int capture_events(const Options& options);
int decode_events(const Options& options);

}  // namespace softdpa::watch
