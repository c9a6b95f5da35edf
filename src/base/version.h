#pragma once

namespace softdpa {

/// softdpa's own version.
const char* version();

/// The DOCA release whose interfaces softdpa implements.
const char* doca_api_version();

}  // namespace softdpa
