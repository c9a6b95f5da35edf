// The sdk setting, under which softdpa behaves as an installation of one DOCA release would.
#pragma once

#include <string_view>

#include "base/settings.h"

namespace softdpa {

/// Whether the setting names a release. If not, apps of all earlier releases are accepted too.
bool names_sdk(const Settings& settings);

/// The release that the libraries and dpacc say they are of. It lives as long as `settings` does.
const char* sdk_release(const Settings& settings);

/// The release that brought `function`, of the host or the device, if that one is later. Else null.
const char* later_release_of(const Settings& settings, std::string_view function);
/// Fails with not_supported if there is such a release.
void require_in_sdk(const Settings& settings, std::string_view function);

}  // namespace softdpa
