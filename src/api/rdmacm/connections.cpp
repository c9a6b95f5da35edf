// Listening, connecting and parting, and the endpoint calls that do several steps at once.
#include <rdma/rdma_verbs.h>

#include "objects.h"

namespace softdpa::rdmacm {
namespace {

std::span<const u8> as_private_data(const void* data, u8 length) {
  return {static_cast<const u8*>(data), data == nullptr ? 0U : length};
}

/// Also notes the numbers of reads in `id`, where those that are left to us are already.
nic::CmParameters parameters_of(Id& id, const rdma_conn_param* given) {
  nic::CmParameters parameters;
  if (given != nullptr) {
    if (given->responder_resources != RDMA_MAX_RESP_RES)
      id.responder_resources = given->responder_resources;
    if (given->initiator_depth != RDMA_MAX_INIT_DEPTH) id.initiator_depth = given->initiator_depth;
    parameters = {.qp = given->qp_num,
                  .retries = given->retry_count,
                  .not_ready_retries = given->rnr_retry_count,
                  .flow_control = given->flow_control != 0,
                  .shared_receives = given->srq != 0,
                  .private_data = as_private_data(given->private_data, given->private_data_len)};
  } else if (id.qp == nullptr) {
    fail(Status::invalid_value, "without a QP on the id, the parameters have to name one");
  }
  if (id.qp != nullptr) {
    parameters.qp = id.qp->qp_num;
    parameters.shared_receives = id.qp->srq != nullptr;
  }
  if (id.connection->is_datagram()) id.responder_resources = id.initiator_depth = 0;
  id.peer_retries_for_ever = parameters.not_ready_retries >= 7;
  parameters.responder_resources = id.responder_resources;
  parameters.initiator_depth = id.initiator_depth;
  return parameters;
}

template <class T>
T option_value(const void* value, size_t size) {
  if (size != sizeof(T))
    fail(Status::invalid_value, "the option takes {} bytes, not {}", sizeof(T), size);
  return required(static_cast<const T*>(value));
}

int prepare_endpoint(rdma_cm_id* id, const rdma_addrinfo& info, ibv_pd* pd,
                     ibv_qp_init_attr* attributes) {
  if (attributes != nullptr) attributes->qp_type = static_cast<ibv_qp_type>(info.ai_qp_type);
  if ((info.ai_flags & RAI_PASSIVE) != 0) {
    if (pd != nullptr) id->pd = pd;
    if (attributes != nullptr) id_of(id).qp_for_requests = *attributes;
    return rdma_bind_addr(id, info.ai_src_addr);
  }
  if (rdma_resolve_addr(id, info.ai_src_addr, info.ai_dst_addr, 0) != 0 ||
      rdma_resolve_route(id, 0) != 0)
    return -1;
  return attributes == nullptr ? 0 : rdma_create_qp(id, pd, attributes);
}

int abandon_endpoint(rdma_cm_id* id) {
  const int error = errno;
  rdma_destroy_ep(id);
  errno = error;
  return -1;
}

}  // namespace
}  // namespace softdpa::rdmacm

using namespace softdpa;
using namespace softdpa::rdmacm;

int rdma_listen(rdma_cm_id* id, int /*backlog*/) {
  return verbs_sign([&] {
    id_of(id).connection->listen();
    id_of(id).publish_addresses();
  });
}

int rdma_connect(rdma_cm_id* handle, rdma_conn_param* parameters) {
  const int result = verbs_sign([&] {
    Id& id = id_of(handle);
    id.responder_resources = id.initiator_depth = roce::max_fetches;
    id.connection->connect(parameters_of(id, parameters));
  });
  return result != 0 ? result : id_of(handle).finish_call();
}

int rdma_accept(rdma_cm_id* handle, rdma_conn_param* given) {
  bool waits = false;
  const int result = verbs_sign([&] {
    Id& id = id_of(handle);
    const nic::CmParameters parameters = parameters_of(id, given);
    waits = id.is_synchronous() && !id.connection->is_datagram();
    if (!id.connection->is_datagram()) {
      id.move_qp(IBV_QPS_RTR);
      id.move_qp(IBV_QPS_RTS);
    }
    id.connection->accept(parameters);
  });
  return result != 0 || !waits ? result : id_of(handle).finish_call();
}

int rdma_reject(rdma_cm_id* id, const void* data, u8 length) {
  return verbs_sign([&] { id_of(id).connection->reject(as_private_data(data, length)); });
}

int rdma_reject_ece(rdma_cm_id* id, const void* data, u8 length) {
  return rdma_reject(id, data, length);
}

int rdma_establish(rdma_cm_id* id) {
  return verbs_sign([&] { id_of(id).connection->establish(); });
}

/// It would make up for a lost "ready to use", and none is ever lost.
int rdma_notify(rdma_cm_id* id, ibv_event_type type) {
  return verbs_sign([&] {
    id_of(id);
    if (type != IBV_EVENT_COMM_EST)
      fail(Status::invalid_value, "the only event to pass on is IBV_EVENT_COMM_EST");
  });
}

int rdma_disconnect(rdma_cm_id* handle) {
  bool waits = false;
  const int result = verbs_sign([&] {
    Id& id = id_of(handle);
    id.move_qp(IBV_QPS_ERR);
    id.connection->disconnect();
    waits = id.is_synchronous() && !id.connection->is_datagram() && id.event != nullptr &&
            id.event->event == RDMA_CM_EVENT_ESTABLISHED;
  });
  return result != 0 || !waits ? result : id_of(handle).finish_call();
}

int rdma_set_option(rdma_cm_id* id, int level, int name, void* value, size_t size) {
  return verbs_sign([&] {
    nic::CmId& connection = *id_of(id).connection;
    switch (level == RDMA_OPTION_ID ? name : -1) {
      case RDMA_OPTION_ID_TOS:
        return connection.set_traffic_class(option_value<u8>(value, size));
      case RDMA_OPTION_ID_ACK_TIMEOUT:
        return connection.set_ack_timeout(option_value<u8>(value, size));
      case RDMA_OPTION_ID_REUSEADDR:  // A port is free as soon as its id is destroyed.
        option_value<int>(value, size);
        return;
      default:
        fail(Status::not_supported, "option {} of level {} is not supported", name, level);
    }
  });
}

// As in libibverbs, enhanced connection establishment is refused in silence.

int rdma_set_local_ece(rdma_cm_id*, ibv_ece*) {
  errno = EOPNOTSUPP;
  return -1;
}

/// The peer offered no options.
int rdma_get_remote_ece(rdma_cm_id* id, ibv_ece* options) {
  return verbs_sign([&] {
    id_of(id);
    required(options) = {};
  });
}

int rdma_create_ep(rdma_cm_id** result, rdma_addrinfo* info, ibv_pd* pd,
                   ibv_qp_init_attr* attributes) {
  rdma_cm_id* id = nullptr;
  if (verbs_sign([&] { required(result), required(info); }) != 0 ||
      rdma_create_id(nullptr, &id, nullptr, static_cast<rdma_port_space>(info->ai_port_space)) !=
          0) {
    return -1;
  }
  if (prepare_endpoint(id, *info, pd, attributes) != 0) return abandon_endpoint(id);
  *result = id;
  return 0;
}

void rdma_destroy_ep(rdma_cm_id* id) {
  if (id != nullptr && id->qp != nullptr) rdma_destroy_qp(id);
  if (id != nullptr && id->srq != nullptr) rdma_destroy_srq(id);
  rdma_destroy_id(id);
}

int rdma_get_request(rdma_cm_id* handle, rdma_cm_id** result) {
  Id* const listener = verbs_pointer([&] {
    required(result);
    if (!id_of(handle).is_synchronous())
      fail(Status::invalid_value, "an id with a channel gets its requests as events");
    return &id_of(handle);
  });
  if (listener == nullptr || listener->finish_call() != 0) return -1;

  // The request passes to the new id, which may outlive the listener.
  auto* const request = static_cast<Event*>(std::exchange(listener->event, nullptr));
  request->counted = false;
  listener->count_taken(-1);
  rdma_cm_id* const id = request->id;
  id->event = request;
  if (std::optional attributes = listener->qp_for_requests;
      attributes && rdma_create_qp(id, listener->pd, &*attributes) != 0) {
    return abandon_endpoint(id);
  }
  *result = id;
  return 0;
}
