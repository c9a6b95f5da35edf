// The objects behind libibverbs' structs. Each derives from its C struct.
#pragma once

#include <condition_variable>
#include <set>

#include "nic/event_queue.h"
#include "nic/host_queues.h"
#include "runtime/verbs.h"

namespace softdpa::verbs {

using runtime::verbs_errno;
using runtime::verbs_object;
using runtime::verbs_pointer;
using runtime::verbs_sign;

inline constexpr u32 completion_vectors = 16;
inline constexpr u64 max_device_memory = 128 * KiB;

class Context;

/// Something made on a context, which destroys whatever is left of them when it is closed.
class Resource : Pinned {
 public:
  Resource(Context& owner, const char* kind);
  virtual ~Resource();

  Context& owner() const { return owner_; }
  /// Makes destroy() of `other` fail for as long as this lives.
  void use(Resource& other);
  void stop_using(Resource& other);
  /// Fails with in_use, naming a user. Otherwise deletes this.
  void destroy();

 protected:
  /// In destroy(), while the object is still whole: waits until its events are acknowledged.
  virtual void settle() {}

 private:
  friend class Context;

  Context& owner_;
  const char* kind_;
  std::vector<Resource*> used_;
  u32 users_ = 0;
};

/// Events that the application has taken and not acknowledged, which a destroy call waits for.
class Unacknowledged {
 public:
  void add(i64 count);
  void wait();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  i64 count_ = 0;
};

/// Passes one object's events to its context.
class AsyncSource : public nic::EventSink {
 public:
  AsyncSource(Context& owner, const ibv_async_event& element) : owner_(owner), element_(element) {}
  virtual ~AsyncSource();

  void on_event(nic::Event event) override;
  /// Ends the events, withdraws those that nobody has taken, and waits for the rest to be
  /// acknowledged.
  void silence();

  Unacknowledged taken;

 private:
  std::mutex mutex_;
  bool silenced_ = false;
  Context& owner_;
  ibv_async_event element_;
};

class Context : public verbs_context, public Handle<Context> {
 public:
  struct Event {
    ibv_async_event event;
    AsyncSource* source;
  };

  /// `file` holds the context's device memory, and is what another process imports.
  Context(ibv_device* device, Fd file);
  ~Context();

  const card::Function& function() const { return function_; }
  /// Fails in a forked child, which shares our descriptors with its parent.
  nic::Nic& nic() const;

  nic::EventQueue<Event> events;

 private:
  friend class Resource;

  const card::Function& function_;
  nic::Nic& nic_;
  Fd file_;
  std::mutex mutex_;
  std::set<Resource*> resources_;
};

Context& context_of(const ibv_context* context);

struct Pd : runtime::VerbsDomain, Resource {
  explicit Pd(Context& on);
};

struct Ah : ibv_ah, Handle<Ah>, Resource {
  Ah(Pd& in, const ibv_ah_attr& address);
  nic::AddressVector vector;
};

struct Cq;

struct Channel : ibv_comp_channel, Handle<Channel>, Resource {
  explicit Channel(Context& on);
  nic::EventQueue<Cq*> events;
};

/// ibv_cq_ex starts with the members of ibv_cq, so this is both.
struct Cq final : ibv_cq_ex, Handle<Cq>, Resource, nic::CompletionSink {
  Cq(Context& on, const ibv_cq_init_attr_ex& attributes);
  void wake() override;
  void settle() override;

  Unacknowledged taken;
  AsyncSource async;
  nic::HostCq queue;
  nic::Mutex polling;  ///< Held from start_poll to end_poll.
  nic::Completion current{};
};

inline Cq& cq_of(ibv_cq* cq) {
  return verbs_object<Cq>(reinterpret_cast<ibv_cq_ex*>(cq));
}

struct Srq : ibv_srq, Handle<Srq>, Resource {
  Srq(Pd& in, void* user_context, ibv_srq_attr& attributes);
  void settle() override { async.silence(); }

  AsyncSource async;
  nic::HostRq queue;
};

/// The requests between ibv_wr_start and ibv_wr_complete. One is put together over several calls,
/// and is added to the batch when the next begins.
struct WrBuilder {
  std::optional<nic::HostQp::Batch> batch;
  Status status = Status::ok;
  bool open = false;
  u64 id = 0;
  nic::SendRequest request;
  nic::AddressVector destination{};
  nic::EthernetSegment offloads{};
  nic::Sge only_sge;
  std::vector<nic::Sge> sges;
  std::vector<u8> inline_data;
};

struct Qp : ibv_qp_ex, Handle<Qp>, Resource {
  Qp(Pd& in, const ibv_qp_init_attr_ex& attributes);
  ibv_qp_cap capacity() const;
  void settle() override { async.silence(); }

  const bool extended;
  const bool signal_all;
  AsyncSource async;
  nic::HostQp queue;
  std::mutex modifying;
  ibv_qp_attr current{};  ///< As the application set them.
  WrBuilder builder;
};

inline Qp& qp_of(ibv_qp* qp) {
  return verbs_object<Qp>(reinterpret_cast<ibv_qp_ex*>(qp));
}

// Each file fills in its own entries of the tables that verbs.h's inline functions call through.
void add_device_operations(verbs_context& table);
void add_memory_operations(verbs_context& table);
void add_cq_operations(verbs_context& table);
void add_qp_operations(verbs_context& table);
void add_srq_operations(verbs_context& table);
void add_post_operations(verbs_context& table);
void add_flow_operations(verbs_context& table);
void add_wr_operations(ibv_qp_ex& table);

Fd make_context_file(const card::Function& function);
const card::Function& function_of_context_file(int fd);

void check_port(u32 port);
/// Fails with not_supported if `bits` has any outside `known`.
void check_bits(u64 bits, u64 known, std::string_view what);

}  // namespace softdpa::verbs
