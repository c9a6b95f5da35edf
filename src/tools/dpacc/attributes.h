#pragma once

#include <filesystem>

#include "tools.h"

namespace softdpa::dpacc {

/// The features that a blob from dpa-app-attributes2blob switches on.
Words read_attributes(const std::filesystem::path& blob);

}  // namespace softdpa::dpacc
