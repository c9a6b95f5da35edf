#include "runtime/devices.h"

namespace softdpa::runtime {

doca::Catalogue<doca::DeviceInfo>& devices() {
  static auto* const instance = new doca::Catalogue<doca::DeviceInfo>;
  return *instance;
}

doca::Catalogue<doca::RepresentorInfo>& representors() {
  static auto* const instance = new doca::Catalogue<doca::RepresentorInfo>;
  return *instance;
}

}  // namespace softdpa::runtime
