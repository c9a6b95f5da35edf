// Contexts and protection domains, our own and imported ones.
#include "doca/verbs/context.h"

#include <doca_verbs_bridge.h>

#include "runtime/devices.h"
#include "runtime/doca_guard.h"
#include "runtime/nic.h"
#include "runtime/verbs.h"

using namespace softdpa;

namespace {

void make_context(std::shared_ptr<ibv_context> twin, u32 flags, doca_verbs_context** context) {
  doca_verbs_context*& result = required(context);
  if (flags != DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE)
    fail(Status::invalid_value, "there are no flags, and {:#x} is given", flags);
  const card::Function& function = runtime::function_of(twin.get());
  result = new doca::VerbsContext(runtime::nic(), function, std::move(twin));
}

std::shared_ptr<ibv_context> open_twin(const card::Function& function) {
  ibv_context* const opened = ibv_open_device(runtime::verbs_device_of(function));
  if (opened == nullptr) fail_errno("libibverbs cannot open the device");
  return {opened, ibv_close_device};
}

}  // namespace

doca_error_t doca_verbs_context_create(doca_devinfo* devinfo, uint32_t flags,
                                       doca_verbs_context** context) {
  return guarded([&] { make_context(open_twin(live(devinfo).function()), flags, context); });
}

doca_error_t doca_verbs_bridge_verbs_context_create(ibv_device* device, uint32_t flags,
                                                    doca_verbs_context** context) {
  return guarded([&] { make_context(open_twin(runtime::function_of(device)), flags, context); });
}

doca_error_t doca_verbs_bridge_verbs_context_import(struct ibv_context* ibv_context, uint32_t flags,
                                                    doca_verbs_context** context) {
  return guarded([&] { make_context({ibv_context, [](auto*) {}}, flags, context); });
}

doca_error_t doca_verbs_context_destroy(doca_verbs_context* context) {
  return guarded([&] { live(context).destroy(); });
}

ibv_context* doca_verbs_bridge_get_ibv_ctx(const doca_verbs_context* context) {
  return guarded_value<ibv_context*>(nullptr, [&] { return live(context).twin(); });
}

doca_error_t doca_verbs_pd_create(doca_verbs_context* context, doca_verbs_pd** pd) {
  return guarded([&] {
    doca_verbs_pd*& result = required(pd);
    ibv_pd* const twin = ibv_alloc_pd(live(context).twin());
    if (twin == nullptr) fail_errno("libibverbs cannot make a protection domain");
    result = new doca::VerbsPd(&live(context), runtime::domain_of(twin), twin);
  });
}

doca_error_t doca_verbs_bridge_verbs_pd_import(struct ibv_pd* ibv_pd, doca_verbs_pd** pd) {
  return guarded([&] {
    doca_verbs_pd*& result = required(pd);
    result = new doca::VerbsPd(nullptr, runtime::domain_of(ibv_pd), ibv_pd);
  });
}

doca_error_t doca_verbs_pd_destroy(doca_verbs_pd* pd) {
  return guarded([&] {
    doca::VerbsPd& domain = live(pd);
    domain.users().require_none("the protection domain");
    if (!domain.is_imported() && ibv_dealloc_pd(domain.twin()) != 0)
      return Status::in_use;  // It has said why.
    delete &domain;
    return Status::ok;
  });
}

ibv_pd* doca_verbs_bridge_verbs_pd_get_ibv_pd(const doca_verbs_pd* pd) {
  return guarded_value<ibv_pd*>(nullptr, [&] { return live(pd).twin(); });
}

doca_error_t doca_verbs_pd_as_doca_dev(doca_verbs_pd* pd, doca_dev** dev) {
  return guarded([&] {
    doca_dev*& result = required(dev);
    result = &runtime::open_device(live(pd).domain(), live(pd).twin());
  });
}
