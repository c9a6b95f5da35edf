#include "doca/verbs/ethernet.h"

namespace softdpa::doca {
namespace {

VerbsQpInit raw_pair_for(const VerbsEthInit& init, bool sends) {
  if (init.requests == 0) fail(Status::invalid_value, "the queue has no size; see its set_wr_num");
  if (!has_timestamps(init.timestamps))
    fail(Status::not_supported, "timestamps can only be of the free-running clock");
  if ((init.external != 0) != (init.completions != nullptr)) {
    fail(Status::invalid_value,
         "an Ethernet queue has an external datapath and a DPA completion context, or neither");
  }
  VerbsQpInit pair;
  pair.is_raw = true;
  pair.type = DOCA_VERBS_QP_TYPE_UC;
  pair.external = init.external;
  pair.pd = init.pd;
  pair.user_index = init.user_index;
  (sends ? pair.send_cq : pair.receive_cq) = init.cq;
  (sends ? pair.send_completions : pair.receive_completions) = init.completions;
  (sends ? pair.send_owner : pair.receive_owner) = init.owner;
  (sends ? pair.sends : pair.receives) = init.requests;
  (sends ? pair.send_sges : pair.receive_sges) = init.sges;
  return pair;
}

nic::EthernetSegment offloads_of(const VerbsEthInit& init) {
  using Segment = nic::EthernetSegment;
  return {.checksums = u8((init.ip_checksums != 0 ? Segment::ip_checksum : 0) |
                          (init.transport_checksums != 0 ? Segment::transport_checksum : 0))};
}

}  // namespace

VerbsEthQueue::VerbsEthQueue(VerbsContext& context, const VerbsEthInit& init, bool sends)
    : qp_(new VerbsQp(context, raw_pair_for(init, sends))) {
  qp_->queue().connect({});
}

VerbsEthSq::VerbsEthSq(VerbsContext& context, const VerbsEthInit& init)
    : VerbsEthQueue(context, init, true), offloads(offloads_of(init)) {}

VerbsEthRq::VerbsEthRq(VerbsContext& context, const VerbsEthInit& init)
    : VerbsEthQueue(context, init, false) {
  if (init.queue_id)
    name_.emplace(context.nic(), context.function(), *init.queue_id, qp().queue().number());
}

}  // namespace softdpa::doca
