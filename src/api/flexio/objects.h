// The objects behind Flex IO's handles, and the guard of its entry points.
#pragma once

#include <libflexio/flexio.h>

#include <algorithm>

#include "card/tenancy.h"
#include "dpa/event_thread.h"
#include "dpa/flex/state.h"
#include "dpa/flex/thread_context.h"
#include "dpa/heap_memory.h"
#include "dpa/jobs.h"
#include "runtime/doca_guard.h"
#include "runtime/verbs.h"

namespace softdpa::flex {
class Process;
class Handler;
struct Uar;
}  // namespace softdpa::flex

struct flexio_process : softdpa::Handle<softdpa::flex::Process> {};
struct flexio_event_handler : softdpa::Handle<softdpa::flex::Handler> {};
struct flexio_uar : softdpa::Handle<softdpa::flex::Uar> {};

struct flexio_thread : softdpa::Handle<flexio_thread> {
  const softdpa::flex::Process* process = nullptr;
  std::shared_ptr<softdpa::dpa::EventThread> events;
};

namespace softdpa::flex {

/// What a call fails with once its process has ended.
inline constexpr Status process_ended = Status::connection_aborted;

template <class Body>
flexio_status flexio_guarded(Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  const Status status = runtime::guard(std::forward<Body>(body), call);
  if (status == Status::ok) return FLEXIO_STATUS_SUCCESS;
  if (status == Status::timed_out) return FLEXIO_STATUS_TIMEOUT;
  return status == process_ended ? FLEXIO_STATUS_FATAL_ERR : FLEXIO_STATUS_FAILED;
}

/// For the calls that give an ID.
template <class Body>
u32 guarded_id(Body&& body, const HostCall& call = SOFTDPA_CALLER) {
  return guarded_value<u32>(UINT32_MAX, body, call);
}

/// Something made on a process, which owns it.
class Member : Pinned {
 public:
  explicit Member(Process& given_owner) : owner(given_owner) {}
  virtual ~Member() = default;

  /// Fails if it cannot be destroyed yet.
  virtual void check_unused() const {}
  /// Before its process halts: from now on it starts no device code.
  virtual void close() {}

  Process& owner;
};

class Process final : public flexio_process {
 public:
  /// `given_pd` may be null.
  Process(ibv_context* context, const flexio_app* given_app, ibv_pd* given_pd);
  ~Process();

  /// Fails in the child of a fork.
  const std::shared_ptr<dpa::Process>& core() const;
  /// Fails too once the process has ended.
  const std::shared_ptr<dpa::Process>& running() const;
  dpa::FlexState& state() const { return core()->flex(); }

  const card::Function& function() const { return function_; }
  const card::ExecutionUnits& eus() const { return tenancy_->eus(); }
  ibv_pd* pd() const { return pd_.get(); }
  Uar& uar() const { return *uar_; }
  /// That of `given`, or else the process's own.
  const nic::ProtectionDomain& domain(const ibv_pd* given) const;
  /// Device memory as the NIC reaches it. Fails unless the range is allocated.
  nic::Place place(u64 address, u64 size);

  dpa::Job job_for(dpa::Role role, flexio_func_t* stub, dpa::Arguments arguments = {}) const;
  const isa::Function& describe(const dpa::Job& job) const;
  std::shared_ptr<dpa::ThreadContext> new_thread(std::string_view name, bool continuable) const;
  u64 call(flexio_func_t* stub, dpa::Arguments arguments);

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    running();
    auto member = std::make_unique<T>(*this, std::forward<Arguments>(arguments)...);
    const std::lock_guard lock(members_mutex_);
    return static_cast<T*>(members_.emplace_back(std::move(member)).get());
  }
  void destroy(Member& member);

  /// The first T that `matches`, or null.
  template <class T, class Matches>
  T* find(const Matches& matches) {
    const std::lock_guard lock(members_mutex_);
    for (const std::unique_ptr<Member>& member : members_) {
      if (auto* const found = dynamic_cast<T*>(member.get()); found && matches(*found))
        return found;
    }
    return nullptr;
  }

 private:
  const card::Function& function_;
  const dpa::App app_;
  const std::unique_ptr<card::Tenancy> tenancy_;
  const std::unique_ptr<ibv_pd, void (*)(ibv_pd*)> pd_;
  const nic::ProtectionDomain domain_;
  const std::shared_ptr<dpa::Process> core_;
  dpa::HeapMemory memory_;

  std::mutex rpc_mutex_;
  std::shared_ptr<dpa::ThreadContext> rpc_thread_;

  std::mutex members_mutex_;
  std::vector<std::unique_ptr<Member>> members_;  ///< Each may use those before it.
  Uar* uar_ = nullptr;
};

struct Uar final : flexio_uar, Member {
  Uar(Process& process, const card::Function& given_function)
      : Member(process), function(given_function), entry(process.state().uars, &function) {}
  void check_unused() const override;

  const card::Function& function;
  const dpa::NumberTable<const card::Function*>::Entry entry;
};

/// The body of the calls that make a T. The result is null if they fail.
template <class T, class CType, class... Arguments>
void make_on(flexio_process* process, CType** result, Arguments&&... arguments) {
  required(result) = nullptr;
  *result = live(process).make<T>(std::forward<Arguments>(arguments)...);
}

template <class CType>
flexio_status destroy_member(CType* handle, const HostCall& call = SOFTDPA_CALLER) {
  return flexio_guarded(
      [&] {
        if (auto* const member = live_or_null(handle)) member->owner.destroy(*member);
      },
      call);
}

}  // namespace softdpa::flex
