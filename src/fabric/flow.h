#pragma once

#include "fabric/calendar.h"
#include "fabric/traffic.h"
#include "pcc/event.h"
#include "roce/requester.h"
#include "roce/responder.h"

namespace softdpa::fabric {

/// Packets or answers of one kind that the algorithm has not been told of yet.
struct PendingEvent {
  u32 count = 0;
  u32 bytes = 0;
  u32 first_sn = 0;
  u32 sn = 0;
  Tick first = 0;
  Tick last = 0;
  Tick due = 0;
};

/// Both ends of a reliable connection, on the NIC's own transport. Its sends have lengths but no
/// contents.
struct Flow final : private roce::Requester::Owner, private roce::Responder::Owner, Pinned {
  enum class State : u8 { idle, paced, ready, ended };
  enum class Ending : u8 { none, completed, stopped, failed };

  Flow(u32 given_id, const FlowPlan& given_plan) : id(given_id), plan(given_plan) {}

  /// Posts what has been released, a few messages ahead.
  void post() {
    while (posted < released && requester.pending() < 4) {
      const u32 length = std::min<u64>(released - posted, roce::max_message);
      requester.post({.length = length});
      posted += length;
    }
  }

  Port* const* forward_path() const { return paths.data(); }
  Port* const* reverse_path() const { return paths.data() + paths.size() / 2; }
  PendingEvent& pending(pcc::EventType type) {
    return events[static_cast<u8>(type) - static_cast<u8>(pcc::EventType::cnp)];
  }

  // The sender, by how often it is touched.
  Flow* next = nullptr;  ///< Among those that are ready at its port.
  const u32 id;
  State state = State::idle;
  Ending ending = Ending::none;
  bool wants_probe = false;
  bool probe_sent = false;  ///< And the algorithm has not been told.
  bool timer_running = false;
  u8 slot = 0;
  u32 highest_psn = roce::psn_mask;
  u32 rate = pcc::max_rate;
  double stretch = 1;           ///< The inverse of the rate.
  Picoseconds paced_from = 0;   ///< When the last packet counts as sent.
  Picoseconds last_length = 0;  ///< How long it took at line rate.
  Picoseconds due = 0;
  Picoseconds last_ack_request = 0;
  std::vector<Port*> paths;  ///< There and back, each ending with null.
  roce::Requester requester{*this};
  std::array<PendingEvent, 4> events;
  Tick next_tx_event = 0;
  pcc::FlowContext context;

  // One packet at a time is timed until it is acknowledged.
  std::optional<u32> timed_psn;
  Tick timed_since = 0;
  Tick rtt = 0;

  // The receiver.
  roce::Responder responder{*this};
  u64 delivered = 0;
  u64 chunks_passed_on = 0;
  Tick next_cnp = 0;

  const FlowPlan& plan;
  u64 released = 0;
  u64 posted = 0;
  bool gave_up = false;
  u64 retransmissions = 0;
  Picoseconds ended_at = 0;

 private:
  using Verdict = roce::Verdict;

  void complete(roce::Outcome outcome) override { gave_up = outcome != roce::Outcome::success; }
  Verdict take_receive() override { return Verdict::accepted; }
  Verdict scatter(u32 /*offset*/, const u8* /*data*/, u32 length) override {
    delivered += length;
    return Verdict::accepted;
  }
  void deliver(const roce::Packet& /*last*/, u32 /*length*/) override {}

  // Nothing but sends is posted.
  bool place(u32, const u8*, u32) override { return false; }
  Verdict permit(roce::Operation, u32, u64, u32) override { return Verdict::access_error; }
  Verdict write(u32, u64, const u8*, u32) override { return Verdict::access_error; }
  Verdict atomic(const roce::Packet&, u64&) override { return Verdict::access_error; }
  void refused(const roce::Packet&, Verdict, const char*) override {}
};

}  // namespace softdpa::fabric
