// From doca-verbs' attributes of a queue pair to the NIC's.
#include <algorithm>

#include "doca/rdma/datapath.h"
#include "doca/verbs/qp.h"

namespace softdpa::doca {
namespace {

constexpr int all_attributes = 2 * DOCA_VERBS_QP_ATTR_MAX_DEST_RD_ATOMIC - 1;

nic::QpState nic_state(doca_verbs_qp_state state) {
  if (state > DOCA_VERBS_QP_STATE_ERR)
    fail(Status::invalid_value, "that is not a state of a queue pair");
  return state == DOCA_VERBS_QP_STATE_ERR ? nic::QpState::error : static_cast<nic::QpState>(state);
}

doca_verbs_qp_state verbs_state(nic::QpState state) {
  return state > nic::QpState::ready_to_send ? DOCA_VERBS_QP_STATE_ERR
                                             : static_cast<doca_verbs_qp_state>(state);
}

void require_attributes(nic::QpState from, nic::QpState to, int mask) {
  const auto require = [&](int bit, std::string_view name) {
    if ((mask & bit) != 0) return;
    fail(Status::invalid_value, "going from {} to {} needs DOCA_VERBS_QP_ATTR_{}", name_of(from),
         name_of(to), name);
  };
  if ((mask & ~all_attributes) != 0)
    fail(Status::invalid_value, "the mask has unknown bits: {:#x}", mask & ~all_attributes);
  if (from == nic::QpState::init && to == nic::QpState::ready_to_receive) {
    require(DOCA_VERBS_QP_ATTR_AH_ATTR, "AH_ATTR");
    require(DOCA_VERBS_QP_ATTR_DEST_QP_NUM, "DEST_QP_NUM");
    require(DOCA_VERBS_QP_ATTR_PATH_MTU, "PATH_MTU");
    require(DOCA_VERBS_QP_ATTR_RQ_PSN, "RQ_PSN");
  } else if (from == nic::QpState::ready_to_receive && to == nic::QpState::ready_to_send) {
    require(DOCA_VERBS_QP_ATTR_SQ_PSN, "SQ_PSN");
  }
}

VerbsQpAttributes merged(VerbsQpAttributes attributes, const VerbsQpAttributes& changes, int mask) {
  const auto take = [&](int bit, auto field) {
    if ((mask & bit) != 0) attributes.*field = changes.*field;
  };
  take(DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE, &VerbsQpAttributes::remote_write);
  take(DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ, &VerbsQpAttributes::remote_read);
  take(DOCA_VERBS_QP_ATTR_ATOMIC_MODE, &VerbsQpAttributes::atomic_mode);
  take(DOCA_VERBS_QP_ATTR_PKEY_INDEX, &VerbsQpAttributes::pkey_index);
  take(DOCA_VERBS_QP_ATTR_PORT_NUM, &VerbsQpAttributes::port);
  take(DOCA_VERBS_QP_ATTR_PATH_MTU, &VerbsQpAttributes::mtu);
  take(DOCA_VERBS_QP_ATTR_DEST_QP_NUM, &VerbsQpAttributes::peer_qp);
  take(DOCA_VERBS_QP_ATTR_RQ_PSN, &VerbsQpAttributes::receive_psn);
  take(DOCA_VERBS_QP_ATTR_SQ_PSN, &VerbsQpAttributes::send_psn);
  take(DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER, &VerbsQpAttributes::not_ready_timer);
  take(DOCA_VERBS_QP_ATTR_ACK_TIMEOUT, &VerbsQpAttributes::timeout);
  take(DOCA_VERBS_QP_ATTR_RETRY_CNT, &VerbsQpAttributes::retries);
  take(DOCA_VERBS_QP_ATTR_RNR_RETRY, &VerbsQpAttributes::not_ready_retries);
  take(DOCA_VERBS_QP_ATTR_MAX_QP_RD_ATOMIC, &VerbsQpAttributes::fetches);
  take(DOCA_VERBS_QP_ATTR_MAX_DEST_RD_ATOMIC, &VerbsQpAttributes::served_fetches);
  if (attributes.port != 1 || attributes.pkey_index != 0)
    fail(Status::invalid_value, "a device has only port 1, and that has only P_Key index 0");
  if (attributes.mtu > DOCA_MTU_SIZE_4K_BYTES)
    fail(Status::invalid_value, "that is not a path MTU");
  return attributes;
}

roce::Route route_to(const VerbsAddress& address, const card::Function& function) {
  if (address.type > DOCA_VERBS_ADDR_TYPE_IPv6)
    fail(Status::invalid_value, "the port is Ethernet, and takes IPv4 or IPv6 addresses");
  const auto table = function.gids();
  if (address.gid_index >= table.size())
    fail(Status::invalid_value, "the GID table has {} entries; show_gids lists them", table.size());
  return {.source = table[address.gid_index].gid,
          .destination = std::to_array(address.gid.raw),
          .traffic_class = address.traffic_class,
          .hop_limit = address.hop_limit};
}

nic::QpAttributes nic_attributes(const VerbsQpAttributes& attributes, const roce::Route& route) {
  // A value that does not fit is still one that the NIC refuses.
  const auto code = [](u16 value) { return static_cast<u8>(std::min<u16>(value, UINT8_MAX)); };
  return {.access =
              (attributes.remote_write != 0 ? nic::access::remote_write : 0) |
              (attributes.remote_read != 0 ? nic::access::remote_read : 0) |
              (attributes.atomic_mode != DOCA_VERBS_QP_ATOMIC_MODE_NONE ? nic::access::remote_atomic
                                                                        : 0),
          .route = route,
          .peer_qp = attributes.peer_qp,
          .receive_psn = attributes.receive_psn & roce::psn_mask,
          .log_mtu = static_cast<u8>(8 + attributes.mtu),
          .served_fetches = std::max<u8>(attributes.served_fetches, 1),
          .not_ready_timer = code(attributes.not_ready_timer),
          .send_psn = attributes.send_psn & roce::psn_mask,
          .timeout = code(attributes.timeout),
          .retries = code(attributes.retries),
          .not_ready_retries = code(attributes.not_ready_retries),
          .fetches = std::max<u8>(attributes.fetches, 1),
          .patience = patience_with_peer};
}

}  // namespace

void VerbsQp::modify(const VerbsQpAttributes& changes, int mask) {
  require_own();
  const nic::QpState from = queue().state();
  const nic::QpState to =
      (mask & DOCA_VERBS_QP_ATTR_NEXT_STATE) != 0 ? nic_state(changes.next_state) : from;
  if ((mask & DOCA_VERBS_QP_ATTR_CURRENT_STATE) != 0 && nic_state(changes.current_state) != from) {
    fail(Status::invalid_value,
         "the queue pair is in {}, not in the state that is given as current", name_of(from));
  }
  require_attributes(from, to, mask);
  const VerbsQpAttributes attributes = merged(attributes_, changes, mask);
  const VerbsAddress address =
      (mask & DOCA_VERBS_QP_ATTR_AH_ATTR) != 0 ? VerbsAddress(live(changes.address)) : address_;
  enter(to, nic_attributes(attributes, route_to(address, context_.function())));
  attributes_ = to == nic::QpState::reset ? VerbsQpAttributes{} : attributes;
  address_ = to == nic::QpState::reset ? VerbsAddress{} : address;
}

void VerbsQp::query(VerbsQpAttributes& attributes) {
  require_own();
  doca_verbs_ah_attr* const address = live_or_null(attributes.address);
  if (address != nullptr) static_cast<VerbsAddress&>(*address) = address_;
  const nic::QpAttributes now = queue().attributes();
  attributes = attributes_;
  attributes.address = address;
  attributes.current_state = attributes.next_state = verbs_state(queue().state());
  attributes.receive_psn = now.receive_psn;
  attributes.send_psn = now.send_psn;
}

}  // namespace softdpa::doca
