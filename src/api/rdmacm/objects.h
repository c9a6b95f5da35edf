#pragma once

#include <condition_variable>
#include <thread>

#include "nic/event_queue.h"
#include "runtime/verbs.h"

namespace softdpa::rdmacm {

using runtime::verbs_object;
using runtime::verbs_pointer;
using runtime::verbs_sign;

class Id;

/// An event, from the sink until the application acknowledges it.
struct Event : rdma_cm_event, Handle<Event> {
  Event(Id& for_id, rdma_cm_event_type type, int code = 0);

  Id& owner;            ///< For a request, the listener.
  bool counted = true;  ///< Whether destroying the owner waits for it.
  nic::CmEvent cause{};
};

struct Channel : rdma_event_channel, Handle<Channel> {
  Channel() { fd = events.fd(); }
  nic::EventQueue<std::unique_ptr<Event>> events;
  std::atomic<std::thread::id> last_reader;
};

class Id final : public runtime::VerbsCmId, public nic::CmSink {
 public:
  /// Without a channel, its calls wait for their own events.
  Id(Channel* on, void* user_context, rdma_port_space space,
     std::unique_ptr<nic::CmId> adopted = nullptr);
  ~Id();

  bool is_synchronous() const { return own_channel_ != nullptr; }
  void post(std::unique_ptr<Event> next);
  /// If it is synchronous, waits for the outcome of the call just made. Returns 0 or -1.
  int finish_call();
  void move_to(Channel* target);
  void count_taken(int change);

  /// Copies the connection's addresses and device to the public struct.
  void publish_addresses();
  /// The attributes, and their mask, that take its QP to `attributes.qp_state`.
  int describe_qp(ibv_qp_attr& attributes) const;
  /// Takes the QP, if there is one, to that state. Fails if it cannot.
  void move_qp(ibv_qp_state state) const;

  ibv_sa_path_rec path{};
  /// The numbers of outstanding reads that were asked for, and then those agreed.
  u8 responder_resources = 0;
  u8 initiator_depth = 0;
  /// Linux asks a sender that finds no receive to wait 655 ms, and programs with a small retry
  /// count rely on that. Only a peer that retries for ever can be asked for less.
  bool peer_retries_for_ever = false;
  std::optional<ibv_qp_init_attr> qp_for_requests;

 private:
  void on_event(nic::CmEvent cause) override;

  std::mutex mutex_;
  std::condition_variable acknowledged_;
  int taken_ = 0;
  std::unique_ptr<Channel> own_channel_;
};

inline Id& id_of(rdma_cm_id* id) {
  return verbs_object<Id>(id);
}

/// The context that this library keeps for a function, and its default domain.
struct OpenDevice {
  ibv_context* context = nullptr;
  ibv_pd* pd = nullptr;
};
OpenDevice open_device(const card::Function& function);

nic::Endpoint endpoint_of(const sockaddr& address);
void store_endpoint(const nic::Endpoint& endpoint, sockaddr_storage& address);

/// For a call into libibverbs that has failed, and has said why.
[[noreturn]] void fail_in_verbs(std::string_view what);

}  // namespace softdpa::rdmacm
