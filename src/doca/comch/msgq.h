// Message queues: between the host and the DPA of one process, in the direction that is set.
#pragma once

#include <set>

#include "doca/dpa/completion.h"
#include "dpa/message_queue.h"

namespace softdpa::doca {
class ConsumerCompletion;
class Msgq;
}  // namespace softdpa::doca

struct doca_comch_consumer_completion : softdpa::Handle<softdpa::doca::ConsumerCompletion> {};
struct doca_comch_msgq : softdpa::Handle<softdpa::doca::Msgq> {};

namespace softdpa::doca {

/// Of producers or consumers, on one queue or one consumer completion.
inline constexpr u32 max_msgq_ends = 1024;
inline constexpr u32 default_msgq_depth = 1024;

/// All the producers of a queue, or all its consumers.
class MsgqSide : Pinned {
 public:
  /// `kind` is a literal: "producer".
  explicit MsgqSide(const char* kind) : kind_(kind) {}

  u32 limit() const { return limit_; }
  void set_limit(u32 limit);
  /// Fails with bad_state unless the data path of one of its ends is where the queue has them.
  void require_location(const Dpa* context) const;

  /// The lowest that is free, from 1. Fails with no_memory.
  u32 take_id();
  void return_id(u32 id) { ids_.erase(id); }

  const doca_dpa* dpa = nullptr;

 private:
  const char* const kind_;
  u32 limit_ = 1;
  std::set<u32> ids_;
};

class Msgq : public doca_comch_msgq {
 public:
  Msgq(Device& device, dpa::Machine& given_machine) : machine(given_machine), device_(device) {}

  /// Fails with bad_state once it is started.
  Msgq& configure();
  void move_to_dpa(MsgqSide& side, const Dpa& context);

  void start();
  /// Fails with bad_state unless it is.
  Msgq& started();
  /// Fails with in_use while it has a producer or a consumer.
  void stop();

  dpa::Machine& machine;
  MsgqSide consumers{"consumer"};
  MsgqSide producers{"producer"};
  const std::shared_ptr<dpa::Mailboxes> mailboxes = std::make_shared<dpa::Mailboxes>();
  Users ends;

 private:
  Device& device_;
  Use device_use_{device_.users(), "message queue"};
  bool started_ = false;
};

/// Where the messages of consumers on the DPA appear.
class ConsumerCompletion : public doca_comch_consumer_completion {
 public:
  struct Setup {
    doca_dpa_thread* thread = nullptr;
    u32 receives = default_msgq_depth;
    u32 consumers = max_msgq_ends;
    u32 immediate_size = dpa::Message::max_length;
  };

  const Setup& setup() const { return setup_; }
  /// Fails with bad_state once it is started.
  Setup& configure();

  void start();
  /// Fails with in_use while a running consumer has it.
  void stop();

  /// These fail with bad_state unless it is started.
  u64 device_handle() const { return running().handle.value(); }
  const std::shared_ptr<dpa::ConsumerCompletions>& context() const { return running().context; }
  /// For a consumer that starts on `consumer_dpa`. Fails if there is no place for it.
  Users& admit(const Dpa& consumer_dpa);

 private:
  struct Running {
    Running(const DpaThread& thread, u32 size);

    std::shared_ptr<DpaCore> core;
    Use use{core->dependents, "consumer completion"};
    std::shared_ptr<dpa::ConsumerCompletions> context;
    DeviceHandle handle;
  };

  const Running& running() const;

  Setup setup_;
  Users consumers_;
  std::unique_ptr<Running> running_;
};

}  // namespace softdpa::doca
