// Files that users write. docs/formats.md states the limits.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/types.h"

namespace softdpa {

inline constexpr u64 max_user_file = 16 * MiB;
inline constexpr int max_user_nesting = 16;

/// `bytes` as UTF-8 with no byte-order mark and with "\n" for line ends, however an editor saved
/// them. `name` is for the refusal of what is not text.
std::string plain_text(std::string_view bytes, std::string_view name);

std::string read_text(const std::filesystem::path& file, u64 limit = max_user_file);

}  // namespace softdpa
