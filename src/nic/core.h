// The inside of the NIC: the tables, and the step() that moves packets between queue pairs and
// links. It has no thread and no lock of its own, and it never waits. Only what has something to do
// is ever visited, so idle queue pairs cost nothing.
#pragma once

#include <bitset>
#include <queue>
#include <unordered_map>

#include "base/environment.h"
#include "card/card.h"
#include "nic/capture.h"
#include "nic/cm_exchange.h"
#include "nic/feeder.h"
#include "nic/frame_path.h"
#include "nic/impairment.h"
#include "nic/key_table.h"
#include "nic/local_links.h"
#include "nic/sinks.h"
#include "nic/wire/wire.h"

namespace softdpa::nic {

class CompletionQueue;
class QpContext;

class Core : Pinned {
 public:
  Core(const Environment& own_environment, const card::Card& own_card, card::Home& own_home,
       const Epoll& sleeper, std::optional<u64> seed);

  struct Activity {
    u32 cost = 0;
    u32 packets = 0;         ///< Received.
    bool one_sided = false;  ///< Some were requests that the application does not poll for.
  };
  Activity step();
  /// Lets the peers know of what was sent, and memories of what was written.
  void flush();
  void flush_later(Link& link);
  void serve_sockets();
  /// As LocalLinks::want_wakeups, for the wire too.
  bool want_wakeups(bool wanted);

  /// Whether step() would do something now, not counting what peers may have sent.
  bool has_backlog() const {
    return !ready_.empty() || links.has_own_input() || links.has_news() ||
           frames_due == Nanoseconds::zero();
  }
  bool is_stalled() const { return !stalled_.empty(); }
  bool has_work();
  /// Whether step() is sure to do nothing.
  bool is_idle() const {
    return !links.has_input() && ready_.empty() && stalled_.empty() && !links.has_news() &&
           watched_.empty() && feeders.empty() && !cm.has_retries() && !impairment_ && !wire &&
           frames_due == roce::never && (alarms_.empty() || alarms_.top().first > now_);
  }
  /// Whether time alone will bring work. It looks at every queue pair.
  bool has_timers() const;
  /// When step() must run even if nothing else happens.
  Nanoseconds next_alarm() const;

  /// The time as last read: reading it for every packet would cost as much as the packet.
  Nanoseconds now() const { return now_; }
  Nanoseconds read_clock() { return now_ = environment.clock.now(); }

  u32 new_number() { return ++last_number_; }
  /// A QP number in the first of our blocks, by which other processes can reach this one.
  u32 own_address();
  u32 add(QpContext& qp);
  QpContext* find(u32 number) const;
  void remove(QpContext& qp);
  /// For surveys, which would otherwise visit every idle queue pair. A queue pair is marked at each
  /// turn that it takes, and when its peer dies; a survey that finds it at rest takes the mark off.
  bool is_marked(u32 number) const { return block_of(number).marked[number % qps_per_block]; }
  void set_marked(u32 number, bool marked) {
    block_of(number).marked[number % qps_per_block] = marked;
  }

  /// Gives a queue pair its turn, and more later if it needs them.
  u32 transmit(QpContext& qp);
  /// Runs it again when its link has room, or on every step while it waits on memory.
  void stall(QpContext& qp);
  void watch(QpContext& qp);

  bool is_local(const roce::Gid& gid) const { return function_at(gid) != nullptr; }
  const card::Function* function_at(const roce::Gid& gid) const;
  Path path_to(const roce::Route& route, u32 qp, bool check);
  bool is_impaired() const { return impairment_ && impairment_->is_bad(); }
  bool feigns_not_ready() { return impairment_ && impairment_->feigns_not_ready(); }
  /// On a bad network, packets are lost one by one, as on a wire.
  u32 segment_limit() const { return is_impaired() ? 0 : max_segment; }
  u8* reserve(const Path& path, const roce::Packet& packet);
  /// Returns the link's count of packets.
  u64 send(const Path& path, const roce::Packet& packet, u8* payload);
  void record(std::span<const u8> frame) {
    if (capture_) capture_->record(frame);
  }

  const Environment& environment;
  const card::Card& card;
  card::Home& home;
  Randomness randomness;
  KeyTable keys{randomness};
  LocalLinks links;
  CmExchange cm;
  std::unique_ptr<Wire> wire;  ///< If the card is on a network.
  std::unordered_map<u32, CompletionQueue*> completion_queues;
  std::vector<Feeder*> feeders;
  Pacer* pacer = nullptr;
  std::unique_ptr<FramePath> frames;
  Nanoseconds frames_due = roce::never;  ///< When they need a step at the latest; zero is at once.

 private:
  using Alarm = std::pair<Nanoseconds, u32>;
  struct QpBlock {
    std::array<QpContext*, qps_per_block> qps{};
    std::bitset<qps_per_block> marked;
  };

  QpBlock& block_of(u32 number) const { return *blocks_[number / qps_per_block]; }
  void add_block();
  void receive(Activity& activity);
  void admit(const Arrival& arrival, Activity& activity);
  /// From the port, or with a `wrapper` from the process that has it.
  void receive_from_wire(Activity& activity, const Arrival* wrapper = nullptr);
  void impair(const Arrival& arrival, Activity& activity);
  /// Delivers the held packets that are due within `ahead`.
  void release_held(Nanoseconds ahead, Activity& activity);
  void dispatch(const Arrival& arrival);
  void schedule(QpContext& qp);
  void note_debt(QpContext& qp, bool owing);
  void ring_alarms();
  void resume();

  Nanoseconds now_{};
  u32 last_number_ = 0;
  std::vector<std::unique_ptr<QpBlock>> blocks_;  ///< By block number.
  Fifo<u32> free_numbers_;                        ///< The one that was freed longest ago is next.
  u32 own_address_ = 0;

  // These hold QP numbers, so an entry can outlive its queue pair.
  Fifo<u32> ready_;
  Fifo<u32> watched_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;

  std::vector<std::shared_ptr<Link>> stalled_;
  std::vector<Link*> unflushed_;
  u32 sent_in_a_row_ = 0;  ///< Packets, since one last came in.
  u32 owing_ = 0;          ///< Queue pairs that have responses to send.
  std::vector<u8> nowhere_;
  std::optional<Impairment> impairment_;
  std::optional<Capture> capture_;
};

}  // namespace softdpa::nic
