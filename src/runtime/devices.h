#pragma once

#include "doca/device.h"

namespace softdpa::runtime {

doca::Catalogue<doca::DeviceInfo>& devices();
doca::Catalogue<doca::RepresentorInfo>& representors();

}  // namespace softdpa::runtime
