// Opening devices, the life of a context's resources, and its asynchronous events.
#include <algorithm>

#include "objects.h"
#include "runtime/nic.h"

namespace softdpa::verbs {

Resource::Resource(Context& owner, const char* kind) : owner_(owner), kind_(kind) {
  const std::lock_guard lock(owner_.mutex_);
  owner_.resources_.insert(this);
}

Resource::~Resource() {
  const std::lock_guard lock(owner_.mutex_);
  for (Resource* const other : used_) --other->users_;
  owner_.resources_.erase(this);
}

void Resource::use(Resource& other) {
  if (&other.owner_ != &owner_)
    fail(Status::invalid_value, "the {} belongs to another device context", other.kind_);
  const std::lock_guard lock(owner_.mutex_);
  used_.push_back(&other);
  ++other.users_;
}

void Resource::stop_using(Resource& other) {
  const std::lock_guard lock(owner_.mutex_);
  used_.erase(std::ranges::find(used_, &other));
  --other.users_;
}

void Resource::destroy() {
  {
    const std::lock_guard lock(owner_.mutex_);
    if (users_ != 0) {
      const auto user = std::ranges::find_if(owner_.resources_, [&](const Resource* other) {
        return std::ranges::count(other->used_, this) != 0;
      });
      fail(Status::in_use, "the {} is still used by a {}; destroy that first", kind_,
           (*user)->kind_);
    }
  }
  settle();
  delete this;
}

void Unacknowledged::add(i64 count) {
  const std::lock_guard lock(mutex_);
  count_ += count;
  changed_.notify_all();
}

void Unacknowledged::wait() {
  const Watch watch = blocked_call("waits until the events that were got are acknowledged");
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return count_ <= 0; });
}

AsyncSource::~AsyncSource() {
  owner_.events.withdraw([&](const Context::Event& event) { return event.source == this; });
}

void AsyncSource::on_event(nic::Event event) {
  // In the order of nic::Event.
  constexpr ibv_event_type types[] = {IBV_EVENT_CQ_ERR,
                                      IBV_EVENT_QP_FATAL,
                                      IBV_EVENT_QP_REQ_ERR,
                                      IBV_EVENT_QP_ACCESS_ERR,
                                      IBV_EVENT_COMM_EST,
                                      IBV_EVENT_SQ_DRAINED,
                                      IBV_EVENT_QP_LAST_WQE_REACHED,
                                      IBV_EVENT_SRQ_LIMIT_REACHED};
  const std::lock_guard lock(mutex_);
  if (!silenced_) owner_.events.push({{element_.element, types[static_cast<int>(event)]}, this});
}

void AsyncSource::silence() {
  {
    const std::lock_guard lock(mutex_);
    silenced_ = true;
  }
  owner_.events.withdraw([&](const Context::Event& event) { return event.source == this; });
  taken.wait();
}

Context::Context(ibv_device* device, Fd file)
    : verbs_context{},
      function_(runtime::function_of(device)),
      nic_(runtime::nic()),
      file_(std::move(file)) {
  sz = sizeof(verbs_context);
  context.device = device;
  context.cmd_fd = file_.get();
  context.async_fd = events.fd();
  context.num_comp_vectors = completion_vectors;
  context.abi_compat = __VERBS_ABI_IS_EXTENDED;
  for (const auto add :
       {add_device_operations, add_memory_operations, add_cq_operations, add_qp_operations,
        add_srq_operations, add_post_operations, add_flow_operations}) {
    add(*this);
  }
}

Context::~Context() {
  while (!resources_.empty()) {
    for (Resource* const resource : std::set(resources_)) {
      if (resource->users_ == 0) delete resource;
    }
  }
}

nic::Nic& Context::nic() const {
  const nic::Nic::Control check(nic_);
  return nic_;
}

Context& context_of(const ibv_context* context) {
  runtime::function_of(context);
  return verbs_object<Context>(verbs_get_ctx(const_cast<ibv_context*>(context)));
}

void check_port(u32 port) {
  if (port != 1) fail(Status::invalid_value, "each device has only port 1, not {}", port);
}

void check_bits(u64 bits, u64 known, std::string_view what) {
  if ((bits & ~known) != 0)
    fail(Status::not_supported, "{} {:#x} is not supported", what, bits & ~known);
}

}  // namespace softdpa::verbs

using namespace softdpa;
using namespace softdpa::verbs;

ibv_device** ibv_get_device_list(int* count) {
  return verbs_pointer([&] {
    const std::span devices = runtime::verbs_devices();
    auto** const list = new ibv_device*[devices.size() + 1]();
    std::ranges::transform(devices, list, [](ibv_device& device) { return &device; });
    if (count != nullptr) *count = devices.size();
    return list;
  });
}

void ibv_free_device_list(ibv_device** list) {
  delete[] list;
}

ibv_context* ibv_open_device(ibv_device* device) {
  return verbs_pointer([&] {
    return &(new Context(device, make_context_file(runtime::function_of(device))))->context;
  });
}

ibv_context* ibv_import_device(int cmd_fd) {
  return verbs_pointer([&] {
    const std::span devices = runtime::verbs_devices();
    const auto device = std::ranges::find(devices, &function_of_context_file(cmd_fd),
                                          &runtime::VerbsDevice::function);
    return &(new Context(&*device, Fd(cmd_fd)))->context;
  });
}

int ibv_close_device(ibv_context* context) {
  return verbs_sign([&] { delete &context_of(context); });
}

int ibv_get_async_event(ibv_context* context, ibv_async_event* event) {
  Context* const owner = verbs_pointer([&] {
    required(event);
    context_of(context).nic().stop_polling();
    return &context_of(context);
  });
  if (owner == nullptr) return -1;
  const Watch watch = blocked_call("waits for an event of the device", SOFTDPA_CALLER);
  const auto next =
      owner->events.pop([](const Context::Event& taken) { taken.source->taken.add(1); });
  if (!next) return -1;
  *event = next->event;
  return 0;
}

void ibv_ack_async_event(ibv_async_event* event) {
  verbs_errno([&] {
    const auto& [element, type] = required(event);
    if (type == IBV_EVENT_CQ_ERR) return cq_of(element.cq).async.taken.add(-1);
    if (type == IBV_EVENT_SRQ_LIMIT_REACHED)
      return verbs_object<Srq>(element.srq).async.taken.add(-1);
    qp_of(element.qp).async.taken.add(-1);
  });
}

// Registered pages are never pinned, so a fork needs no care.

int ibv_fork_init() {
  return 0;
}

ibv_fork_status ibv_is_fork_initialized() {
  return IBV_FORK_UNNEEDED;
}

extern "C" int ibv_dontfork_range(void*, size_t) {
  return 0;
}

extern "C" int ibv_dofork_range(void*, size_t) {
  return 0;
}
