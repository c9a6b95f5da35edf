#include "dpa/admission.h"
#include "dpa/calls.h"
#include "dpa/host_memory.h"
#include "objects.h"
#include "runtime/card.h"
#include "runtime/dpa.h"

#undef flexio_process_call

namespace softdpa::flex {
namespace {

/// Closing a device destroys its protection domains, and programs do that first.
void release_own_pd(ibv_pd* pd) {
  if (static_cast<Handle<runtime::VerbsDomain>*>(static_cast<runtime::VerbsDomain*>(pd))
          ->handle_is_live())
    ibv_dealloc_pd(pd);
}

std::unique_ptr<ibv_pd, void (*)(ibv_pd*)> pd_for(ibv_context* context, ibv_pd* given) {
  if (given != nullptr) return {given, [](ibv_pd*) {}};
  ibv_pd* const made = ibv_alloc_pd(context);
  if (made == nullptr) fail_errno("cannot make a protection domain");
  return {made, release_own_pd};
}

flexio_status call_on(flexio_process* process, flexio_func_t* function, u64* result,
                      dpa::Arguments arguments, const HostCall& call = SOFTDPA_CALLER) {
  return flexio_guarded(
      [&] {
        const u64 value = live(process).call(function, arguments);
        if (result != nullptr) *result = value;
      },
      call);
}

}  // namespace

Process::Process(ibv_context* context, const flexio_app* given_app, ibv_pd* given_pd)
    : function_(runtime::function_of(context)),
      app_(given_app),
      tenancy_(dpa::admit(app_, runtime::card(), runtime::home(), &function_)),
      pd_(pd_for(context, given_pd)),
      domain_(runtime::domain_of(pd_.get())),
      core_(dpa::Process::create(runtime::dpa_machine(), app_.image(), {}, dpa::flexio_words)),
      memory_(core_),
      rpc_thread_(new_thread("rpc", false)) {
  uar_ = make<Uar>(function_);
}

Process::~Process() {
  for (const std::unique_ptr<Member>& member : members_) member->close();
  core_->halt();
  const std::lock_guard after_last_call(rpc_mutex_);
  while (!members_.empty()) members_.pop_back();
}

const std::shared_ptr<dpa::Process>& Process::core() const {
  if (core_->machine().inherited)
    fail(Status::bad_state, "the process was made before a fork; the child must make its own");
  return core_;
}

const std::shared_ptr<dpa::Process>& Process::running() const {
  if (const u8 code = state().fate.code(); code != dpa::Fate::alive)
    fail(process_ended, "the process has ended with status {:#x}, and can only be torn down", code);
  return core_;
}

const nic::ProtectionDomain& Process::domain(const ibv_pd* given) const {
  return given == nullptr ? domain_ : runtime::domain_of(given);
}

nic::Place Process::place(u64 address, u64 size) {
  dpa::check_range(*core(), address, size, engine::Access::read);
  return {&memory_, address};
}

dpa::Job Process::job_for(dpa::Role role, flexio_func_t* stub, dpa::Arguments arguments) const {
  return dpa::make_job(app_, *running(), role, stub, arguments);
}

const isa::Function& Process::describe(const dpa::Job& job) const {
  return app_.image().functions.at(job.function - &core_->program().function(0));
}

std::shared_ptr<dpa::ThreadContext> Process::new_thread(std::string_view name,
                                                        bool continuable) const {
  return std::make_shared<dpa::ThreadContext>(core_, function_, name, continuable);
}

u64 Process::call(flexio_func_t* stub, dpa::Arguments arguments) {
  dpa::Job job = job_for(dpa::Role::rpc, stub, arguments);
  const std::lock_guard one_at_a_time(rpc_mutex_);
  job.context = rpc_thread_;
  job.thread_id = rpc_thread_->id();
  try {
    return dpa::call(core_, std::move(job));
  } catch (const Error&) {
    running();
    rpc_thread_ = new_thread("rpc", false);  // One that timed out runs on.
    throw;
  }
}

void Process::destroy(Member& member) {
  core();
  member.check_unused();
  member.close();
  std::unique_ptr<Member> doomed;  // It dies after the lock is released.
  const std::lock_guard lock(members_mutex_);
  const auto place = std::ranges::find(members_, &member, &std::unique_ptr<Member>::get);
  doomed = std::move(*place);
  members_.erase(place);
}

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_process_create(ibv_context* ibv_ctx, flexio_app* app,
                                    const flexio_process_attr* attr, flexio_process** process) {
  return flexio_guarded([&] {
    required(process) = nullptr;
    if (attr != nullptr && attr->en_pcc != 0)
      fail(Status::not_supported, "en_pcc is not supported; use the doca-pcc library");
    *process = new Process(ibv_ctx, app, attr == nullptr ? nullptr : attr->pd);
  });
}

flexio_status flexio_process_destroy(flexio_process* process) {
  return flexio_guarded([&] {
    if (process == nullptr) return;
    live(process).core();
    delete &live(process);
  });
}

flexio_uar* flexio_process_get_uar(flexio_process* process) {
  return guarded_value<flexio_uar*>(nullptr, [&] { return &live(process).uar(); });
}

ibv_pd* flexio_process_get_pd(flexio_process* process) {
  return guarded_value<ibv_pd*>(nullptr, [&] { return live(process).pd(); });
}

flexio_status flexio_process_call(flexio_process* process, flexio_func_t* function,
                                  uint64_t* result, ...) {
  va_list arguments;
  va_start(arguments, result);
  const flexio_status status = call_on(process, function, result, {&arguments});
  va_end(arguments);
  return status;
}

flexio_status softdpa_flexio_call(flexio_process* process, flexio_func_t* function,
                                  uint64_t* result, ...) {
  va_list arguments;
  va_start(arguments, result);
  const flexio_status status = call_on(process, function, result, {&arguments, true},
                                       runtime::calling_entry_point("flexio_process_call"));
  va_end(arguments);
  return status;
}
