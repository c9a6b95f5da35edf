#include <cstring>

#include "objects.h"

namespace softdpa::flex {

class Handler final : public flexio_event_handler, public Member {
 public:
  Handler(Process& process, const flexio_event_handler_attr& attributes) : Member(process) {
    dpa::Job job = process.job_for(dpa::Role::thread, attributes.host_stub_func);
    const std::optional<card::EuSet> eus = allowed_eus(attributes.affinity);
    const char* const name = attributes.name ? attributes.name : job.function->name.c_str();
    job.context =
        process.new_thread({name, strnlen(name, FLEXIO_MAX_NAME_LEN)}, attributes.continuable != 0);
    job.thread_id = id = job.context->id();
    job.local_storage = attributes.thread_local_storage_daddr;
    thread.process = &process;
    thread.events = std::make_shared<dpa::EventThread>(process.core());
    thread.events->start(std::move(job), eus);
    entry_.emplace(process.state().handlers, id, thread.events.get());
    process.core()->count_threads(1);
  }

  ~Handler() override {
    thread.events->stop();
    owner.core()->count_threads(-1);
  }

  void run(u64 argument) {
    owner.running();
    if (running_.exchange(true)) fail(Status::bad_state, "the event handler has been run before");
    thread.events->enable(argument);
  }

  u32 id = 0;
  flexio_thread thread;

 private:
  std::optional<card::EuSet> allowed_eus(const flexio_affinity& affinity) const {
    if (affinity.type == FLEXIO_AFFINITY_NONE) return std::nullopt;
    if (affinity.type != FLEXIO_AFFINITY_STRICT && affinity.type != FLEXIO_AFFINITY_GROUP)
      fail(Status::invalid_value, "{} is no FLEXIO_AFFINITY", static_cast<int>(affinity.type));
    return owner.eus().affinity(affinity.id, affinity.type == FLEXIO_AFFINITY_GROUP);
  }

  std::atomic<bool> running_ = false;
  std::optional<dpa::NumberTable<dpa::EventThread*>::Entry> entry_;
};

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_event_handler_create(flexio_process* process, flexio_event_handler_attr* attr,
                                          flexio_event_handler** handler) {
  return flexio_guarded([&] { make_on<Handler>(process, handler, required(attr)); });
}

flexio_status flexio_event_handler_destroy(flexio_event_handler* handler) {
  return destroy_member(handler);
}

flexio_status flexio_event_handler_run(flexio_event_handler* handler, uint64_t user_arg) {
  return flexio_guarded([&] { live(handler).run(user_arg); });
}

flexio_thread* flexio_event_handler_get_thread(flexio_event_handler* handler) {
  return guarded_value<flexio_thread*>(nullptr, [&] { return &live(handler).thread; });
}

uint32_t flexio_event_handler_get_id(flexio_event_handler* handler) {
  return guarded_id([&] { return live(handler).id; });
}

uint32_t flexio_event_handler_get_obj_id(flexio_event_handler* handler) {
  return guarded_id([&] { return live(handler).id; });
}

uint32_t flexio_event_handler_get_activation_id(flexio_event_handler* handler) {
  return guarded_id([&] {
    live(handler).thread.events->expect_notifications();
    return live(handler).id;
  });
}
