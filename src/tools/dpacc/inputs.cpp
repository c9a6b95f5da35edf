// Objects and libraries. Those that dpacc made are host files with units inside, which the device
// linker cannot read, so they are unpacked here. Those from dpa-clang and dpa-ar pass through.
#include <set>

#include "base/status.h"
#include "build.h"

namespace softdpa::dpacc {
namespace {

/// Joins -L and -l to their values.
Words joined_library_flags(const Words& flags) {
  Words joined;
  for (const std::string& flag : flags) {
    if (!joined.empty() && (joined.back() == "-L" || joined.back() == "-l")) {
      joined.back() += flag;
    } else {
      joined.push_back(flag);
    }
  }
  return joined;
}

/// The file that a link flag stands for. Empty if it is no library, or none in the -L folders.
std::filesystem::path library_of(const std::string& flag, const Words& flags) {
  if (!flag.starts_with('-')) return flag.ends_with(".a") || flag.ends_with(".o") ? flag : "";
  if (!flag.starts_with("-l")) return {};
  const std::string name = flag.starts_with("-l:") ? flag.substr(3) : "lib" + flag.substr(2) + ".a";
  for (const std::string& folder : flags) {
    if (!folder.starts_with("-L")) continue;
    std::filesystem::path path = std::filesystem::path(folder.substr(2)) / name;
    std::error_code ignored;
    if (is_regular_file(path, ignored)) return path;
  }
  return {};
}

void add_file(const Build& build, const std::string& path, LinkInputs& inputs) {
  const std::string bytes = read_file(path);
  std::vector<Unit> units = find_units(bytes, path);
  if (!units.empty()) {
    inputs.units.insert(inputs.units.end(), units.begin(), units.end());
  } else if (is_bare_object(bytes)) {
    Unit& unit = inputs.units.emplace_back(Unit{.name = path});
    for (const std::string& target : build.options.targets) unit.objects[target] = bytes;
  } else if (is_archive(bytes) && build.options.mode == Mode::program) {
    inputs.flags.push_back(path);
  } else {
    fail(Status::invalid_value,
         "{} is neither a source (.c, .s, .S) nor device code from softdpa's dpacc or dpa-clang",
         path);
  }
}

}  // namespace

void add_objects_and_libraries(const Build& build, LinkInputs& inputs) {
  for (const std::string& input : build.options.inputs) {
    if (!is_source(input)) add_file(build, input, inputs);
  }
  if (build.options.mode != Mode::program) return;

  const Words flags = joined_library_flags(build.options.link_flags);
  std::set<std::filesystem::path> added;
  for (const std::string& flag : flags) {
    const std::filesystem::path library = library_of(flag, flags);
    if (library.empty()) {
      inputs.flags.push_back(flag);
    } else if (added.insert(library).second) {
      add_file(build, library, inputs);
    }
  }
}

}  // namespace softdpa::dpacc
