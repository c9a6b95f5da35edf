// What is said of a peer that has gone. The source file also has what a survey sees of the NIC.
#pragma once

namespace softdpa::nic {

class QpContext;

// Both need the NIC's lock, and raise peer-gone at most once for a queue pair.

/// For requests that fail: if the peer's process died, rather than exited.
void report_if_peer_died(QpContext& qp);
/// For a request that ran out of retries: also if the peer's queue pair never answered at all.
void report_if_peer_gone(QpContext& qp);

}  // namespace softdpa::nic
