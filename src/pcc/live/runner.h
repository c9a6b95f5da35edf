#pragma once

#include <thread>

#include "base/watch.h"
#include "nic/local_socket.h"
#include "pcc/live/controller.h"
#include "pcc/live/probing.h"
#include "pcc/live/tracer.h"

namespace softdpa::pcc {

/// The values are DOCA's.
enum class ProcessState { active, standby, deactivated, error };

/// A started PCC program on the card, with the thread that runs its handlers. Safe from any thread.
class Runner final : Surroundings, Pinned {
 public:
  /// Initialises the program, and takes its role if nobody has it. Fails as ReactionPoint's does.
  Runner(const Environment& environment, const card::Card& card, card::Home& home,
         const isa::Image& image, Configuration configuration, Tracer& tracer,
         dpa::Instruments instruments);
  ~Runner() override;

  ProcessState state() const { return state_; }
  /// Until the state has changed since the last wait, or a signal is handled. False if the time
  /// ran out first.
  bool wait(std::optional<Nanoseconds> timeout);
  Guest::Reply mail(std::span<const u8> request, u32 max_request, u32 max_response);
  /// Lines about its state and its flows.
  std::vector<std::string> describe();
  bool is_own_thread() const { return std::this_thread::get_id() == thread_.get_id(); }

 private:
  /// What it has while it is ACTIVE.
  struct Tenure {
    std::unique_ptr<card::Claim> claim;
    Fd listener;
    std::vector<Fd> clients;
    std::optional<Controller> controller;
  };

  u64 port_speed(u32 port) const override { return ports_.at(port).speed; }
  u64 sent_bytes(u32 port) const override { return board_->ports.at(port).sent_bytes; }
  u64 received_bytes(u32 port) const override { return board_->ports.at(port).received_bytes; }
  void print(u32 rank, std::string_view text) override;
  void trace(const Trace& record) override { tracer_.add(record, clock_.now()); }
  void crashed(const Finding& finding, const engine::Hart& registers) override;

  Guest& guest();
  void load(const isa::Image& image);
  void run();
  /// Gives how long the thread may sleep.
  Nanoseconds turn();
  void sleep(Nanoseconds length);
  void read_ports(const card::StoredSettings& stored);
  void follow_changes();
  void take_role();
  void enter(ProcessState state);
  /// False when the client is done.
  bool serve(const Fd& client);
  std::optional<Finding> unused_slot() const;
  void look(Survey& survey);

  const Environment& host_;
  const card::Card& card_;
  card::Home& home_;
  const Configuration configuration_;
  const std::string app_name_;
  Tracer& tracer_;
  const HostCall started_ = current_host_call();
  const Fd stop_bell_ = nic::make_bell();
  const Fd change_bell_ = nic::make_bell();
  std::atomic<ProcessState> state_ = ProcessState::standby;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;  ///< Held while the program runs, and guards all below.
  const card::ChangeSignal changes_{home_};
  const Board board_{home_};
  u32 seen_changes_ = changes_.value();
  const card::StoredSettings at_start_{home_};
  Ports ports_;
  const HostClock host_clock_{};  ///< Senders go by it, even if this process is in a seeded run.
  ModelClock clock_{host_clock_};
  const Environment environment_{host_.settings, clock_, host_.log, host_.findings};
  dpa::Machine machine_{environment_, card_};
  std::optional<ReactionPoint> reaction_;
  std::optional<NotificationPoint> notification_;
  ProbeSender probes_{configuration_, home_, *board_};
  std::optional<Network> network_;
  std::optional<Tenure> tenure_;
  bool unused_slot_told_ = false;

  std::thread thread_;
  std::optional<Watch> watch_;
};

}  // namespace softdpa::pcc
