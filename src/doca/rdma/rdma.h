// An RDMA context: its properties, its table of connections, and the ports at which it listens.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "doca/device.h"
#include "doca/rdma/connection.h"
#include "doca/rdma/host_datapath.h"
#include "nic/event_queue.h"

namespace softdpa::doca {
class Rdma;
}

struct doca_rdma : softdpa::Handle<softdpa::doca::Rdma> {};

namespace softdpa::doca {

/// Any of these sizes can be had with any of these lengths.
inline constexpr u32 rdma_max_send_queue_size = 4096;
inline constexpr u32 rdma_max_receive_queue_size = nic::max_queue_size / 2;
inline constexpr u32 rdma_max_list_length = nic::max_sges;

/// Fails with not_supported or invalid_value unless it is RC.
void require_supported(doca_rdma_transport_type transport);

struct RdmaCallbacks {
  doca_rdma_connection_request_cb_t request = nullptr;
  doca_rdma_connection_established_cb_t established = nullptr;
  doca_rdma_connection_failure_cb_t failure = nullptr;
  doca_rdma_connection_disconnection_cb_t disconnection = nullptr;
};

class Rdma final : public doca_rdma, public Context, private nic::CmSink {
 public:
  Rdma(Device& device, const nic::ProtectionDomain& domain)
      : Context("RDMA context"), device_(device), domain_(domain) {}

  Device& device() const { return device_; }
  const nic::ProtectionDomain& domain() const { return domain_; }
  const RdmaProperties& properties() const { return properties_; }
  /// Rounds the sizes up. Fails, changing nothing, unless it is idle and every value is possible.
  void configure(RdmaProperties properties);
  const RdmaCallbacks& callbacks() const { return callbacks_; }
  void set_callbacks(const RdmaCallbacks& callbacks);

  /// The queues of a context whose datapath is on the DPA. Fails with bad_state unless it is idle.
  void attach(std::unique_ptr<RdmaDatapath> datapath);
  RdmaDatapath* attached() const { return attached_.get(); }

  RdmaTaskPools tasks{*this};

  /// A new connection, with the lowest free ID. Fails with full.
  RdmaConnection& open();
  /// The same, for a request that the program's own listener got.
  RdmaConnection& open_for(const nic::CmId& request);
  void connect_to(const RdmaAddress& address, doca_data connection_data);
  void listen(u16 port);
  void stop_listening(u16 port);
  /// Fails with invalid_value if it is another context's.
  RdmaConnection& own(const doca_rdma_connection* handle) const;

  // For its connections and tasks.

  HostDatapath& host() { return host_; }
  RdmaConnection& connection(u32 id) const { return *connections_[id]; }
  roce::Gid gid() const { return device_.function().gids()[properties_.gid_index].gid; }
  std::unique_ptr<nic::CmId> bind(u16 port, nic::CmSink& sink);
  /// From the NIC's thread. `connection` is null for a listener.
  void queue_event(RdmaConnection* connection, nic::CmEvent event);
  void close(const RdmaConnection& connection);

 private:
  struct QueuedEvent {
    RdmaConnection* connection;
    nic::CmEvent event;
  };

  Status on_start() override;
  void on_stop() override;
  void on_idle() override { datapath().stop(); }
  void poll() override;
  void arm() override;
  bool can_run_on_dpa() const override { return true; }
  void on_event(nic::CmEvent event) override { queue_event(nullptr, std::move(event)); }

  RdmaDatapath& datapath() { return dpa() != nullptr ? *attached_ : host_; }
  std::optional<u32> free_id() const;
  void prepare_for_events();
  void handle_request(std::unique_ptr<nic::CmId> request);

  Device& device_;
  Use device_use_{device_.users(), "RDMA context"};
  const nic::ProtectionDomain domain_;
  RdmaProperties properties_;
  RdmaCallbacks callbacks_;
  HostDatapath host_{*this};
  std::unique_ptr<RdmaDatapath> attached_;
  std::vector<std::shared_ptr<RdmaConnection>> connections_;  ///< By ID.
  std::optional<nic::EventQueue<QueuedEvent>> events_;  ///< Once the connection manager is in use.
  std::map<u16, std::unique_ptr<nic::CmId>> listeners_;
};

}  // namespace softdpa::doca
