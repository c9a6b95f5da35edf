// What a DPA process has for Flex IO. Where DOCA DPA gives device code handles, and fills the rings
// for it, Flex IO gives it the NIC's own numbers and leaves the rings to the program.
#pragma once

#include "card/card.h"
#include "dpa/flex/fate.h"
#include "dpa/flex/message_streams.h"
#include "dpa/flex/number_table.h"

namespace softdpa::dpa {

class EventThread;
class RingCq;
class RingQp;

struct FlexState {
  NumberTable<RingCq*> completion_queues;
  NumberTable<RingQp*> send_queues;
  NumberTable<EventThread*> handlers;
  NumberTable<u32> windows;  ///< The protection domain of each.
  /// The function whose queues each rings.
  NumberTable<const card::Function*> uars;
  NumberTable<const card::Function*> outboxes;
  MessageStreams streams;
  Fate fate;
};

}  // namespace softdpa::dpa
