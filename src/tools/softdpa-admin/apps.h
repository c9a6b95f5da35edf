#pragma once

#include "commands.h"
#include "isa/signature.h"

namespace softdpa::admin {

/// Those in `contents`, the bytes of the request's file, or only the one that it names. Fails with
/// not_found if there is none.
std::vector<isa::EmbeddedImage> chosen_apps(std::string_view contents, const Request& request);

}  // namespace softdpa::admin
