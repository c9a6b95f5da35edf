#pragma once

#include "doca/device.h"

namespace softdpa::runtime {

doca::Catalogue<doca::DeviceInfo>& devices();
doca::Catalogue<doca::RepresentorInfo>& representors();

const nic::ProtectionDomain& domain_of(doca::Device& device);
/// A device of its own, whose queue pairs are in `domain`. It is closed like any other.
doca::Device& open_device(const nic::ProtectionDomain& domain, ibv_pd* twin);

}  // namespace softdpa::runtime
