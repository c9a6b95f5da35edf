#include "doca/dpa/thread.h"

#include <algorithm>
#include <bit>

namespace softdpa::doca {

u32 Affinity::get() const {
  if (!*id) fail(Status::bad_state, "the affinity has not been set");
  return **id;
}

DpaThread::Setup& DpaThread::configure() {
  if (started_)
    fail(Status::bad_state, "the thread is started; make this call before doca_dpa_thread_start");
  return setup_;
}

void DpaThread::set_function(dpa::Stub function, u64 argument) {
  Setup& setup = configure();
  if (function == nullptr) fail(Status::invalid_value, "the device function is NULL");
  if (const std::optional<dpa::App>& app = core()->app)
    app->find(function, isa::FunctionKind::global, core()->machine.environment.findings);
  setup.function = function;
  setup.argument = argument;
}

void DpaThread::set_affinity(const EuAffinity& affinity) {
  Setup& setup = configure();
  setup.eu = &affinity;
  setup.eu_group = nullptr;
  setup.affinity_id = affinity.share();
}

void DpaThread::set_affinity(const EuGroupAffinity& affinity) {
  Setup& setup = configure();
  setup.eu = nullptr;
  setup.eu_group = &affinity;
  setup.affinity_id = affinity.share();
}

void DpaThread::enable_channel(bool enabled) {
  Setup& setup = configure();
  if (extension() != nullptr)
    fail(Status::not_permitted, "a thread of an extended context cannot have an event channel");
  if (enabled != (setup.channel != nullptr))
    setup.channel = enabled ? std::make_shared<dpa::EventChannel>() : nullptr;
}

void DpaThread::set_channel_size(u32 size) {
  Setup& setup = configure();
  if (!setup.channel)
    fail(Status::bad_state,
         "the thread has no event channel; call doca_dpa_thread_set_event_channel_enabled first");
  if (!std::has_single_bit(size) || size > max_event_channel_size)
    fail(Status::invalid_value, "an event channel's size is a power of 2 up to {}, not {}",
         max_event_channel_size, size);
  setup.channel_size = size;
}

std::shared_ptr<dpa::EventChannel> DpaThread::channel_with_room() const {
  const u32 size = setup_.channel_size == 0 ? max_event_channel_size : setup_.channel_size;
  if (setup_.channel && setup_.channel->members >= size)
    fail(Status::bad_state, "the thread's event channel already has its {} completion contexts",
         size);
  return setup_.channel;
}

std::optional<card::EuSet> DpaThread::allowed_eus() const {
  if (!setup_.affinity_id || !*setup_.affinity_id) return std::nullopt;
  const u32 id = **setup_.affinity_id;
  const bool is_group = setup_.eu_group != nullptr;
  if (const DpaResources* resources = live_or_null<doca_dpa_resources>(core()->validation)) {
    if (std::ranges::count(is_group ? resources->eu_groups : resources->eus, id) == 0) {
      fail(Status::invalid_value, "EU {}{} is not among the context's validation resources",
           is_group ? "group " : "", id);
    }
  }
  return core()->tenancy->eus().affinity(id, is_group);
}

void DpaThread::start() {
  if (started_) fail(Status::bad_state, "the thread is already started");
  process_ = core()->running();
  if (setup_.function == nullptr)
    fail(Status::bad_state, "the thread has no kernel; call doca_dpa_thread_set_func_arg first");
  dpa::Job job = core()->job_for(dpa::Role::thread, setup_.function);
  const std::optional<card::EuSet> eus = allowed_eus();
  if (!thread_) {
    thread_ = std::make_shared<dpa::EventThread>(process_);
    id_ = process_->next_thread_id();
  }
  job.argument = setup_.argument;
  job.local_storage = setup_.local_storage;
  job.thread_id = id_;
  job.channel = setup_.channel;
  job.origin = created_;
  if (const std::shared_ptr<Membership> membership = setup_.membership.lock()) {
    job.rank = membership->rank;
    job.ranks = membership->ranks;
  }
  thread_->start(std::move(job), eus);
  mark_started(true);
}

void DpaThread::stop() {
  if (!started_) return;
  thread_->stop();
  mark_started(false);
}

void DpaThread::mark_started(bool started) {
  started_ = started;
  process_->count_threads(started ? 1 : -1);
  if (const std::shared_ptr<Membership> membership = setup_.membership.lock())
    membership->thread_started = started;
}

const std::shared_ptr<dpa::EventThread>& DpaThread::started() const {
  core()->running();
  id();
  return thread_;
}

u32 DpaThread::id() const {
  if (!started_)
    fail(Status::bad_state, "the thread is not started; call doca_dpa_thread_start first");
  return id_;
}

ThreadGroup::ThreadGroup(const Dpa& context, u32 size) : DpaObject(context) {
  if (size == 0 || size > card::max_eus)
    fail(Status::invalid_value, "a group has 1 to {} threads, not {}", card::max_eus, size);
  members_.resize(size);
}

void ThreadGroup::set_thread(DpaThread& thread, u32 rank) {
  core()->running();
  if (rank >= size()) fail(Status::invalid_value, "rank {} is outside a group of {}", rank, size());
  if (thread.core() != core())
    fail(Status::invalid_value, "the thread belongs to another DPA context");
  if (started_)
    fail(Status::bad_state,
         "the group is started; make this call before doca_dpa_thread_group_start");
  std::weak_ptr<Membership>& membership = thread.configure().membership;
  if (!membership.expired()) fail(Status::bad_state, "the thread is already in a group");
  membership = members_[rank] = std::make_shared<Membership>(Membership{rank, size()});
}

void ThreadGroup::start() {
  core()->running();
  for (u32 rank = 0; rank < size(); ++rank) {
    if (!members_[rank])
      fail(Status::bad_state, "rank {} has no thread; call doca_dpa_thread_group_set_thread first",
           rank);
    if (!members_[rank]->thread_started)
      fail(Status::bad_state,
           "the thread of rank {} is not started; call doca_dpa_thread_start first", rank);
  }
  started_ = true;
}

void ThreadGroup::stop() {
  core()->require_alive();
  started_ = false;
}

NotificationCompletion::NotificationCompletion(const Dpa& context, DpaThread& thread)
    : DpaObject(context), thread_(&thread) {
  if (thread.core() != core())
    fail(Status::invalid_value, "the thread belongs to another DPA context");
}

void NotificationCompletion::start() {
  if (handle_) fail(Status::bad_state, "the notification completion is already started");
  if (live(thread_).setup().channel)
    fail(Status::not_supported,
         "a thread with an event channel cannot have a notification completion");
  live(thread_).started()->expect_notifications();
  handle_.emplace(core()->running(),
                  std::make_shared<dpa::Notification>(dpa::Notification{live(thread_).started()}));
}

void NotificationCompletion::stop() {
  core()->require_alive();
  handle_.reset();
}

u64 NotificationCompletion::device_handle() const {
  if (!handle_)
    fail(Status::bad_state,
         "the notification completion is not started; call doca_dpa_notification_completion_start "
         "first");
  return handle_->value();
}

}  // namespace softdpa::doca
