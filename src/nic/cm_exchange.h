// The connection manager's tables, and its post.
//
// A port of a function is a lock in SOFTDPA_HOME. A listener also writes its process's block of QP
// numbers at the port's place in a file there, which is how a request finds it; the number of the
// requesting id holds the block that the answer goes to. Local links lose none of these messages,
// so none is ever repeated.
#pragma once

#include <map>

#include "nic/connection.h"

namespace softdpa::nic {

class CmExchange : Pinned {
 public:
  CmExchange(Core& core, card::Home& home) : core_(core), home_(home) {}

  u32 add(CmId& id);
  void remove(CmId& id);

  /// Null if the address is another machine's.
  const card::Function* function_for(const roce::Gid& address) const;
  /// For one function, or for all of our side if that is null. Port 0 becomes a free one.
  std::vector<std::unique_ptr<card::Claim>> claim_port(PortSpace space,
                                                       const card::Function* function, u16& port);
  void announce(CmId& listener);

  Path path_to_listener(const roce::CmMessage& request);
  Path path_back(const roce::CmMessage& request);

  void send(const Path& path, const roce::CmMessage& message);
  void search_again(const CmId& id) { searching_.push_back(id.number_); }
  /// Whether some messages wait for room, or some requests for a listener.
  bool has_retries() const { return !outgoing_.empty() || !searching_.empty(); }
  void retry();
  void receive(std::span<const u8> bytes);
  void check_peers();

 private:
  void send_outgoing();
  void receive_request(const roce::CmMessage& request);
  std::optional<u64> slot_of(const roce::CmMessage& request) const;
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
};

}  // namespace softdpa::nic
