// Writes a project from the prefix's templates. templates/CMakeLists.txt has their form.
#include <algorithm>
#include <cctype>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "commands.h"

namespace softdpa::tool {
namespace {

/// The name goes into build files as it is, so it holds nothing that they would interpret.
void check_project_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c >= 0x80;
  };
  if (name.empty() || name.starts_with('-') || !std::ranges::all_of(name, is_plain)) {
    fail(Status::invalid_value,
         "'{}' cannot name a project: use letters, digits, '_' and '-', and no '-' first",
         printable(name));
  }
  constexpr std::string_view mesons[] = {"all",         "benchmark", "clean",    "coverage",
                                         "dist",        "install",   "phony",    "PHONY",
                                         "reconfigure", "test",      "uninstall"};
  if (std::ranges::count(mesons, name) != 0 || name.starts_with("meson-"))
    fail(Status::invalid_value, "meson keeps the name '{}' for itself; choose another", name);
}

std::string with_name(std::string text, const std::string& name) {
  constexpr std::string_view mark = "@NAME@";
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += name.size())
    text.replace(at, mark.size(), name);
  return text;
}

void copy_template(const std::filesystem::path& from, const std::filesystem::path& to,
                   const std::string& name) {
  std::error_code error;
  create_directories(to, error);
  if (error)
    fail(Status::operating_system, "cannot make {}: {}", printable(to.string()), error.message());
  for (const auto& entry : std::filesystem::directory_iterator(from)) {
    std::string file = entry.path().filename();
    if (file.starts_with("dot-")) file.replace(0, 4, ".");
    if (entry.is_directory()) {
      copy_template(entry.path(), to / file, name);
    } else {
      write_file(to / file, with_name(read_file(entry.path()), name));
    }
  }
}

}  // namespace

int new_command(const Options& options) {
  const std::filesystem::path folder =
      std::filesystem::weakly_canonical(std::filesystem::current_path() / options.project);
  const std::string name = (folder.has_filename() ? folder : folder.parent_path()).filename();
  check_project_name(name);
  if (exists(folder) && !(is_directory(folder) && is_empty(folder)))
    fail(Status::invalid_value, "{} is there already, and is no empty folder",
         printable(options.project));

  const std::filesystem::path templates = installed_prefix() / "share/softdpa/templates";
  copy_template(templates / "common", folder, name);
  copy_template(templates / options.project_kind, folder, name);
  fmt::print(
      "Next:\n"
      "  cd {}\n"
      "  softdpa run -- meson setup build\n"
      "  softdpa run -- meson test -C build\n",
      printable(shell_quoted(options.project)));
  return 0;
}

}  // namespace softdpa::tool
