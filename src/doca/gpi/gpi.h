// A GPI instance and its domains.
#pragma once

#include "doca/dpa/context.h"
#include "doca/gpi/channel.h"
#include "doca/memory/mmap.h"

namespace softdpa::doca {
class Gpi;
}

struct doca_gpi : softdpa::Handle<softdpa::doca::Gpi> {};
struct doca_gpi_domain : softdpa::Handle<softdpa::doca::GpiDomain> {};

namespace softdpa::doca {

/// On a card, GPI's engine is a program on the function's DPA.
inline bool offers_gpu_datapath(const card::Function& function) {
  return offers_dpa(function);
}

class Gpi final : public doca_gpi {
 public:
  struct Settings {
    u32 domains = 1;
    u32 gid_index = 0;
    u16 port = 1;
    u8 error_monitor = 0;
  };

  Gpi(nic::Nic& nic, Device& device);

  /// These two fail with bad_state unless it is stopped.
  Settings& configure();
  Dpa& own_dpa(dpa::Machine& machine);

  void start();
  void stop();
  void destroy();

  GpiDomain& make_domain(const GpiDomainAttributes& attributes);

  nic::Nic& nic() const { return nic_; }
  Device& device() const { return device_; }
  roce::Gid gid() const { return device_.function().gids()[settings_.gid_index].gid; }
  bool monitors_errors() const { return settings_.error_monitor != 0; }

 private:
  void require_started() const;

  nic::Nic& nic_;
  Device& device_;
  Use device_use_{device_.users(), "GPI instance"};
  Settings settings_;
  bool started_ = false;
  Dpa* dpa_ = nullptr;
  std::optional<Use> dpa_use_;  ///< Keeps the program from destroying it.
  std::mutex mutex_;            ///< For counting a domain in.
  Users domains_;
};

/// Safe from any thread.
class GpiDomain final : public doca_gpi_domain {
 public:
  GpiDomain(Gpi& gpi, Users& siblings, const GpiDomainAttributes& attributes);

  Gpi& gpi() const { return gpi_; }
  const GpiDomainAttributes& attributes() const { return attributes_; }
  const nic::ProtectionDomain& protection() const { return protection_; }
  GpiBinds& binds() { return binds_; }

  u16 attach_local(const Mmap& mmap);
  void attach_remote(u32 endpoint, u16 id, const Mmap& mmap);
  void attach_remote(u32 endpoint, u16 id, const BoundMemory& memory);
  void detach(u16 id);

  GpiChannel& make_channel(Gpu& gpu, const GpiChannelAttributes& attributes, GpiPointers& pointers);
  void destroy_channel(GpiChannel& channel);
  /// With the channels that are left.
  void destroy();

 private:
  Gpi& gpi_;
  Use use_;
  const GpiDomainAttributes attributes_;
  const nic::ProtectionDomain protection_;
  GpiBinds binds_{attributes_};
  std::mutex mutex_;
  std::vector<std::unique_ptr<GpiChannel>> channels_;
};

}  // namespace softdpa::doca
