#pragma once

#include <set>

#include "base/watch.h"
#include "doca/gpi/engine.h"
#include "doca/rdma/endpoint_blob.h"

namespace softdpa::doca {
class GpiChannel;
class GpiDomain;
}  // namespace softdpa::doca

struct doca_gpi_channel : softdpa::Handle<softdpa::doca::GpiChannel> {};

namespace softdpa::doca {

/// What programs hold as bare pointers, so that one which comes back can be checked without being
/// followed. Safe from any thread.
class GpiPointers : Pinned {
 public:
  void add(const doca_gpu_gpi_channel* block);
  void remove(const doca_gpu_gpi_channel* block);
  /// Fails with invalid_value unless it is a live channel's.
  void require(const doca_gpu_gpi_channel* block);

  std::span<u8> keep(std::vector<u8> details);
  /// Overwrites them first, since they hold a key.
  void discard(void* details);

 private:
  std::mutex mutex_;
  std::set<const doca_gpu_gpi_channel*> blocks_;
  std::map<void*, std::vector<u8>> details_;
};

class GpiChannel final : public doca_gpi_channel {
 public:
  GpiChannel(GpiDomain& domain, Gpu& gpu, const GpiChannelAttributes& attributes,
             GpiPointers& pointers);
  ~GpiChannel();

  GpiDomain& domain() const { return domain_; }
  doca_gpu_gpi_channel* control_block() const { return memory_.control_block(); }

  std::vector<u8> describe(u32 endpoint);
  void connect(u32 endpoint, std::span<const u8> peer_description);
  /// Ok, or driver.
  Status error_state() const;

 private:
  const softdpa_conn_info& identity_of(const GpiEndpoint& endpoint);

  GpiDomain& domain_;
  GpiPointers& pointers_;
  Use gpu_use_;
  GpiChannelMemory memory_;
  std::optional<nic::MemoryKey> signals_key_;
  std::mutex mutex_;  ///< For making and connecting endpoints.
  std::map<u32, softdpa_conn_info> identities_;
  GpiEngine engine_;
  Watch watch_;
};

}  // namespace softdpa::doca
