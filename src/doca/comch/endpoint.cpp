#include "doca/comch/endpoint.h"

#include "base/hash.h"
#include "base/text.h"

namespace softdpa::doca {
namespace {

constexpr const char* server_claims = "comch-servers";

}  // namespace

ComchEndpoint::ComchEndpoint(const char* kind, const char* conf_call, Hub& hub, Device& device,
                             std::string_view name)
    : Context(kind), tasks(*this, conf_call), hub_(hub), name_(name), device_(device) {
  if (name.empty() || name.size() >= max_comch_name) {
    fail(Status::invalid_value, "a server's name has from 1 to {} bytes, not {}",
         max_comch_name - 1, name.size());
  }
}

ComchEndpoint::Settings& ComchEndpoint::configure() {
  require_idle();
  return settings_;
}

void ComchEndpoint::set_max_message(u32 size) {
  if (size == 0 || size > max_comch_message) {
    fail(Status::invalid_value, "the limit of a message is from 1 to {} bytes, not {}",
         max_comch_message, size);
  }
  configure().max_message = size;
}

void ComchEndpoint::set_receive_queue(u32 size) {
  if (size == 0 || size > max_comch_queue) {
    fail(Status::invalid_value, "a receive queue has from 1 to {} entries, not {}", max_comch_queue,
         size);
  }
  configure().receive_queue = size;
}

void ComchEndpoint::check_message(const ComchConnection& connection, size_t size) const {
  if (&connection.endpoint() != this)
    fail(Status::invalid_value, "the connection is not this {}'s", kind());
  if (size > settings_.max_message) {
    fail(Status::invalid_value, "a message has at most {} bytes, not {}", settings_.max_message,
         size);
  }
}

u64 ComchEndpoint::name_on(const card::Function& function) const {
  return fnv1a(fmt::format("{}/{}", function.vhca_id, name_)) >> 2;
}

std::filesystem::path ComchEndpoint::contact_file(u64 name) const {
  return hub_.home().path() / fmt::format("comch-{:016x}", name);
}

std::shared_ptr<ComchConnection> ComchEndpoint::make_connection() {
  return std::make_unique<ComchConnection>(*this, hub_);
}

void ComchEndpoint::tell_of_message(ComchConnection& connection, std::span<u8> message) const {
  if (state() != DOCA_CTX_STATE_RUNNING || settings_.on_message == nullptr) return;
  settings_.on_message(nullptr, message.data(), message.size(), &connection);
}

void ComchEndpoint::tell_of_consumer(ComchConnection& connection, u32 id, bool is_new) const {
  const auto callback = is_new ? settings_.on_new_consumer : settings_.on_expired_consumer;
  if (callback != nullptr) callback(nullptr, &connection, id);
}

void ComchEndpoint::poll() {
  std::erase_if(connections_, [&](const std::shared_ptr<ComchConnection>& connection) {
    connection->poll();
    if (!connection->is_closed()) return false;
    connection->close();
    post([this, connection] { retire(connection); });
    return true;
  });
}

/// One callback at a time: first for each consumer that the peer still had.
void ComchEndpoint::retire(const std::shared_ptr<ComchConnection>& connection) {
  const std::optional<u32> consumer = connection->forget_a_consumer();
  if (!consumer) return on_lost(*connection);
  post([this, connection] { retire(connection); });
  tell_of_consumer(*connection, *consumer, false);
}

void ComchEndpoint::arm() {
  for (const auto& connection : connections_) connection->arm();
  hub_.nic().stop_polling();
}

void ComchEndpoint::on_stop() {
  for (const auto& connection : connections_) connection->lose_patience();
}

void ComchEndpoint::on_idle() {
  for (const auto& connection : connections_) connection->close();
  engine()->cancel(static_cast<Context*>(this));
  connections_.clear();
}

ComchServer::ComchServer(Hub& hub, Device& device, Representor& representor, std::string_view name)
    : ComchEndpoint("Comch server", "doca_comch_server_task_send_set_conf", hub, device, name),
      representor_(representor) {}

Status ComchServer::on_start() {
  const u64 name = name_on(representor_.info().function());
  std::unique_ptr<card::Claim> claim = hub_.home().claim(server_claims, name);
  if (!claim) {
    fail(Status::in_use, "a server named '{}' already runs on {}", printable(name_),
         representor_.info().representor().interface);
  }
  service_.emplace(hub_,
                   [this](std::unique_ptr<nic::CmId> request) { accept(std::move(request)); });
  try {
    // Renamed into place, so that a client never reads half of it.
    const SealedDescriptor bytes =
        seal({.kind = Descriptor::Kind::comch_server, .contact = service_->contact()});
    const std::filesystem::path draft = contact_file(name) += ".new";
    write_file(draft, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    std::filesystem::rename(draft, contact_file(name));
  } catch (const std::exception&) {
    service_.reset();
    throw;
  }
  claim_ = std::move(claim);
  return Status::ok;
}

void ComchServer::on_stop() {
  std::error_code ignored;
  if (!hub_.nic().inherited()) std::filesystem::remove(contact_file(claim_->slot()), ignored);
  service_.reset();
  newcomers_.clear();
  ComchEndpoint::on_stop();
}

void ComchServer::on_idle() {
  ComchEndpoint::on_idle();
  clients_ = 0;
  claim_.reset();
}

void ComchServer::accept(std::unique_ptr<nic::CmId> request) {
  if (clients_ == max_comch_clients) return;
  std::shared_ptr<ComchConnection> connection = make_connection();
  connection->channel().accept(std::move(request));
  ++clients_;
  const std::lock_guard lock(newcomers_mutex_);
  newcomers_.push_back(std::move(connection));
  wake();
}

void ComchServer::poll() {
  if (connections_.empty()) hub_.nic().poll();
  if (clients_ != connections_.size()) admit_newcomers();
  ComchEndpoint::poll();
}

void ComchServer::admit_newcomers() {
  const std::lock_guard lock(newcomers_mutex_);
  std::erase_if(newcomers_, [&](const std::shared_ptr<ComchConnection>& connection) {
    const bool closed = connection->is_closed();
    if (!connection->channel().has_opened()) {
      clients_ -= closed ? 1 : 0;
      return closed;
    }
    connections_.push_back(connection);
    if (const auto callback = settings().on_connect) {
      post([callback, connection] { callback(nullptr, connection.get(), 1); });
    }
    return true;
  });
}

void ComchServer::on_lost(ComchConnection& connection) {
  --clients_;
  if (settings().on_disconnect != nullptr) settings().on_disconnect(nullptr, &connection, 1);
}

void ComchServer::disconnect(ComchConnection& connection) {
  check_message(connection, 0);
  connection.close();
}

ComchClient::ComchClient(Hub& hub, Device& device, std::string_view name)
    : ComchEndpoint("Comch client", "doca_comch_client_task_send_set_conf", hub, device, name) {}

Status ComchClient::on_start() {
  std::optional<Contact> contact;
  const std::filesystem::path file = contact_file(name_on(device().function()));
  if (std::filesystem::exists(file)) {
    const std::string bytes = read_file(file, KiB);
    contact = unseal({reinterpret_cast<const u8*>(bytes.data()), bytes.size()},
                     {Descriptor::Kind::comch_server})
                  .contact;
  }
  std::shared_ptr<ComchConnection> connection = make_connection();
  if (!contact || !connection->channel().dial(*contact)) {
    fail(Status::connection_aborted,
         "no server named '{}' takes clients on {}; start it first, with SOFTDPA_SIDE=dpu and the "
         "same SOFTDPA_HOME",
         printable(name_), device().function().name);
  }
  connections_.push_back(connection);
  connection_ = std::move(connection);
  become_running();
  return Status::in_progress;
}

void ComchClient::on_idle() {
  ComchEndpoint::on_idle();
  connection_.reset();
}

ComchConnection& ComchClient::connection() const {
  if (!connection_) require_running();
  return *connection_;
}

}  // namespace softdpa::doca
