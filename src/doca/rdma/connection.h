#pragma once

#include <softdpa_conn_info.h>

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "doca/rdma/address.h"

namespace softdpa::doca {
class RdmaConnection;
}

struct doca_rdma_connection : softdpa::Handle<softdpa::doca::RdmaConnection> {};

namespace softdpa::doca {

class Rdma;

/// One queue pair of an RDMA context, and how it finds its peer. The object outlasts its end, until
/// its ID is used again: programs disconnect once more when they are told of a disconnection.
class RdmaConnection final : public doca_rdma_connection,
                             public std::enable_shared_from_this<RdmaConnection>,
                             private nic::CmSink {
 public:
  enum class Stage : u8 {
    exported,    ///< It waits for connect().
    connecting,  ///< A client, which waits for an answer.
    requested,   ///< A server, which owes one.
    accepted,
    established,
    lost,  ///< The peer ended it, and the program has not been told yet.
    ended,
  };

  RdmaConnection(Rdma& rdma, u32 id, nic::QueuePair& qp) : rdma_(rdma), id_(id), qp_(&qp) {}

  Rdma& rdma() const { return rdma_; }
  u32 id() const { return id_; }
  Stage stage() const { return stage_; }
  RdmaAddress& peer_address();
  /// Fails with bad_state, and says what is missing.
  void expect(Stage stage) const;

  std::span<const u8> describe();
  void connect(std::span<const u8> peer_description);

  void connect_to(const RdmaAddress& address);
  /// Takes over a request that the context's own listener got, and tells the program of it.
  void take_request(std::unique_ptr<nic::CmId> request);
  /// Takes over one that the program got, which keeps receiving its events.
  void take_bridged_request(std::shared_ptr<nic::CmId> request);
  void accept(std::span<const u8> private_data);
  void reject();
  void become_established();

  void handle(const nic::CmEvent& event);
  void end();

  doca_data user_data{};

 private:
  /// From the NIC's thread: it comes back through handle().
  void on_event(nic::CmEvent event) override;
  void connect_queue_pair(nic::QpAttributes attributes);
  nic::CmParameters cm_parameters(std::span<const u8> private_data = {}) const;
  void lose(doca_rdma_connection_failure_cb_t callback);
  void release();

  Rdma& rdma_;
  const u32 id_;
  nic::QueuePair* qp_;  ///< Null once it is lost or has ended.
  Stage stage_ = Stage::exported;
  softdpa_conn_info self_{};  ///< As it was exported.
  std::vector<u8> description_;
  std::shared_ptr<nic::CmId> cm_;
  std::optional<RdmaAddress> peer_address_;
};

}  // namespace softdpa::doca
