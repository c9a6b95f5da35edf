// What doca_caps prints.
#pragma once

#include <doca_dev.h>

#include <string_view>

namespace softdpa::caps {

void print_device(const doca_devinfo* device);
void print_representors(const doca_devinfo* device);
/// Of one library, or of all if the name is empty.
void print_capabilities(const doca_devinfo* device, std::string_view library);

void print_libraries();
/// Fails with not_found, and names those that there are.
void require_library(std::string_view name);

}  // namespace softdpa::caps
