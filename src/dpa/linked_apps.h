// The apps of the program and of its libraries, which announce themselves as they are loaded.
#pragma once

#include <softdpa/app.h>

#include <vector>

namespace softdpa::dpa {

void announce_app(softdpa_app* app, bool loaded);

/// In the order of their loading.
std::vector<softdpa_app*> linked_apps();

/// Fails with invalid_value, and names the linked apps, unless `pointer` is a descriptor of
/// dpacc's. It may point anywhere.
const softdpa_app* checked_descriptor(const void* pointer);

}  // namespace softdpa::dpa
