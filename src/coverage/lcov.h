#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace softdpa::coverage {

/// Merges the files of CountWriters into one tracefile, as geninfo(1) describes it. Gives what the
/// user should be told about it, or nothing.
std::string write_lcov(std::span<const std::filesystem::path> parts,
                       const std::filesystem::path& file);

}  // namespace softdpa::coverage
