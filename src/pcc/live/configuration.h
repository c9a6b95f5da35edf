#pragma once

#include <map>

#include "card/card.h"
#include "card/stored_settings.h"
#include "pcc/guest.h"
#include "pcc/probe.h"

namespace softdpa::pcc {

inline constexpr u32 min_threads = 2;
inline constexpr u32 max_threads = 256;
inline constexpr u32 probe_slots = 4;

/// How a reaction point makes a probe, or which a notification point catches.
struct ProbeSlot {
  ProbeFormat format = ProbeFormat::ccmad;
  bool remote_handler = false;  ///< A program answers CCMAD, and not the peer's NIC.
  u8 gns = 0xf;
  u8 hop_limit = 0xfe;
  u8 custom_header_words = 0;
  u16 caught_gns = 0xffff;  ///< A bit for each.
  u64 marker = 0xaaaa'aaaa'bbbb'bbbb;
};

/// All that the host sets before the start.
struct Configuration {
  Role role = Role::reaction;
  u32 threads = 0;  ///< One of them only serves the host.
  std::map<u32, ProbeSlot> probes{{0, {}}};
  bool real_time = false;
  u32 stamp_bits = 0;
  u32 stamp_shift = 0;
  std::string core_file;
};

/// Why the card refuses this role on this function, or nothing if it does not.
std::optional<std::string> obstacle_to(Role role, const card::Card& card,
                                       const card::Function& function,
                                       const card::StoredSettings& stored);

/// Fails with not_supported unless the firmware's setting has that value. `what` needs it.
void require_setting(const card::StoredSettings& stored, std::string_view name, u64 value,
                     std::string_view what);

}  // namespace softdpa::pcc
