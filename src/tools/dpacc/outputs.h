#pragma once

#include <filesystem>
#include <string_view>

#include "tools.h"

namespace softdpa::dpacc {

/// Removes what an earlier run left at `output`, so that a failure cannot pass for a success.
/// Fails instead if that is one of `inputs`, or looks like a source file.
void clear_output(const std::filesystem::path& output, const Words& inputs);

/// Leaves no part of the file behind if it fails.
void write_output(const std::filesystem::path& output, std::string_view bytes);

}  // namespace softdpa::dpacc
