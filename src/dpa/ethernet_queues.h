// What device code's handles of Ethernet queues name: raw queue pairs with one ring each.
#pragma once

#include "dpa/verbs_queues.h"

namespace softdpa::dpa {

struct VerbsEthSq : VerbsQp {
  static constexpr const char* kind = "Verbs Ethernet SQ";

  nic::EthernetSegment offloads{};
};

struct VerbsEthRq : VerbsQp {
  static constexpr const char* kind = "Verbs Ethernet RQ";
};

}  // namespace softdpa::dpa
