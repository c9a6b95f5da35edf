#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace softdpa::trace {

/// Writes the events of these rings, with their arrows, in the Trace Event Format that Perfetto
/// opens. Gives what the user should be told about the file, or nothing.
std::string write_timeline(std::span<const std::filesystem::path> rings,
                           const std::filesystem::path& file);

}  // namespace softdpa::trace
