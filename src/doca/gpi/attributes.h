// What a program says about GPI's domains and channels, as it said it.
#pragma once

#include "base/handle.h"

namespace softdpa::doca {

struct GpiDomainAttributes {
  u32 channels = 1;
  u32 endpoints = 1;
  u32 binds = 16;
  u64 bind_size = u64{1} << 40;
  u8 relaxed_ordering = 0;  ///< The NIC is never relaxed.
};

struct GpiChannelAttributes {
  u16 ring_slots = 256;
  u16 in_flight = 256;  ///< Descriptors on each endpoint.
  u16 receives = 256;
  u16 counters = 16;
  u16 signals = 16;
  u8 low_latency = 0;
  u8 publish_shift = 0;
  u16 repost_mask = 0;  ///< Each receive is posted again at once.
};

/// Each fails with invalid_value, and names the setter.
GpiDomainAttributes checked(const GpiDomainAttributes& attributes);
GpiChannelAttributes checked(const GpiChannelAttributes& attributes);

}  // namespace softdpa::doca

struct doca_gpi_domain_attr final : softdpa::Handle<doca_gpi_domain_attr>,
                                    softdpa::doca::GpiDomainAttributes {};
struct doca_gpi_channel_attr final : softdpa::Handle<doca_gpi_channel_attr>,
                                     softdpa::doca::GpiChannelAttributes {};
