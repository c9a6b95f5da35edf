// Where the card is on the machine's network, when the `address` setting puts it there.
#pragma once

#include "card/address.h"

namespace softdpa::card {

struct Attachment {
  Gid address;
  u8 log_mtu;  ///< Of the largest RDMA payload that the address's interface carries.
};

/// `address` is IPv4, IPv6, an interface's name, or "auto". Fails with bad_config unless that is,
/// or leads to, a unicast address of this machine.
Attachment attach_to(std::string_view address);

bool is_loopback(const Gid& address);
/// Loopback, or an address of one of its interfaces.
bool is_this_machine(const Gid& address);

}  // namespace softdpa::card
