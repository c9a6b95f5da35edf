#include "nic/local_links.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/status.h"

namespace softdpa::nic {
namespace {

/// Takes back the other end's request to be woken, and says whether there was one. A fence here
/// would cost more than the packet, so one made at this very moment can be missed; the sleeper
/// allows for that.
bool take_wakeup_request(std::atomic<u32>& request) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return request.load(std::memory_order_relaxed) != 0 && request.exchange(0) != 0;
}

bool set_wakeup_request(std::atomic<u32>& request, bool wanted) {
  return request.load(std::memory_order_relaxed) != wanted && request.exchange(wanted) != wanted;
}

}  // namespace

void RingLink::send(const roce::Packet& packet, const Path& path) {
  writer_.send(packet, path.function);
  ++sent_;
}

void RingLink::flush() {
  if (bell_ && take_wakeup_request(memory_->wake_reader)) ring_bell(bell_);
}

bool RingLink::is_behind(u64 count) const {
  return !dead_ && memory_->answered.load(std::memory_order_acquire) < count;
}

LocalLinks::LocalLinks(card::Home& home, Log& log, const Epoll& sleeper)
    : home_(home),
      log_(log),
      sleeper_(sleeper),
      loop_(std::make_shared<RingLink>(map_ring(-1), Fd(), Fd())) {
  inlets_.emplace_back(new Inlet{*loop_->memory_});
  sleeper_.add(sockets_.fd());
  loop_->process = getpid();
}

LocalLinks::~LocalLinks() {
  for (const auto& [number, block] : blocks_) unlink(path_of(number).c_str());
}

std::string LocalLinks::path_of(u32 block) {
  return home_.socket_path(fmt::format("nic-{}", block));
}

u32 LocalLinks::claim_block() {
  // Block 0 holds the special QPs, and the last one the multicast QP.
  for (u32 number = 1; number < qp_blocks - 1; ++number) {
    std::unique_ptr<card::Claim> claim = home_.claim("qp-blocks", number);
    if (claim == nullptr) continue;
    Fd listener = listen_at(path_of(number));
    sockets_.add(listener);
    blocks_[number] = {std::move(claim), std::move(listener)};
    return number;
  }
  fail(Status::no_memory, "all of the card's QP numbers are in use");
}

std::shared_ptr<Link> LocalLinks::link_to(u32 qp, bool check) {
  const u32 block = qp / qps_per_block;
  if (blocks_.contains(block) || severed_) return loop_;
  if (const auto known = outlets_.find(block); known != outlets_.end()) {
    if (!check || !drain_and_check_hangup(known->second->socket_)) return known->second;
    bury(*known->second);
    outlets_.erase(known);
  }
  std::shared_ptr<RingLink> link = connect(block);
  if (link == nullptr) return nullptr;
  link->process = peer_of(link->socket_);
  outlets_[block] = link;
  return link;
}

std::shared_ptr<RingLink> LocalLinks::connect(u32 block) {
  Fd socket = connect_to(path_of(block));
  if (!socket) return nullptr;
  Greeting greeting{RingMemory::version, make_sealed_memory(sizeof(RingMemory)), make_bell()};
  RingMapping memory = map_ring(greeting.memory.get());
  if (!send_greeting(socket, greeting)) return nullptr;
  sockets_.add(socket);
  return std::make_shared<RingLink>(std::move(memory), std::move(socket), std::move(greeting.bell));
}

void LocalLinks::bury(RingLink& link) {
  sockets_.remove(link.socket_);
  link.socket_ = {};
  link.bell_ = {};
  link.dead_ = peer_died_ = true;
}

void LocalLinks::sever() {
  for (const auto& [block, link] : std::exchange(outlets_, {})) bury(*link);
  severed_ = loop_->dead_ = peer_died_ = true;
}

bool LocalLinks::serve_sockets() {
  for (const int fd : sockets_.wait({})) {
    for (const auto& [number, block] : blocks_) {
      if (block.listener.get() == fd) accept(block.listener);
    }
    for (const auto& inlet : inlets_) {
      if (inlet->socket.get() == fd && drain_and_check_hangup(inlet->socket)) close_inlet(*inlet);
    }
    std::erase_if(outlets_, [&](const auto& outlet) {
      RingLink& link = *outlet.second;
      if (link.socket_.get() == fd && drain_and_check_hangup(link.socket_)) bury(link);
      return link.dead_;
    });
  }
  std::erase_if(strangers_, [&](Fd& socket) { return admit(socket); });
  return std::exchange(peer_died_, false);
}

void LocalLinks::accept(const Fd& listener) {
  while (Fd socket = accept_from(listener)) {
    sockets_.add(socket);
    strangers_.push_back(std::move(socket));
  }
  if (errno != EMFILE && errno != ENFILE) return;
  log_.write(LogLevel::error,
             "another process cannot connect, because this one has no file descriptors left; see "
             "ulimit -n");
  // From now on only a new connection wakes us, and not the one that is left waiting.
  sockets_.remove(listener);
  sockets_.add(listener, true);
}

/// Returns false if there is no greeting yet. Otherwise it takes the socket, or has done with it.
bool LocalLinks::admit(Fd& socket) {
  std::optional<Greeting> greeting = receive_greeting(socket);
  if (!greeting) return false;
  try {
    if (greeting->version != RingMemory::version ||
        !is_sealed_memory(greeting->memory, sizeof(RingMemory))) {
      fail(Status::unsupported_version, "it does not speak this version of softdpa's protocol");
    }
    RingMapping mapping = map_ring(greeting->memory.get());
    sleeper_.add(greeting->bell, true);
    RingMemory& memory = *mapping;
    ring_bell(greeting->bell);  // Whoever admitted it, the thread has to ask it for wake-ups.
    inlets_.emplace_back(
        new Inlet{memory, std::move(mapping), std::move(socket), std::move(greeting->bell)});
  } catch (const Error& error) {
    if (greeting->version != 0)
      log_.write(LogLevel::error, "refused a link from another process: {}", error.what());
    sockets_.remove(socket);
  }
  return true;
}

/// What the writer left in the ring is still delivered.
void LocalLinks::close_inlet(Inlet& inlet) {
  sockets_.remove(inlet.socket);
  sleeper_.remove(inlet.bell);
  inlet.socket = {};
  inlet.bell = {};
  has_closed_inlets_ = true;
}

void LocalLinks::publish(bool answered) {
  for (const auto& inlet : inlets_) {
    if (inlet->reader.publish(answered) && inlet->socket &&
        take_wakeup_request(inlet->memory.wake_writer)) {
      nudge(inlet->socket);
    }
  }
  if (has_closed_inlets_ && !has_input()) {
    std::erase_if(inlets_, [](const auto& inlet) { return inlet->mapping && !inlet->socket; });
    has_closed_inlets_ = false;
  }
}

bool LocalLinks::has_input() const {
  return std::ranges::any_of(inlets_, [](const auto& inlet) { return inlet->reader.has_packet(); });
}

bool LocalLinks::want_wakeups(bool wanted) {
  bool changed = false;
  for (const auto& inlet : inlets_)
    changed |= set_wakeup_request(inlet->memory.wake_reader, wanted);
  for (const auto& [block, link] : outlets_) {
    changed |= set_wakeup_request(link->memory_->wake_writer, wanted && !link->waiting.empty());
  }
  return changed;
}

void LocalLinks::wake_laggards() {
  for (const auto& [block, link] : outlets_) {
    const u64 due = std::exchange(link->seen_sent_, link->sent());
    if (due > link->rung_for_ && due == link->sent()) {
      link->rung_for_ = due;
      if (link->writer_.consumed() < due) ring_bell(link->bell_);
    }
  }
}

u32 LocalLinks::next_own_number(u32 number) const {
  const auto block = blocks_.lower_bound(number / qps_per_block);
  return block == blocks_.end() ? roce::qpn_mask + 1
                                : std::max(number, block->first * qps_per_block);
}

void LocalLinks::say_goodbye() {
  serve_sockets();
  for (const auto& inlet : inlets_) inlet->memory.goodbye = 1;
}

void LocalLinks::disown() {
  sockets_.close();
  for (auto& [number, block] : blocks_) block.listener = {};
  for (const auto& [block, link] : outlets_) {
    link->socket_ = {};
    link->bell_ = {};
  }
  for (const auto& inlet : inlets_) {
    inlet->socket = {};
    inlet->bell = {};
  }
  strangers_.clear();
}

}  // namespace softdpa::nic
