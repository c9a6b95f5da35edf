#include "base/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/status.h"
#include "base/text.h"

namespace softdpa {
namespace {

std::string spool_variable(std::string_view kind) {
  return "_SOFTDPA_SPOOL_" + to_upper(kind);
}

}  // namespace

void Spool::share() const {
  setenv(spool_variable(kind_).c_str(), folder().c_str(), 1);
}

std::optional<std::filesystem::path> Spool::inherited(std::string_view kind) {
  const char* const folder = std::getenv(spool_variable(kind).c_str());
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

std::vector<std::filesystem::path> Spool::parts() const {
  return parts_in(folder());
}

std::filesystem::path add_part(const std::filesystem::path& folder) {
  std::string name = folder / fmt::format("{:07}-XXXXXX", getpid());
  const std::string what = "cannot make a file in " + printable(folder.string());
  Fd::checked(mkostemp(name.data(), O_CLOEXEC), what);
  return name;
}

std::vector<std::filesystem::path> parts_in(const std::filesystem::path& folder) {
  std::error_code gone;
  std::vector<std::filesystem::path> parts;
  for (const auto& entry : std::filesystem::directory_iterator(folder, gone))
    parts.push_back(entry.path());
  std::ranges::sort(parts);
  return parts;
}

}  // namespace softdpa
