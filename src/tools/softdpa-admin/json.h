#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace softdpa::admin {

using Json = nlohmann::ordered_json;

/// With the version of its layout in front. Names and paths need not be UTF-8.
inline void print_json(const Json& object) {
  Json document{{"version", 1}};
  document.update(object);
  fmt::print("{}\n", document.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace softdpa::admin
