// The kinds of link-layer header that a capture can have, by their numbers at tcpdump.org.
#pragma once

#include <string>

#include "card/address.h"
#include "ether/headers.h"

namespace softdpa::ether {

bool is_replayable(u16 link_type);
/// Such as "link type 101 (raw IP)".
std::string describe_link_type(u16 link_type);

/// Makes a replayable packet an Ethernet frame, in place. Linux's cooked headers have no
/// destination address, so unicast goes to `own_mac`.
Frame as_ethernet(u16 link_type, std::span<u8> packet, const card::Mac& own_mac);

}  // namespace softdpa::ether
