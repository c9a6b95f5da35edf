#include "doca/gpi/gpi.h"

namespace softdpa::doca {
namespace {

constexpr u32 max_gpi_domains = 64;

void require_own_process(nic::Nic& nic) {
  const nic::Nic::Control fails_after_a_fork(nic);
}

}  // namespace

Gpi::Gpi(nic::Nic& nic, Device& device) : nic_(nic), device_(device) {
  device.card().require_dpa();
  if (offers_gpu_datapath(device.function())) return;
  fail(Status::not_supported, "{} has no GPU datapath; doca_caps --list-devs shows which have",
       device.function().name);
}

Gpi::Settings& Gpi::configure() {
  if (started_)
    fail(Status::bad_state, "the GPI instance is started; make this call before doca_gpi_start");
  return settings_;
}

void Gpi::require_started() const {
  if (!started_)
    fail(Status::bad_state, "the GPI instance is not started; call doca_gpi_start first");
}

Dpa& Gpi::own_dpa(dpa::Machine& machine) {
  configure();
  if (dpa_ == nullptr) {
    dpa_ = new Dpa(machine, device_);
    dpa_use_.emplace(dpa_->core()->contexts, "GPI instance");
  }
  return *dpa_;
}

void Gpi::start() {
  if (started_) fail(Status::bad_state, "the GPI instance is already started");
  if (settings_.domains == 0 || settings_.domains > max_gpi_domains) {
    fail(Status::invalid_value, "an instance has from 1 to {} domains, not {}", max_gpi_domains,
         settings_.domains);
  }
  if (settings_.port != 1) fail(Status::invalid_value, "a device has only port 1");
  if (const size_t gids = device_.function().gids().size(); settings_.gid_index >= gids)
    fail(Status::invalid_value, "the GID table has {} entries; show_gids lists them", gids);
  started_ = true;
}

void Gpi::stop() {
  require_started();
  domains_.require_none("the GPI instance");
  started_ = false;
}

void Gpi::destroy() {
  domains_.require_none("the GPI instance");
  if (started_) fail(Status::bad_state, "the GPI instance is started; call doca_gpi_stop first");
  dpa_use_.reset();
  if (dpa_ != nullptr) dpa_->destroy();
  delete this;
}

GpiDomain& Gpi::make_domain(const GpiDomainAttributes& attributes) {
  require_started();
  checked(attributes);
  const std::lock_guard lock(mutex_);
  if (domains_.count() == settings_.domains) {
    fail(Status::no_memory, "the instance has its most domains, {}; see doca_gpi_set_num_domains",
         settings_.domains);
  }
  return *new GpiDomain(*this, domains_, attributes);
}

GpiDomain::GpiDomain(Gpi& gpi, Users& siblings, const GpiDomainAttributes& attributes)
    : gpi_(gpi),
      use_(siblings, "GPI domain"),
      attributes_(attributes),
      protection_(gpi.nic().new_domain(gpi.device().function())) {}

u16 GpiDomain::attach_local(const Mmap& mmap) {
  if (mmap.is_imported())
    fail(Status::invalid_value, "the mmap is imported; see doca_gpi_domain_attach_remote_mmap");
  mmap.require_started();
  if (!mmap.has_device(gpi_.device()))
    fail(Status::invalid_value, "{} was not added to the mmap", gpi_.device().function().name);
  const nic::Nic::Control lock(gpi_.nic());
  return binds_.add_local({mmap.range(), mmap.key()});
}

void GpiDomain::attach_remote(u32 endpoint, u16 id, const Mmap& mmap) {
  if (!mmap.is_imported() || mmap.pci())
    fail(Status::invalid_value, "the mmap was not imported from a peer's doca_mmap_export_rdma");
  attach_remote(endpoint, id, {mmap.range(), mmap.key()});
}

void GpiDomain::attach_remote(u32 endpoint, u16 id, const BoundMemory& memory) {
  // A region with an address of its own may start at 0.
  if (memory.range.size == 0 || memory.range.wraps()) memory.range.require_memory();
  const nic::Nic::Control lock(gpi_.nic());
  binds_.add_remote(endpoint, id, memory);
}

void GpiDomain::detach(u16 id) {
  const nic::Nic::Control lock(gpi_.nic());
  binds_.remove(id);
}

GpiChannel& GpiDomain::make_channel(Gpu& gpu, const GpiChannelAttributes& attributes,
                                    GpiPointers& pointers) {
  checked(attributes);
  const std::lock_guard lock(mutex_);
  if (channels_.size() == attributes_.channels) {
    fail(Status::no_memory, "the domain has its most channels, {}; see its attribute num_channels",
         attributes_.channels);
  }
  return *channels_.emplace_back(std::make_unique<GpiChannel>(*this, gpu, attributes, pointers));
}

void GpiDomain::destroy_channel(GpiChannel& channel) {
  require_own_process(gpi_.nic());
  const std::lock_guard lock(mutex_);
  std::erase_if(channels_, [&](const auto& each) { return each.get() == &channel; });
}

void GpiDomain::destroy() {
  require_own_process(gpi_.nic());
  if (!channels_.empty()) {
    gpi_.nic().environment().log.write(LogLevel::warning,
                                       "a GPI domain is destroyed, and so are its {} channels",
                                       channels_.size());
  }
  delete this;
}

}  // namespace softdpa::doca
