// Comch's servers and clients. A server takes its name, on the function that its representor stands
// for, by a claim in SOFTDPA_HOME, and leaves there a file that tells clients where it listens.
#pragma once

#include "doca/comch/connection.h"
#include "doca/device.h"

namespace softdpa::doca {
class ComchClient;
class ComchServer;
}  // namespace softdpa::doca

struct doca_comch_client : softdpa::Handle<softdpa::doca::ComchClient> {};
struct doca_comch_server : softdpa::Handle<softdpa::doca::ComchServer> {};

namespace softdpa::doca {

inline constexpr u32 max_comch_name = 120;  ///< With its final zero.
inline constexpr u32 max_comch_clients = 512;
inline constexpr u32 max_comch_queue = 8192;

class ComchEndpoint : public Context {
 public:
  struct Settings {
    u32 max_message = max_comch_message;
    u32 receive_queue = 1024;  ///< For each connection.
    doca_comch_event_msg_recv_cb_t on_message = nullptr;
    doca_comch_event_consumer_cb_t on_new_consumer = nullptr;
    doca_comch_event_consumer_cb_t on_expired_consumer = nullptr;
    doca_comch_event_connection_status_changed_cb_t on_connect = nullptr;
    doca_comch_event_connection_status_changed_cb_t on_disconnect = nullptr;
  };

  Device& device() const { return device_; }
  /// Its producers and consumers.
  Users& users() { return users_; }
  u32 new_consumer_id() { return ++last_consumer_id_; }
  u32 new_producer_id() { return ++last_producer_id_; }

  const Settings& settings() const { return settings_; }
  /// Fails with bad_state unless it is idle.
  Settings& configure();
  void set_max_message(u32 size);
  void set_receive_queue(u32 size);

  /// Fails unless `connection` is one of its own, and the message is within its limit.
  void check_message(const ComchConnection& connection, size_t size) const;

  // For its connections.
  void enqueue(Delivery& delivery) { engine()->enqueue(static_cast<Context*>(this), delivery); }
  void tell_of_message(ComchConnection& connection, std::span<u8> message) const;
  void tell_of_consumer(ComchConnection& connection, u32 id, bool is_new) const;

  TaskPool<doca_comch_task_send> tasks;

 protected:
  ComchEndpoint(const char* kind, const char* conf_call, Hub& hub, Device& device,
                std::string_view name);

  /// Names the server's claim and its file.
  u64 name_on(const card::Function& function) const;
  std::filesystem::path contact_file(u64 name) const;
  std::shared_ptr<ComchConnection> make_connection();

  void poll() override;
  void arm() override;
  void on_stop() override;
  void on_idle() override;
  /// The connection has closed, and all that came over it has been delivered.
  virtual void on_lost(ComchConnection& connection) = 0;

  Hub& hub_;
  const std::string name_;
  std::vector<std::shared_ptr<ComchConnection>> connections_;

 private:
  void retire(const std::shared_ptr<ComchConnection>& connection);

  Device& device_;
  Use device_use_{device_.users(), kind()};
  Users users_;
  Settings settings_;
  std::atomic<u32> last_consumer_id_ = 0;
  std::atomic<u32> last_producer_id_ = 0;
};

class ComchServer final : public doca_comch_server, public ComchEndpoint {
 public:
  ComchServer(Hub& hub, Device& device, Representor& representor, std::string_view name);

  Representor& representor() const { return representor_; }
  void disconnect(ComchConnection& connection);

 private:
  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  void on_lost(ComchConnection& connection) override;

  void accept(std::unique_ptr<nic::CmId> request);
  void admit_newcomers();

  Representor& representor_;
  Use representor_use_{representor_.users(), "Comch server"};
  std::unique_ptr<card::Claim> claim_;
  std::atomic<u32> clients_ = 0;
  std::mutex newcomers_mutex_;
  std::vector<std::shared_ptr<ComchConnection>> newcomers_;  ///< From the hub's thread.
  std::optional<Service> service_;
};

class ComchClient final : public doca_comch_client, public ComchEndpoint {
 public:
  ComchClient(Hub& hub, Device& device, std::string_view name);

  /// Fails with bad_state while it is idle.
  ComchConnection& connection() const;

 private:
  Status on_start() override;
  void on_idle() override;
  void on_lost(ComchConnection& /*connection*/) override { abort(); }

  std::shared_ptr<ComchConnection> connection_;
};

}  // namespace softdpa::doca
