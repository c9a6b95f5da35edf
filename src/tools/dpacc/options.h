#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tools.h"

namespace softdpa::dpacc {

enum class Mode { program, objects, library };

struct Options {
  Mode mode = Mode::program;
  Words inputs;
  std::string output;
  std::string app_name;
  Words targets;  ///< Known, distinct, and at least one.
  std::string attributes;

  Words host_compiler = {"gcc"};
  Words host_flags;
  Words device_flags;
  Words link_flags;  ///< For the linker itself, with the -L and -l of -device-libs.

  std::optional<std::filesystem::path> keep_folder;
  bool dry_run = false;
  bool verbose = false;
};

/// Nothing if the arguments only asked for the help or the version, which it has then printed.
std::optional<Options> parse_options(const Words& arguments);

}  // namespace softdpa::dpacc
