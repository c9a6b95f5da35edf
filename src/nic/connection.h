// The connection manager: finding a peer by address and port, and agreeing on a QP's attributes.
//
//   active                               passive
//                                        bind(), listen()
//   resolve(), make a QP, connect()  ->  request: take its `id`, set_sink(), make a QP,
//                                        qp.connect(id.qp_attributes()), and
//   response: qp.connect(...),       <-  accept(); or else reject()
//   establish()                      ->  established
//   disconnect(), then disconnected  ->  disconnected
//
// It never touches a queue pair itself. In a datagram port space, accept() only tells the active
// side a QP's number, and that side gets `established` at once. Destroying an id, or the end of its
// process, rejects or disconnects.
#pragma once

#include "card/home.h"
#include "nic/link.h"
#include "nic/queue_pair.h"
#include "roce/cm_message.h"

namespace softdpa::nic {

class CmId;

/// The values are librdmacm's.
enum class PortSpace : u16 { ipoib = 0x002, tcp = 0x106, udp = 0x111, ib = 0x13f };

inline constexpr u32 datagram_queue_key = 0x01234567;

/// Reasons for a reject.
inline constexpr u16 reject_no_listener = 8;
inline constexpr u16 reject_mtu = 26;
inline constexpr u16 reject_by_user = 28;
/// The reason of an `unreachable` in a datagram port space.
inline constexpr u16 lookup_no_listener = 1;

struct Endpoint {
  roce::Gid address{};  ///< All zeros, or the IPv4 form of 0.0.0.0, for any.
  u16 port = 0;

  bool is_any() const;
};

struct CmParameters {
  u32 qp = 0;
  u8 responder_resources = roce::max_fetches;
  u8 initiator_depth = roce::max_fetches;
  u8 retries = 7;            ///< The active side's counts for both.
  u8 not_ready_retries = 7;  ///< For the peer to use.
  bool flow_control = false;
  bool shared_receives = false;
  std::span<const u8> private_data;  ///< At most roce::private_data_size().
};

struct CmEvent {
  enum class Kind { request, response, established, rejected, unreachable, disconnected };

  Kind kind;
  roce::CmMessage message;   ///< From the peer, if one was the cause.
  std::unique_ptr<CmId> id;  ///< With a request: the new connection. Never destroy it in the sink.
};

/// Called like the sinks of sinks.h: put the event in a queue.
class CmSink {
 public:
  virtual void on_event(CmEvent event) = 0;

 protected:
  ~CmSink() = default;
};

/// One end of a connection, or a listener. A call out of turn fails with bad_state.
class CmId : Pinned {
 public:
  CmId(Nic& nic, PortSpace space, CmSink* sink);
  ~CmId();

  /// Events that came while there was no sink are delivered now.
  void set_sink(CmSink* sink);
  void set_traffic_class(u8 traffic_class);
  void set_ack_timeout(u8 code);

  /// The address is any, or a function's. The machine's own addresses stand for the first function.
  /// Port 0 picks a free one. Fails with not_found or already_exists.
  void bind(const Endpoint& local);
  /// At that function's address, which on a network others have too.
  void bind(const card::Function& function, u16 port);
  /// Binds too, if that was not done. Returns false if the address cannot be reached.
  bool resolve(const Endpoint& peer);
  void listen();

  /// If nobody listens there, it keeps looking for a second before it is rejected.
  void connect(const CmParameters& parameters);
  void accept(const CmParameters& parameters);
  void reject(std::span<const u8> private_data);
  void establish();
  /// Does nothing if the connection has already ended.
  void disconnect();

  /// These change only in bind(), resolve() and listen(). There is no function for "any".
  const card::Function* function() const { return function_; }
  const Endpoint& local() const { return local_; }
  const Endpoint& peer() const { return peer_; }
  const roce::Route& route() const { return path_.route; }
  bool is_datagram() const { return space_ == PortSpace::udp || space_ == PortSpace::ipoib; }

  /// Complete once the request or the response has come. Remote access is on.
  QpAttributes qp_attributes() const;

 private:
  friend class CmExchange;

  enum class State {
    idle,
    bound,
    listening,
    resolved,
    connecting,
    responded,
    requested,
    accepted,
    established,
    disconnecting,
    closed
  };

  /// For a request, under the lock.
  CmId(Core& core, const CmId& listener, const roce::CmMessage& request, Path back);

  void expect(State state, std::string_view call) const;
  void bind(Core& core, const Endpoint& local, const card::Function* function = nullptr);
  void leave(Core& core);
  roce::CmMessage message(roce::CmKind kind, const CmParameters& parameters = {}) const;
  void send_refusal(Core& core, std::span<const u8> private_data);
  void search(Core& core);
  void found_no_listener(Core& core);
  void adopt(const roce::CmMessage& message);
  void receive(Core& core, const roce::CmMessage& message);
  /// Answers a message that the network has brought again. False if it is not such a one.
  bool receive_repeat(Core& core, const roce::CmMessage& message);
  void peer_died();
  void notify(CmEvent::Kind kind, State next, const roce::CmMessage& cause = {});

  Nic& nic_;
  PortSpace space_;
  CmSink* sink_ = nullptr;
  std::vector<CmEvent> held_;
  State state_ = State::idle;
  u32 number_ = 0;
  u32 peer_number_ = 0;
  const card::Function* function_ = nullptr;
  Endpoint local_;
  Endpoint peer_;
  std::vector<std::unique_ptr<card::Claim>> ports_;
  Path path_;
  roce::CmMessage request_;
  std::optional<roce::CmMessage> verdict_;  ///< Our last word on a request, for its repeats.
  u64 transaction_ = 0;
  Nanoseconds search_until_{};
  QpAttributes attributes_;
  bool has_own_timeout_ = false;
};

}  // namespace softdpa::nic
