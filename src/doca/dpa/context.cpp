#include "doca/dpa/context.h"

#include "card/partitions.h"
#include "dpa/admission.h"
#include "dpa/jobs.h"

namespace softdpa::doca {
namespace {

constexpr u64 max_launch_threshold = 254;

}  // namespace

void DpaCore::require_alive() const {
  if (machine.inherited)
    fail(Status::bad_state, "the DPA context was made before a fork; the child must make its own");
  if (destroyed) fail(Status::bad_state, "its DPA context was destroyed first");
}

const std::shared_ptr<dpa::Process>& DpaCore::started() const {
  require_alive();
  if (!process)
    fail(Status::bad_state, "the DPA context is not started; call doca_dpa_start first");
  return process;
}

const std::shared_ptr<dpa::Process>& DpaCore::running() const {
  if (started()->has_crashed())
    fail(Status::bad_state, "the DPA context had a fatal error, and can only be torn down");
  return process;
}

dpa::Job DpaCore::job_for(dpa::Role role, dpa::Stub function, dpa::Arguments arguments) const {
  const dpa::Process& started_process = *running();
  return dpa::make_job(*app, started_process, role, function, arguments);
}

DeviceHandle::~DeviceHandle() {
  const std::shared_ptr<dpa::Process> process = process_.lock();
  if (process && !process->machine().inherited) process->objects().remove(value_);
}

DpaObject::DpaObject(const Dpa& context) : core_(context.core()), extension_(context.extension()) {
  core_->require_alive();
}

Dpa::Dpa(dpa::Machine& machine, Device& device)
    : core_(std::make_shared<DpaCore>(machine)), device_(device) {
  device.card().require_dpa();
  if (!offers_dpa(device.function())) {
    fail(Status::not_supported,
         "{} is no physical function: make the DPA context on one, and extend it with "
         "doca_dpa_device_extend",
         device.function().name);
  }
}

Dpa::Dpa(Dpa& base, Device& device) : core_(base.core_), device_(device) {
  if (base.is_extension())
    fail(Status::bad_state, "the context is itself an extension; extend its base");
  running();
  extends_.emplace(*core_);
}

DpaCore& Dpa::configure() {
  core_->require_alive();
  if (core_->process)
    fail(Status::bad_state, "the DPA context is started; make this call before doca_dpa_start");
  return *core_;
}

void Dpa::set_log_level(int level) {
  if (is_extension()) fail(Status::not_permitted, "an extension has the log level of its base");
  using enum LogLevel;
  for (const LogLevel known : {off, error, warning, info, debug}) {
    if (static_cast<int>(known) != level) continue;
    configure().output.log_level = known;
    return;
  }
  fail(Status::invalid_value, "{} is no DOCA_DPA_DEV_LOG_LEVEL", level);
}

void Dpa::start(card::Home& home) {
  if (is_extension()) return;
  core_->require_alive();
  if (core_->process) fail(Status::bad_state, "the DPA context is already started");
  if (!core_->app)
    fail(Status::bad_state, "the DPA context has no program; call doca_dpa_set_app first");
  auto tenancy = dpa::admit(*core_->app, device_.card(), home, &device_.function());
  core_->process = dpa::Process::create(core_->machine, core_->app->image(), core_->output);
  core_->tenancy = std::move(tenancy);
}

void Dpa::stop() {
  core_->require_alive();
  if (is_extension() || !core_->process) return;
  core_->dependents.require_none("the DPA context");
  halt();
}

void Dpa::destroy() {
  core_->require_alive();
  if (!is_extension()) {
    core_->contexts.require_none("the DPA context");
    halt();
    core_->destroyed = true;
  }
  delete this;
}

void Dpa::halt() {
  if (core_->process) core_->process->halt();
  handle_.reset();
  core_->process.reset();
  core_->tenancy.reset();
}

u32 Dpa::available_eus(card::Home& home) const {
  if (core_->tenancy) return core_->tenancy->eus().count();
  const card::Partitions partitions(device_.card(), card::StoredSettings(home));
  const card::ExecutionUnits* const eus = partitions.find(device_.function());
  return eus == nullptr ? 0 : eus->count();
}

u64 Dpa::device_handle() {
  const std::shared_ptr<dpa::Process>& process = running();
  if (!handle_)
    handle_.emplace(process, std::make_shared<dpa::DeviceChoice>(dpa::DeviceChoice{extension()}));
  return handle_->value();
}

u64 Dpa::call(dpa::Stub rpc, dpa::Arguments arguments) const {
  try {
    return dpa::call(running(), core_->job_for(dpa::Role::rpc, rpc, arguments));
  } catch (const Error& error) {
    if (error.status() == Status::timed_out) fail(Status::driver, "{}", error.what());  // Inferred.
    throw;
  }
}

void Dpa::launch(dpa::Launch request, u32 ranks, dpa::Stub kernel, dpa::Arguments arguments) const {
  const u64 max_ranks = core_->machine.environment.settings.kernel_threads;
  if (ranks == 0 || ranks > max_ranks) {
    fail(Status::invalid_value,
         "a launch takes 1 to {} threads (the kernel_threads setting), not {}", max_ranks, ranks);
  }
  if (request.wait && request.threshold > max_launch_threshold) {
    fail(Status::invalid_value, "the wait threshold is {}, and a card takes at most {}",
         request.threshold, max_launch_threshold);
  }
  request.job = core_->job_for(dpa::Role::launched, kernel, arguments);
  request.job.ranks = ranks;
  core_->had_kernel.store(true, std::memory_order_relaxed);
  dpa::launch(running(), std::move(request));
}

}  // namespace softdpa::doca
