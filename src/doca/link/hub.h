// How DOCA's objects in different processes find each other, as they would across the PCI bus.
//
// A process that offers something (exported memory, a Comch server or consumer) has one listener of
// the NIC's connection manager, and a thread that hands each request to the Service that it names.
// So, as with a card, a peer gets through whatever the program is doing.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "doca/link/descriptor.h"
#include "nic/connection.h"
#include "nic/nic.h"

namespace softdpa::doca {

/// One for each NIC, and never destroyed. Safe from any thread.
class Hub final : nic::CmSink, Pinned {
 public:
  Hub(nic::Nic& nic, card::Home& home);

  nic::Nic& nic() const { return nic_; }
  card::Home& home() const { return home_; }
  /// For keys that every queue pair may use.
  nic::ProtectionDomain shared_domain() const { return shared_domain_; }

 private:
  friend class Service;
  using Acceptor = std::function<void(std::unique_ptr<nic::CmId>)>;

  Contact add(Acceptor acceptor);
  void remove(u32 service);

  void on_event(nic::CmEvent event) override;
  nic::CmEvent next_request();
  [[noreturn]] void serve();

  nic::Nic& nic_;
  card::Home& home_;
  const nic::ProtectionDomain shared_domain_;

  std::mutex services_mutex_;  ///< Held while an acceptor runs.
  std::map<u32, Acceptor> services_;
  nic::Randomness randomness_{std::nullopt};
  std::unique_ptr<nic::CmId> listener_;

  std::mutex requests_mutex_;  ///< Taken under the NIC's lock.
  std::condition_variable request_came_;
  std::deque<nic::CmEvent> requests_;
};

/// Takes connections for as long as it exists.
class Service : Pinned {
 public:
  /// `acceptor` runs on the hub's thread. To refuse a request, it drops it or fails.
  Service(Hub& hub, Hub::Acceptor acceptor) : hub_(hub), contact_(hub.add(std::move(acceptor))) {}
  ~Service() { hub_.remove(contact_.service); }

  const Contact& contact() const { return contact_; }

 private:
  Hub& hub_;
  const Contact contact_;
};

}  // namespace softdpa::doca
