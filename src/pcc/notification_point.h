#pragma once

#include "pcc/guest.h"
#include "pcc/probe.h"

namespace softdpa::pcc {

struct NotificationOptions {
  u32 threads = 1;
  /// The low `stamp_bits` of a response's last word become the time shifted right by `stamp_shift`.
  u32 stamp_bits = 0;
  u32 stamp_shift = 0;
};

/// One NIC's instance of a program that answers probes. Not safe from two threads at once.
class NotificationPoint final : public Guest {
 public:
  /// Fails as ReactionPoint's does.
  NotificationPoint(dpa::Machine& machine, const isa::Image& image, Surroundings& surroundings,
                    NotificationOptions options = {});

  /// Nothing if the handler refuses the probe, or has crashed.
  std::optional<Response> answer(const Probe& probe, u8 format_slot = 0);

 private:
  void explain(Finding& finding, u64 address) const override;

  const NotificationOptions options_;
  const Handler handler_;
  dpa::LibraryBlock packet_;
  dpa::LibraryBlock request_;
  dpa::LibraryBlock response_;
  dpa::LibraryBlock response_data_;
  Frame frame_;
};

}  // namespace softdpa::pcc
