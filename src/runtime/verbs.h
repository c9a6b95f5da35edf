// What the verbs libraries share with each other, and with the libraries that take their objects:
// the guard, and the way from a C struct to what is behind it.
#pragma once

#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include <cerrno>

#include "nic/connection.h"
#include "runtime/guard.h"

namespace softdpa::runtime {

int errno_of(Status status);

/// Whether an entry point calls libibverbs or librdmacm, and never the program.
bool delegates_to_verbs(std::string_view function);

/// `call`; or, if one of our own libraries made it, the program's call that that one is serving.
inline HostCall programs_call(const HostCall& call) {
  const HostCall& outer = current_host_call();
  return outer.function != nullptr && delegates_to_verbs(outer.function) ? outer : call;
}

/// Runs `body` under guard(). Returns 0, or an error number that it also leaves in errno.
template <class Body>
int verbs_errno(Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  const Status status = guard(body, programs_call(call));
  return status == Status::ok ? 0 : errno = errno_of(status);
}

/// The same, for calls that return 0 or -1.
template <class Body>
int verbs_sign(Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  return verbs_errno(body, call) == 0 ? 0 : -1;
}

/// The same, for calls that return what `body` does, or null.
template <class Body>
auto verbs_pointer(Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  decltype(body()) result = nullptr;
  verbs_errno([&] { result = body(); }, call);
  return result;
}

/// The object that derives from a C struct and from Handle. Fails as live() does.
/// UBSan must let it look at a destroyed one, which is how it finds that out.
template <class Object, class CType>
[[gnu::no_sanitize("vptr")]] Object& verbs_object(const CType* handle) {
  auto* const object = static_cast<Object*>(const_cast<CType*>(handle));
  if (handle == nullptr || !object->handle_is_live()) refuse_handle(handle);
  return *object;
}

struct VerbsDevice : ibv_device {
  const card::Function* function;
};

struct VerbsDomain : ibv_pd, Handle<VerbsDomain> {
  VerbsDomain() : ibv_pd{} {}
  nic::ProtectionDomain domain;
};

struct VerbsCmId : rdma_cm_id, Handle<VerbsCmId> {
  VerbsCmId() : rdma_cm_id{} {}
  std::unique_ptr<nic::CmId> connection;
};

/// One for each function of our side. They last as long as the process.
std::span<VerbsDevice> verbs_devices();
ibv_device* verbs_device_of(const card::Function& function);

/// These fail with invalid_value on an object that is not of our libraries.
const card::Function& function_of(const ibv_device* device);
const card::Function& function_of(const ibv_context* context);
const nic::ProtectionDomain& domain_of(const ibv_pd* pd);
nic::CmId& cm_id_of(const rdma_cm_id* id);

/// A route from one of a function's GIDs. Fails with invalid_value on what a RoCE port refuses.
roce::Route route_of(const card::Function& function, const ibv_ah_attr& address);
ibv_ah_attr address_of(const roce::Route& route);

}  // namespace softdpa::runtime
