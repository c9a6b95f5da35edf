#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/subprocess.h"

namespace softdpa::test {

/// A user's program, built against the prefix in a folder of its own as a user would build it.
///
///   UserProgram program;
///   program.device("dev.c", "...").host("host.c", "...").build();
///   const Outcome outcome = program.run({{"engine", "interpreter"}});
///
/// A test that uses it says NEEDS_PREFIX. Steps that have no Outcome to give fail with an Error
/// that holds the tool's output.
class UserProgram {
 public:
  using Arguments = std::vector<std::string>;
  using SettingValues = std::map<std::string, std::string>;

  std::string app_name = "app";
  Arguments device_flags = {"-O2"};
  Arguments dpacc_options;
  Arguments host_flags;
  Arguments modules = {"doca-dpa"};  ///< For pkg-config.

  /// Writes a file, such as a header, with any folders that it needs.
  UserProgram& write(const std::filesystem::path& name, std::string_view text);
  /// Writes a source and adds it to the program.
  UserProgram& device(const std::filesystem::path& name, std::string_view text);
  UserProgram& host(const std::filesystem::path& name, std::string_view text);
  /// Adds a source that exists: one in the folder, or an absolute path.
  UserProgram& device(const std::filesystem::path& source);
  UserProgram& host(const std::filesystem::path& source);

  /// Runs dpacc on the device sources, making APP_NAME.a.
  Outcome try_device_build() const;
  /// Builds the device sources and returns the ELF file.
  std::string device_elf() const;
  /// Builds the device sources, if any, and then the executable. Warnings are errors.
  UserProgram& build();

  /// The command that runs the executable in its folder with these settings.
  Command command(const SettingValues& settings = {}, const Arguments& arguments = {}) const;
  Outcome run(const SettingValues& settings = {}, const Arguments& arguments = {}) const;

  /// Runs any command in the folder, with the prefix's tools and .pc files on the search paths.
  Outcome execute(Arguments arguments) const;
  /// The same for a command that must succeed. Returns its standard output.
  std::string must(const Arguments& arguments) const;

  std::filesystem::path operator/(const std::filesystem::path& name) const {
    return folder_ / name;
  }

 private:
  Arguments dpacc_command() const;

  TempDir folder_;
  Arguments device_sources_;
  Arguments host_sources_;
};

}  // namespace softdpa::test
