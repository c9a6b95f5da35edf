#include <doca_rdma_bridge.h>

#include "runtime/devices.h"
#include "runtime/doca_guard.h"
#include "runtime/verbs.h"

using namespace softdpa;

namespace {

/// On a context of its own, which goes with it.
std::shared_ptr<ibv_pd> make_twin(const nic::ProtectionDomain& domain) {
  ibv_context* const opened = ibv_open_device(runtime::verbs_device_of(*domain.function));
  if (opened == nullptr) fail_errno("libibverbs cannot open the device");
  const std::shared_ptr<ibv_context> context(opened, ibv_close_device);
  ibv_pd* const pd = ibv_alloc_pd(opened);
  runtime::verbs_object<runtime::VerbsDomain>(pd).domain = domain;
  return {context, pd};
}

}  // namespace

doca_error_t doca_rdma_bridge_open_dev_from_pd(ibv_pd* pd, doca_dev** dev) {
  return guarded([&] {
    doca_dev*& result = required(dev);
    result = &runtime::open_device(runtime::domain_of(pd), pd);
  });
}

doca_error_t doca_rdma_bridge_get_dev_pd(const doca_dev* dev, ibv_pd** pd) {
  return guarded([&] {
    doca::Device& device = live(dev);
    const nic::ProtectionDomain& domain = runtime::domain_of(device);
    const std::lock_guard lock(device.domain.mutex);
    if (!device.domain.twin) device.domain.twin = make_twin(domain);
    required(pd) = device.domain.twin.get();
  });
}
