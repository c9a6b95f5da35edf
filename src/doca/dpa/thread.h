#pragma once

#include "doca/dpa/context.h"
#include "dpa/event_thread.h"

namespace softdpa::doca {
class DpaThread;
class ThreadGroup;
struct EuAffinity;
struct EuGroupAffinity;
class NotificationCompletion;
}  // namespace softdpa::doca

struct doca_dpa_thread : softdpa::Handle<softdpa::doca::DpaThread> {};
struct doca_dpa_tg : softdpa::Handle<softdpa::doca::ThreadGroup> {};
struct doca_dpa_eu_affinity : softdpa::Handle<softdpa::doca::EuAffinity> {};
struct doca_dpa_eu_group_affinity : softdpa::Handle<softdpa::doca::EuGroupAffinity> {};
struct doca_dpa_notification_completion : softdpa::Handle<softdpa::doca::NotificationCompletion> {};

namespace softdpa::doca {

/// The ID of an EU or of an EU group.
struct Affinity {
  using Id = std::shared_ptr<std::optional<u32>>;
  const Id id = std::make_shared<std::optional<u32>>();

  /// For a thread: a copy, so that one object can serve many; or, if none is set, whatever will be.
  Id share() const { return *id ? std::make_shared<std::optional<u32>>(*id) : id; }

  /// Fails with bad_state if none is set.
  u32 get() const;
};
struct EuAffinity : doca_dpa_eu_affinity, Affinity {};
struct EuGroupAffinity : doca_dpa_eu_group_affinity, Affinity {};

/// A thread's place in a group. The group owns it.
struct Membership {
  u32 rank;
  u32 ranks;
  bool thread_started = false;
};

inline constexpr u32 max_event_channel_size = 1024;

class DpaThread : public doca_dpa_thread, public DpaObject {
 public:
  struct Setup {
    dpa::Stub function = nullptr;
    u64 argument = 0;
    u64 local_storage = 0;
    /// At most one of these two is set. They are only for the getters, since `affinity_id` is a
    /// copy.
    const doca_dpa_eu_affinity* eu = nullptr;
    const doca_dpa_eu_group_affinity* eu_group = nullptr;
    Affinity::Id affinity_id;
    std::weak_ptr<Membership> membership;
    std::shared_ptr<dpa::EventChannel> channel;
    u32 channel_size = 0;
  };

  explicit DpaThread(const Dpa& context) : DpaObject(context) {}
  ~DpaThread() { stop(); }

  const Setup& setup() const { return setup_; }
  /// For a change, which is only allowed before the start.
  Setup& configure();
  void set_function(dpa::Stub function, u64 argument);
  void set_affinity(const EuAffinity& affinity);
  void set_affinity(const EuGroupAffinity& affinity);
  void enable_channel(bool enabled);
  void set_channel_size(u32 size);
  /// Null if it has no event channel. Fails with bad_state if that is full.
  std::shared_ptr<dpa::EventChannel> channel_with_room() const;

  void start();
  void stop();

  /// These fail with bad_state unless it is started.
  const std::shared_ptr<dpa::EventThread>& started() const;
  u32 id() const;

 private:
  std::optional<card::EuSet> allowed_eus() const;
  void mark_started(bool started);

  Use use_{core()->dependents, "DPA thread"};
  const HostCall created_ = current_host_call();
  Setup setup_;
  u32 id_ = 0;
  bool started_ = false;
  std::shared_ptr<dpa::Process> process_;
  std::shared_ptr<dpa::EventThread>
      thread_;  ///< Kept over a stop, so that completions still reach it.
};

class ThreadGroup : public doca_dpa_tg, public DpaObject {
 public:
  ThreadGroup(const Dpa& context, u32 size);

  u32 size() const { return members_.size(); }
  void set_thread(DpaThread& thread, u32 rank);
  void start();
  void stop();

 private:
  std::vector<std::shared_ptr<Membership>> members_;
  bool started_ = false;
};

class NotificationCompletion : public doca_dpa_notification_completion, public DpaObject {
 public:
  NotificationCompletion(const Dpa& context, DpaThread& thread);

  doca_dpa_thread* thread() const { return thread_; }
  void start();
  void stop();
  u64 device_handle() const;

 private:
  Use use_{core()->dependents, "notification completion"};
  doca_dpa_thread* thread_;
  std::optional<DeviceHandle> handle_;
};

}  // namespace softdpa::doca
