// What `softdpa shell` shows in private, made for real: for machines that allow no namespaces.
#include <unistd.h>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "commands.h"
#include "environment.h"

namespace softdpa::tool {
namespace {

bool is_taken(const std::filesystem::path& place) {
  return exists(std::filesystem::symlink_status(place));
}

bool leads_to_us(const std::filesystem::path& place) {
  std::error_code dangling;
  return is_symlink(place) && equivalent(place, installed_prefix(), dangling);
}

void check_change(const std::error_code& error, const std::filesystem::path& place) {
  if (!error) return;
  fail(Status::not_permitted, "cannot change {}: {}{}", place.string(), error.message(),
       geteuid() == 0 ? "" : "; this needs root");
}

void make_opt_links() {
  for (const std::filesystem::path place : sdk_places) {
    if (is_taken(place) && !leads_to_us(place)) {
      fail(Status::not_permitted,
           "{} is there already and is not this softdpa; nothing was changed", place.string());
    }
  }
  for (const std::filesystem::path place : sdk_places) {
    std::error_code error;
    create_directories(place.parent_path(), error);
    if (!error && !is_taken(place)) create_directory_symlink(installed_prefix(), place, error);
    check_change(error, place);
    fmt::print("{} -> {}\n", place.string(), printable(installed_prefix().string()));
  }
}

void remove_opt_links() {
  for (const std::filesystem::path place : sdk_places) {
    if (leads_to_us(place)) {
      std::error_code error;
      remove(place, error);
      check_change(error, place);
      fmt::print("removed {}\n", place.string());
      rmdir(place.parent_path().c_str());  // Only an empty folder goes.
    } else if (is_taken(place)) {
      fmt::print("left {}, which is no link to this softdpa\n", place.string());
    }
  }
}

}  // namespace

int link_opt_command(const Options& options) {
  (options.remove ? remove_opt_links : make_opt_links)();
  return 0;
}

}  // namespace softdpa::tool
