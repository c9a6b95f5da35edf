#include "doca/rdma/rdma.h"

#include <algorithm>
#include <bit>

namespace softdpa::doca {
namespace {

using Stage = RdmaConnection::Stage;

void check_property(std::string_view what, u32 value, u32 least, u32 most) {
  if (value < least || value > most)
    fail(Status::invalid_value, "{} is from {} to {}, not {}", what, least, most, value);
}

}  // namespace

void require_supported(doca_rdma_transport_type transport) {
  if (transport == DOCA_RDMA_TRANSPORT_TYPE_DC)
    fail(Status::not_supported, "softdpa has the RC transport only");
  if (transport != DOCA_RDMA_TRANSPORT_TYPE_RC)
    fail(Status::invalid_value, "that is not a transport type");
}

void Rdma::configure(RdmaProperties properties) {
  require_idle();
  check_property("the size of the send queue", properties.send_queue_size, 1,
                 rdma_max_send_queue_size);
  check_property("the size of the receive queue", properties.receive_queue_size, 1,
                 rdma_max_receive_queue_size);
  check_property("the length of a list", properties.send_list_length, 1, rdma_max_list_length);
  check_property("the length of a list", properties.receive_list_length, 1, rdma_max_list_length);
  check_property("the mask of permissions", properties.permissions, 0,
                 2 * DOCA_ACCESS_FLAG_PCI_RELAXED_ORDERING - 1);
  check_property("the GID index", properties.gid_index, 0, device_.function().gids().size() - 1);
  check_property("the service level", properties.service_level, 0, 15);
  check_property("the code of the MTU", properties.mtu, DOCA_MTU_SIZE_256_BYTES,
                 DOCA_MTU_SIZE_4K_BYTES);
  check_property("the number of connections", properties.max_connections, 1, UINT16_MAX);
  check_property("the RNR retry count", properties.not_ready_retries, 0, 7);
  require_supported(properties.transport);
  if (properties.has_grh == 0)
    fail(Status::not_supported, "on an Ethernet port every packet has a GRH");
  properties.send_queue_size = std::bit_ceil(properties.send_queue_size);
  properties.receive_queue_size = std::bit_ceil(properties.receive_queue_size);
  properties_ = properties;
}

void Rdma::set_callbacks(const RdmaCallbacks& callbacks) {
  if (callbacks.established == nullptr || callbacks.failure == nullptr ||
      callbacks.disconnection == nullptr) {
    fail(Status::invalid_value, "only the callback for requests may be NULL");
  }
  if (callbacks.request == nullptr && callbacks_.request != nullptr) require_idle();
  callbacks_ = callbacks;
}

void Rdma::attach(std::unique_ptr<RdmaDatapath> datapath) {
  require_idle();
  if (dpa() == nullptr)
    fail(Status::bad_state,
         "the RDMA context is on the host; call doca_ctx_set_datapath_on_dpa first");
  attached_ = std::move(datapath);
}

Status Rdma::on_start() {
  if (dpa() != nullptr && attached_ == nullptr) {
    fail(Status::bad_state,
         "the RDMA context is on the DPA; call doca_rdma_dpa_completion_attach first");
  }
  datapath().start(domain_, properties_);
  connections_.clear();
  return Status::ok;
}

void Rdma::on_stop() {
  listeners_.clear();
  for (const auto& connection : connections_) connection->end();
  if (events_) events_->withdraw([](const QueuedEvent&) { return true; });
  host_.fail_receives();
}

// A peer establishes, sends and disconnects in that order, and so the program must hear of it. The
// completions are fetched first and told last, so an event that came before one of them is found in
// between; and closing a connection tells of its completions before anything else.
void Rdma::poll() {
  if (dpa() == nullptr) host_.fetch();
  while (std::optional<QueuedEvent> queued = events_ ? events_->try_pop() : std::nullopt) {
    if (queued->connection != nullptr) {
      queued->connection->handle(queued->event);
    } else {
      handle_request(std::move(queued->event.id));
    }
  }
  host_.finish_tasks();
}

void Rdma::arm() {
  if (dpa() == nullptr) host_.arm();
}

RdmaConnection& Rdma::own(const doca_rdma_connection* handle) const {
  RdmaConnection& connection = live(handle);
  if (&connection.rdma() != this)
    fail(Status::invalid_value, "the connection is another context's");
  return connection;
}

std::optional<u32> Rdma::free_id() const {
  const u32 id =
      std::ranges::find(connections_, Stage::ended, &RdmaConnection::stage) - connections_.begin();
  return id < properties_.max_connections ? std::optional(id) : std::nullopt;
}

RdmaConnection& Rdma::open() {
  require_running();
  const std::optional<u32> id = free_id();
  if (!id) {
    fail(Status::full, "all {} connections are in use; see doca_rdma_set_max_num_connections",
         properties_.max_connections);
  }
  auto connection = std::make_unique<RdmaConnection>(*this, *id, datapath().open(*id));
  if (*id == connections_.size()) connections_.emplace_back();
  return *(connections_[*id] = std::move(connection));
}

void Rdma::close(const RdmaConnection& connection) {
  if (events_)
    events_->withdraw([&](const QueuedEvent& queued) { return queued.connection == &connection; });
  datapath().close(connection.id());
}

void Rdma::prepare_for_events() {
  require_running();
  if (engine() == nullptr)
    fail(Status::bad_state,
         "the connection manager needs a progress engine; call doca_pe_connect_ctx first");
  if (callbacks_.established == nullptr)
    fail(Status::bad_state, "call doca_rdma_set_connection_state_callbacks first");
  if (!events_) events_.emplace();
}

void Rdma::queue_event(RdmaConnection* connection, nic::CmEvent event) {
  events_->push({connection, std::move(event)});
  wake();
}

std::unique_ptr<nic::CmId> Rdma::bind(u16 port, nic::CmSink& sink) {
  auto id = std::make_unique<nic::CmId>(*domain_.nic, nic::PortSpace::tcp, &sink);
  id->bind(device_.function(), port);
  return id;
}

void Rdma::connect_to(const RdmaAddress& address, doca_data connection_data) {
  prepare_for_events();
  RdmaConnection& connection = open();
  connection.user_data = connection_data;
  try {
    connection.connect_to(address);
  } catch (const Error&) {
    connection.end();
    throw;
  }
}

void Rdma::listen(u16 port) {
  prepare_for_events();
  if (callbacks_.request == nullptr) {
    fail(Status::bad_state,
         "give doca_rdma_set_connection_state_callbacks a callback for requests first");
  }
  if (listeners_.contains(port))
    fail(Status::bad_state, "the RDMA context already listens at port {}", port);
  try {
    std::unique_ptr<nic::CmId> listener = bind(port, *this);
    listener->listen();
    listeners_[port] = std::move(listener);
  } catch (const Error& error) {
    throw error.status() == Status::already_exists ? Error(Status::connection_aborted, error.what())
                                                   : error;
  }
}

void Rdma::stop_listening(u16 port) {
  // Stopping the context has seen to it already.
  if (listeners_.erase(port) != 0 || state() == DOCA_CTX_STATE_STOPPING) return;
  fail(Status::bad_state,
       "the RDMA context does not listen at port {}; call doca_rdma_start_listen_to_port first",
       port);
}

void Rdma::handle_request(std::unique_ptr<nic::CmId> request) {
  if (free_id()) open().take_request(std::move(request));  // Otherwise its end rejects it.
}

RdmaConnection& Rdma::open_for(const nic::CmId& request) {
  if (request.function() != &device_.function()) {
    fail(Status::invalid_value, "the rdma_cm_id is not a request that came to {}",
         device_.function().name);
  }
  return open();
}

}  // namespace softdpa::doca
