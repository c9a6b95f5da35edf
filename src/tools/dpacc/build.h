// One run of dpacc, and its steps.
#pragma once

#include <filesystem>
#include <vector>

#include "base/file.h"
#include "entries.h"
#include "options.h"
#include "runner.h"
#include "toolchain.h"
#include "unit.h"

namespace softdpa::dpacc {

struct Build {
  explicit Build(Options chosen)
      : options(std::move(chosen)), runner(options.dry_run, options.verbose) {}

  /// Where an intermediate file goes that --keep keeps.
  std::filesystem::path kept(const std::string& name) const {
    return options.keep_folder && !options.dry_run ? *options.keep_folder / name : scratch / name;
  }

  /// A path in the scratch folder that ends in `name` and that no other call gives.
  std::filesystem::path fresh(const std::string& name) {
    return scratch / (std::to_string(++files) + "-" + name);
  }

  const Options options;
  const Toolchain toolchain;
  Runner runner;
  const TempDir scratch;
  u32 files = 0;
};

bool is_source(const std::filesystem::path& path);

struct Source {
  std::string path;
  std::filesystem::path output;  ///< What it goes into, for -MD.
};

/// One unit for each source, with code for every target.
std::vector<Unit> compile(Build& build, const std::vector<Source>& sources);

/// What a link takes: units, and flags with the archives and libraries that hold no units.
struct LinkInputs {
  std::vector<Unit> units;
  Words flags;
};

/// Adds the inputs that are no sources, and for a program the libraries of the link flags.
void add_objects_and_libraries(const Build& build, LinkInputs& inputs);

/// The entries of units that are no whole program, checked as a program's are.
std::vector<Entry> find_entries(Build& build, const std::vector<Unit>& units);

struct Program {
  std::vector<Entry> entries;
  std::vector<isa::Target> targets;
  std::vector<std::string> elfs;
};

Program link_program(Build& build, const LinkInputs& inputs);

}  // namespace softdpa::dpacc
