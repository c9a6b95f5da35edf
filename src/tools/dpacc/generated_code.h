// The C that dpacc writes. The host's files have the names and macros that users' scripts rely on
// when they compile kept intermediates again, and they need no header of ours.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "entries.h"

namespace softdpa::dpacc {

inline constexpr std::string_view image_include_name = "device_exec.stub.inc";

/// For the device: a thunk for each entry, which calls it with the contents of an argument block.
std::string thunk_source(std::span<const Entry> entries);

/// For the host: a stub under each of these names.
std::string stub_source(const Words& names);

/// NAME.dpa.host.c: stubs, and the bytes of `include_name` in the section .dpa_obj.
std::string object_source(const Words& names, std::string_view include_name);

/// APP.meta.c: stubs, packers, and the descriptor around the bytes of image_include_name.
/// `app_header` is the text of softdpa/app.h.
std::string app_source(std::string_view app_name, std::span<const Entry> entries,
                       std::string_view app_header);

/// A string literal of any bytes, as those includes hold.
std::string c_literal(std::string_view bytes);

}  // namespace softdpa::dpacc
