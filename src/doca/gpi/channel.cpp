#include "doca/gpi/channel.h"

#include <cstring>

#include "base/survey.h"
#include "doca/gpi/gpi.h"

namespace softdpa::doca {
namespace {

/// The extension of a GPI endpoint's details.
struct StoredSignals {
  be64 address;
  be32 key;
  be32 length;
};

std::optional<BoundMemory> signals_in(std::span<const u8> description) {
  const std::span bytes = find_extension(description, EndpointExtension::Type::gpi_signals);
  StoredSignals stored;
  if (bytes.size() < sizeof stored) return std::nullopt;
  std::memcpy(&stored, bytes.data(), sizeof stored);
  return BoundMemory{{stored.address, stored.length}, stored.key};
}

}  // namespace

void GpiPointers::add(const doca_gpu_gpi_channel* block) {
  const std::lock_guard lock(mutex_);
  blocks_.insert(block);
}

void GpiPointers::remove(const doca_gpu_gpi_channel* block) {
  const std::lock_guard lock(mutex_);
  blocks_.erase(block);
}

void GpiPointers::require(const doca_gpu_gpi_channel* block) {
  const std::lock_guard lock(mutex_);
  if (!blocks_.contains(block))
    fail(Status::invalid_value, "that is not from doca_gpi_gpu_channel_get on a live channel");
}

std::span<u8> GpiPointers::keep(std::vector<u8> details) {
  const std::lock_guard lock(mutex_);
  void* const start = details.data();
  return details_[start] = std::move(details);
}

void GpiPointers::discard(void* details) {
  const std::lock_guard lock(mutex_);
  const auto kept = details_.extract(details);
  if (!kept)
    fail(Status::invalid_value,
         "that is not from doca_gpi_channel_ep_conn_info_create, or is gone");
  explicit_bzero(kept.mapped().data(), kept.mapped().size());
}

GpiChannel::GpiChannel(GpiDomain& domain, Gpu& gpu, const GpiChannelAttributes& attributes,
                       GpiPointers& pointers)
    : domain_(domain),
      pointers_(pointers),
      gpu_use_(gpu.users(), "GPI channel"),
      memory_(gpu, attributes, domain.attributes().endpoints),
      engine_(domain.protection(), domain.binds(), memory_, attributes,
              domain.attributes().endpoints),
      watch_([this, made = current_host_call()](Survey& survey) {
        if (survey.draws())
          survey.show(Part::queues, "GPI channel: " + engine_.summary()).add("created", made);
      }) {
  if (const Range signals = memory_.signals(); signals.size != 0) {
    signals_key_.emplace(domain.protection(),
                         nic::Region{nic::Place::of(signals.pointer()), signals.size,
                                     nic::access::local_write | nic::access::remote_atomic});
  }
  pointers_.add(control_block());
}

GpiChannel::~GpiChannel() {
  pointers_.remove(control_block());
}

const softdpa_conn_info& GpiChannel::identity_of(const GpiEndpoint& endpoint) {
  const u32 mtu_bytes = 1U << domain_.protection().function->log_mtu();
  return identities_
      .try_emplace(endpoint.index, describe_endpoint(endpoint.qp, domain_.gpi().gid(), mtu_bytes))
      .first->second;
}

std::vector<u8> GpiChannel::describe(u32 endpoint) {
  const std::lock_guard lock(mutex_);
  const Range signals = memory_.signals();
  const StoredSignals stored{signals.address, signals_key_ ? signals_key_->key() : 0,
                             static_cast<u32>(signals.size)};
  return pack_endpoint(identity_of(engine_.endpoint(endpoint)),
                       {{EndpointExtension::Type::gpi_signals,
                         {reinterpret_cast<const u8*>(&stored), sizeof stored}}});
}

void GpiChannel::connect(u32 endpoint, std::span<const u8> peer_description) {
  const std::lock_guard lock(mutex_);
  GpiEndpoint& own = engine_.endpoint(endpoint);
  try {
    const softdpa_conn_info peer = unpack_endpoint(peer_description);
    engine_.connect(own, attributes_between(identity_of(own), peer), signals_in(peer_description));
  } catch (const Error& error) {
    if (error.status() != Status::connection_aborted) throw;
    fail(Status::invalid_value, "{}", error.what());  // GPI has another code for damaged details.
  }
}

Status GpiChannel::error_state() const {
  return domain_.gpi().monitors_errors() && engine_.has_failed() ? Status::driver : Status::ok;
}

}  // namespace softdpa::doca
