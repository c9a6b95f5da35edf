#include "support/paths.h"

namespace softdpa::test {

std::filesystem::path in_prefix(const std::filesystem::path& relative) {
  return relative.empty() ? PREFIX : PREFIX / relative;
}

std::filesystem::path in_source(const std::filesystem::path& relative) {
  return relative.empty() ? SOURCE_ROOT : SOURCE_ROOT / relative;
}

std::string_view sanitizers() {
  return SANITIZE;
}

}  // namespace softdpa::test
