#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

namespace softdpa {

/// A JSON file that a user wrote. It may have comments. A refusal names the file and the line.
nlohmann::ordered_json read_user_json(const std::filesystem::path& file);

}  // namespace softdpa
