// Filling the caller's buffers. Both fail with invalid_value if one is null or too small.
#pragma once

#include <span>
#include <string_view>

#include "base/types.h"

namespace softdpa::doca {

/// With a final zero.
void copy_text(std::string_view text, char* buffer, size_t size);
void copy_bytes(std::span<const u8> bytes, u8* buffer, size_t size);

}  // namespace softdpa::doca
