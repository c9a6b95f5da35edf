// The hosts' NICs. Each link of a host is a NIC, which takes its flows in turn, each when its rate
// limiter lets it. sending.cpp has that; receiving.cpp what arrives; and events.cpp what the
// algorithm is told.
#pragma once

#include "fabric/flow.h"
#include "fabric/network.h"
#include "fabric/programs.h"
#include "fabric/routes.h"

namespace softdpa::fabric {

struct HostCounts {
  u64 delivered = 0;
  u64 cnps = 0;
  u64 naks = 0;
  u64 timeouts = 0;
  u64 retransmissions = 0;
  u64 rtt_samples = 0;
  u64 rtt_sum = 0;  ///< In nanoseconds.
  u64 ended_flows = 0;
};

class Hosts : Pinned {
 public:
  Hosts(const Scenario& scenario, Calendar& calendar, Network& network, Programs& programs);

  /// Null until it starts.
  const Flow* flow(u32 id) const { return flows_[id].get(); }
  const HostCounts& counts() const { return counts_; }

  /// Sends from the flows that are ready at a host's port, if the port can.
  void serve(Port& port);

  // Each takes an item of its kind from the calendar.

  void start(Item* timer);
  void stop(Item* timer);
  void paced(Item* timer);
  void timeout(Item* timer);
  void receive_data(Item* packet);
  void receive_acknowledgement(Item* packet);
  void receive_cnp(Item* packet);
  void receive_probe(Item* packet);
  void receive_probe_response(Item* packet);
  void event_due(Item* timer);
  void rtt_event_due(Item* timer);

 private:
  Flow& open(u32 id);
  void end(Flow& flow, Flow::Ending ending);
  /// Lets an idle flow send, if it has something.
  void wake(Flow& flow);
  void enqueue(Flow& flow);
  void send(Flow& flow, Port& port, const roce::Requester::Outgoing& out);
  void send_probe(Flow& flow, Tick when);
  void watch_deadline(Flow& flow);
  void set_rate(Flow& flow, u32 rate);
  void reply(Flow& flow, Item* packet, u32 bytes);
  void pass_on_chunks(Flow& flow);

  void note(Flow& flow, pcc::EventType type, u32 sn, u32 bytes = 0);
  void tell(Flow& flow, pcc::EventType type);
  void react(Flow& flow, pcc::Event& event);

  Nanoseconds transport_time() const { return Nanoseconds(calendar_.now()); }
  u32 nic_of(const Flow& flow) const { return network_.link_of(*flow.paths[0]); }

  const Scenario& scenario_;
  const NicOptions options_;
  const Picoseconds ack_request_interval_;
  Calendar& calendar_;
  Network& network_;
  Programs& programs_;
  Routes routes_;
  std::vector<std::unique_ptr<Flow>> flows_;
  std::unique_ptr<Chain<Flow>[]> ready_;  ///< By link.
  std::vector<u32> unstarted_;            ///< The next is last.
  HostCounts counts_;
};

}  // namespace softdpa::fabric
