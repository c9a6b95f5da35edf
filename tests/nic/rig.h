// Two NICs in one process. They reach each other as two processes would: by socket and shared ring.
#pragma once

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <random>

#include "nic/connection.h"
#include "nic/event_queue.h"
#include "nic/host_queues.h"
#include "support/environment.h"

namespace softdpa::test {

using namespace std::chrono_literals;
using nic::Syndrome;
using nic::WqeOpcode;
using roce::Service;

inline constexpr u8 signaled = nic::wqe_flag::signaled;

/// Spins until `condition` holds, and throws if it never does.
template <class Condition>
void await(const Condition& condition) {
  const auto limit = std::chrono::steady_clock::now() + 60s;
  for (u32 turn = 0; !condition(); ++turn) {
    if (std::chrono::steady_clock::now() > limit) throw std::runtime_error("waited in vain");
    if (turn > 20) std::this_thread::sleep_for(20us);
  }
}

struct Events : nic::EventSink {
  void on_event(nic::Event event) override { queue.push(event); }
  nic::Event next() {
    std::optional<nic::Event> event;
    await([&] { return (event = queue.try_pop()).has_value(); });
    return *event;
  }
  nic::EventQueue<nic::Event> queue;
};

struct CmEvents : nic::CmSink {
  void on_event(nic::CmEvent event) override { queue.push(std::move(event)); }
  nic::CmEvent next() {
    std::optional<nic::CmEvent> event;
    await([&] { return (event = queue.try_pop()).has_value(); });
    return std::move(*event);
  }
  nic::EventQueue<nic::CmEvent> queue;
};

/// Registered memory full of noise, with unregistered noise on both sides.
class Buffer : Pinned {
 public:
  static constexpr u32 margin = 4096;

  Buffer(const nic::ProtectionDomain& domain, u32 size, u32 access = nic::access::all)
      : all(static_cast<u8*>(mmap(nullptr, size + 2 * margin, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
            size + 2 * margin),
        bytes(all.subspan(margin, size)),
        key(domain, {nic::Place::of(bytes.data()), size, access}) {
    std::minstd_rand random(key.key());
    for (u8& byte : all) byte = random() >> 8;
  }
  ~Buffer() { munmap(all.data(), all.size()); }

  u64 address(u32 offset = 0) const { return reinterpret_cast<u64>(bytes.data()) + offset; }
  nic::Sge sge(u32 offset, u32 length) const { return {address(offset), length, key.key()}; }
  std::vector<u8> snapshot() const { return {all.begin(), all.end()}; }
  std::vector<u8> part(u32 offset, u32 length) const {
    return {bytes.begin() + offset, bytes.begin() + offset + length};
  }

  const std::span<u8> all;
  const std::span<u8> bytes;
  nic::MemoryKey key;
};

/// A queue pair, with what it needs.
struct End {
  explicit End(const nic::ProtectionDomain& in, Service service = Service::rc,
               nic::HostRq* shared = nullptr, u32 size = 16 * KiB)
      : domain(in),
        buffer(in, size),
        cq(*in.nic, {.size = 64, .events = &events}),
        qp(in, {service, {16, 16, 4, 4, 200}, &cq, &cq, shared, 0, &events}) {}

  nic::QpAttributes towards(const End& peer) const {
    return {.access = nic::access::all,
            .queue_key = 7,
            .route = {domain.function->gids()[3].gid, peer.domain.function->gids()[3].gid},
            .peer_qp = peer.qp.number(),
            .receive_psn = 0xffffe0,
            .log_mtu = 10,
            .send_psn = 0xffffe0,
            .timeout = 10};
  }

  void post(WqeOpcode opcode, nic::Sge local, nic::Sge remote = {}, u8 flags = signaled,
            u64 id = 0) {
    ASSERT_EQ(qp.post(id, {.opcode = opcode,
                           .flags = flags,
                           .key = remote.key,
                           .address = remote.address,
                           .sges = {&local, 1}}),
              Status::ok);
  }
  void receive(nic::Sge into, u64 id = 0) {
    ASSERT_EQ(qp.post_receive(id, {&into, 1}), Status::ok);
  }

  nic::Completion next() {
    nic::Completion completion{};
    await([&] { return cq.poll({&completion, 1}) == 1; });
    return completion;
  }
  Syndrome outcome() { return next().entry.syndrome(); }
  nic::QpState state() const { return qp.queue().state(); }

  nic::ProtectionDomain domain;
  Events events;
  Buffer buffer;
  nic::HostCq cq;
  nic::HostQp qp;
};

inline void join(End& left, End& right) {
  left.qp.connect(left.towards(right));
  right.qp.connect(right.towards(left));
}

struct Rig : TestEnvironment {
  explicit Rig(const std::function<void(Settings&)>& adjust = [](Settings&) {})
      : home((settings.home = folder.path(), adjust(settings), settings)) {}

  /// The messages of the findings so far, a line each.
  std::string notes() const {
    std::string text;
    for (const Finding& finding : findings())
      text += fmt::format("{}: {}\n", name_of(finding.rule), finding.message);
    return text;
  }

  TempDir folder;
  card::Home home;
  card::Card card{settings};
  nic::Nic first{environment, card, home};
  nic::Nic second{environment, card, home};
  nic::ProtectionDomain near = first.new_domain(card.functions()[0]);
  nic::ProtectionDomain far = second.new_domain(card.functions()[1]);
};

/// A reliable connection from one NIC to the other.
struct Connected : testing::Test, Rig {
  void SetUp() override { join(left, right); }
  End left{near};
  End right{far};
};

}  // namespace softdpa::test
