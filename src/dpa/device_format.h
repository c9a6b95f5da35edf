#pragma once

#include <functional>
#include <string>

#include "base/types.h"

namespace softdpa::dpa {

class Activation;

/// Formats as printf does, for a device call whose argument `format_index` is the format. Strings
/// are read with the checks of any access. %n and what C does not define are copied as they stand.
std::string format_device_text(const Activation& caller, int format_index);

/// A caller of any other kind.
struct FormatSource {
  std::function<u64(int index)> argument;
  std::function<const u8*(u64 address)> byte;  ///< May throw.
};
std::string format_device_text(const FormatSource& caller, int format_index);
/// The same with a format of the host's, whose values are the arguments from 0 on.
std::string format_values(std::string_view format, const FormatSource& values);

}  // namespace softdpa::dpa
