#include "doca/gpi/binds.h"

namespace softdpa::doca {

GpiBinds::Bind& GpiBinds::make_room(u16 id, const BoundMemory& memory) {
  if (memory.range.size > limits_.bind_size) {
    fail(Status::invalid_value, "the memory has {} bytes, and the domain's bind_size is {}",
         memory.range.size, limits_.bind_size);
  }
  if (id >= binds_.size()) binds_.resize(id + 1);
  return binds_[id];
}

u16 GpiBinds::add_local(const BoundMemory& memory) {
  u16 id = 0;
  while (local(id) != nullptr) ++id;
  if (id == limits_.binds)
    fail(Status::no_memory, "all {} of the domain's binds have a local mmap", limits_.binds);
  make_room(id, memory).local = memory;
  return id;
}

void GpiBinds::add_remote(u32 endpoint, u16 id, const BoundMemory& memory) {
  if (endpoint >= limits_.endpoints || id >= limits_.binds) {
    fail(Status::invalid_value,
         "there is no bind {} of endpoint {}: the domain's num_binds is {}, and its num_ep {}", id,
         endpoint, limits_.binds, limits_.endpoints);
  }
  Bind& bind = make_room(id, memory);
  if (remote(endpoint, id) != nullptr) {
    fail(Status::in_use, "bind {} of endpoint {} is taken; call doca_gpi_domain_detach_mmap first",
         id, endpoint);
  }
  if (endpoint >= bind.remote.size()) bind.remote.resize(endpoint + 1);
  bind.remote[endpoint] = memory;
}

void GpiBinds::remove(u16 id) {
  if (id >= binds_.size() || (!binds_[id].local && binds_[id].remote.empty()))
    fail(Status::invalid_value, "nothing is attached as bind {}", id);
  if (binds_[id].uses != 0)
    fail(Status::in_use, "work in flight uses bind {}; flush its endpoints first", id);
  binds_[id] = {};
}

}  // namespace softdpa::doca
