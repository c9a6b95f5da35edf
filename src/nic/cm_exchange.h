// The connection manager's tables, and its post.
//
// A port of a function is a lock in SOFTDPA_HOME. A listener also writes its process's block of QP
// numbers at the port's place in a file there, which is how a request finds it; the number of the
// requesting id holds the block that the answer goes to. Local links lose none of these messages.
// What a real network needs besides is in cm_network.cpp.
#pragma once

#include <map>
#include <set>

#include "nic/cm_repeater.h"
#include "nic/connection.h"

namespace softdpa::nic {

class CmExchange : Pinned {
 public:
  CmExchange(Core& core, card::Home& home) : core_(core), home_(home) {}

  u32 add(CmId& id);
  void remove(CmId& id);

  /// Null if the address is another machine's.
  const card::Function* function_for(const roce::Gid& address) const;
  bool is_on_network(const roce::Gid& address) const;
  /// For one function, or for all of our side if that is null. Port 0 becomes a free one.
  std::vector<std::unique_ptr<card::Claim>> claim_port(PortSpace space,
                                                       const card::Function* function, u16& port);
  void announce(CmId& listener);

  Path path_to_listener(const roce::CmMessage& request);
  /// A QP number in the process that a message from the wire is for.
  u32 addressee(const Arrival& arrival);

  void send(const Path& path, const roce::CmMessage& message);
  void search_again(const CmId& id) { searching_.push_back(id.number_); }
  /// Whether some messages wait for room or an answer, or some requests for a listener.
  bool has_retries() const {
    return !outgoing_.empty() || !searching_.empty() || !repeater_.is_empty();
  }
  void retry();
  void receive(const Arrival& arrival);
  void check_peers();
  /// For the end of the process, which peers on other machines would not notice.
  void leave_network();
  bool is_leaving() const { return repeater_.awaits_disconnections(); }

 private:
  /// A connection's number holds its process's block above these.
  static constexpr u32 id_bits = 20;
  static u32 qp_of_id(u32 number);

  void send_outgoing();
  void post(const Path& path, const roce::CmMessage& message);
  void receive_from_wire(roce::CmMessage message, const roce::Route& route);
  void receive_request_from_wire(const roce::CmMessage& request, const Path& back);
  void repeat_what_is_due();
  /// Returns the new connection's number, or 0 if nobody listens.
  u32 receive_request(const roce::CmMessage& request, const Path& back);
  void refuse(const roce::CmMessage& request, const Path& back, u16 reason);
  Path path_back(const roce::CmMessage& request);
  /// Where its listener may be.
  std::vector<u64> slots_of(const roce::CmMessage& request) const;
  /// The first QP number of the listener's process, or 0.
  u32 find_listener(const roce::CmMessage& request);
  int directory();

  Core& core_;
  card::Home& home_;
  std::map<u32, CmId*> ids_;
  std::map<u64, CmId*> listeners_;
  u32 last_id_ = 0;
  Fd directory_;
  std::vector<u32> searching_;
  Nanoseconds next_search_{};
  std::vector<std::pair<Path, roce::Mad>> outgoing_;  ///< Those that found no room.

  CmRepeater repeater_;
  /// Connections that came over the wire, by their peer's address and number.
  std::map<std::pair<roce::Gid, u32>, u32> callers_;
  std::set<u32> half_open_;  ///< Those among them that are not yet established.
};

}  // namespace softdpa::nic
