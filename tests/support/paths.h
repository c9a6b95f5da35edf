#pragma once

#include <filesystem>
#include <string_view>

namespace softdpa::test {

/// A path inside the prefix that the build made.
std::filesystem::path in_prefix(const std::filesystem::path& relative = {});

/// A path inside the source tree.
std::filesystem::path in_source(const std::filesystem::path& relative = {});

/// What the build passed to -fsanitize=, or nothing.
std::string_view sanitizers();

}  // namespace softdpa::test
