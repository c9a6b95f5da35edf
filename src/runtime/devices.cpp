#include "runtime/devices.h"

#include "runtime/nic.h"

namespace softdpa::runtime {

doca::Catalogue<doca::DeviceInfo>& devices() {
  static auto* const instance = new doca::Catalogue<doca::DeviceInfo>;
  return *instance;
}

doca::Catalogue<doca::RepresentorInfo>& representors() {
  static auto* const instance = new doca::Catalogue<doca::RepresentorInfo>;
  return *instance;
}

const nic::ProtectionDomain& domain_of(doca::Device& device) {
  const std::lock_guard lock(device.domain.mutex);
  if (!device.domain.own) device.domain.own = nic().new_domain(device.function());
  return *device.domain.own;
}

doca::Device& open_device(const nic::ProtectionDomain& domain, ibv_pd* twin) {
  std::vector<std::unique_ptr<doca::DeviceInfo>> infos;
  infos.push_back(std::make_unique<doca::DeviceInfo>(domain.nic->card(), *domain.function));
  doca_devinfo** const list = devices().publish(std::move(infos));
  doca::Device& device = devices().open(live(*list));
  devices().destroy_list(list);
  device.domain.own = domain;
  device.domain.twin = {twin, [](ibv_pd*) {}};  // It stays its owner's.
  return device;
}

}  // namespace softdpa::runtime
