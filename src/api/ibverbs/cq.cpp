// Completion queues, in both their forms, and completion channels.
#include "objects.h"
#include "runtime/verbs_work.h"

namespace softdpa::verbs {
namespace {

using nic::Cqe;
using runtime::flags_of;
using runtime::opcode_of;
using runtime::status_of;

[[gnu::flatten]] int poll_cq(ibv_cq* cq, int wanted, ibv_wc* out) {
  int count = 0;
  const int error =
      verbs_errno([&] { count = runtime::poll_completions(cq_of(cq).queue, wanted, out); });
  return error == 0 ? count : -error;
}

int req_notify_cq(ibv_cq* cq, int solicited_only) {
  return verbs_errno([&] { cq_of(cq).queue.arm(solicited_only != 0); });
}

int next_poll(ibv_cq_ex* handle) {
  u32 count = 0;
  const int error = verbs_errno([&] {
    Cq& cq = verbs_object<Cq>(handle);
    count = cq.queue.poll({&cq.current, 1});
    if (count == 0) return;
    cq.wr_id = cq.current.id;
    cq.status = status_of(cq.current.entry);
  });
  return error != 0 || count != 0 ? error : ENOENT;
}

void end_poll(ibv_cq_ex* cq) {
  static_cast<Cq*>(cq)->polling.unlock();
}

int start_poll(ibv_cq_ex* cq, ibv_poll_cq_attr*) {
  static_cast<Cq*>(cq)->polling.lock();
  const int error = next_poll(cq);
  if (error != 0) end_poll(cq);
  return error;
}

const Cqe& current_entry(ibv_cq_ex* cq) {
  return static_cast<Cq*>(cq)->current.entry;
}

void add_readers(ibv_cq_ex& table) {
  table.start_poll = start_poll;
  table.next_poll = next_poll;
  table.end_poll = end_poll;
  table.read_opcode = [](ibv_cq_ex* cq) { return opcode_of(current_entry(cq)); };
  table.read_byte_len = [](ibv_cq_ex* cq) -> u32 { return current_entry(cq).length; };
  table.read_imm_data = [](ibv_cq_ex* cq) {
    return swap_big_endian<u32>(current_entry(cq).immediate);
  };
  table.read_qp_num = [](ibv_cq_ex* cq) { return current_entry(cq).qp(); };
  table.read_src_qp = [](ibv_cq_ex* cq) { return current_entry(cq).source_qp(); };
  table.read_wc_flags = [](ibv_cq_ex* cq) { return flags_of(current_entry(cq)); };
  table.read_completion_ts = [](ibv_cq_ex* cq) -> u64 { return current_entry(cq).timestamp; };
  table.read_completion_wallclock_ns = [](ibv_cq_ex* cq) -> u64 {
    const Nanoseconds since_boot(current_entry(cq).timestamp);
    return (std::chrono::system_clock::now().time_since_epoch() - HostClock().now() + since_boot)
        .count();
  };
  // RoCE has no local identifiers, and we have no vendor's codes.
  table.read_vendor_err = table.read_slid = [](ibv_cq_ex*) { return 0U; };
  table.read_sl = table.read_dlid_path_bits = [](ibv_cq_ex*) { return u8{0}; };
}

u32 ring_size_for(i64 entries) {
  if (entries < 1 || entries >= nic::max_completions) {
    fail(Status::invalid_value, "a completion queue has from 1 to {} entries, not {}",
         nic::max_completions - 1, entries);
  }
  return entries + 1;  // A card says that it has one less than a power of two.
}

constexpr u64 timestamp_fields =
    IBV_WC_EX_WITH_COMPLETION_TIMESTAMP | IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK;

nic::CqConfig config_of(Cq& cq, const ibv_cq_init_attr_ex& attributes) {
  const u32 size = ring_size_for(attributes.cqe);
  if (attributes.comp_vector >= completion_vectors) {
    fail(Status::invalid_value, "completion vectors go up to {}, not {}", completion_vectors - 1,
         attributes.comp_vector);
  }
  check_bits(attributes.comp_mask, IBV_CQ_INIT_ATTR_MASK_FLAGS, "comp_mask");
  check_bits(attributes.wc_flags, IBV_WC_STANDARD_FLAGS | timestamp_fields, "completion field");
  const u32 flags = attributes.comp_mask != 0 ? attributes.flags : 0;
  check_bits(flags, IBV_CREATE_CQ_ATTR_SINGLE_THREADED | IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN, "flag");
  return {.size = size,
          .ignore_overrun = (flags & IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN) != 0,
          .timestamps = (attributes.wc_flags & timestamp_fields) != 0,
          .sink = &cq,
          .events = &cq.async};
}

ibv_cq_ex* create_cq_ex(ibv_context* context, ibv_cq_init_attr_ex* attributes) {
  return verbs_pointer([&] { return new Cq(context_of(context), required(attributes)); });
}

}  // namespace

Channel::Channel(Context& on) : ibv_comp_channel{&on.context}, Resource(on, "completion channel") {
  fd = events.fd();
}

Cq::Cq(Context& on, const ibv_cq_init_attr_ex& attributes)
    : ibv_cq_ex{&on.context, attributes.channel, attributes.cq_context},
      Resource(on, "completion queue"),
      async(on, {.element = {.cq = ibv_cq_ex_to_cq(this)}}),
      queue(on.nic(), config_of(*this, attributes)) {
  if (channel != nullptr) use(verbs_object<Channel>(channel));
  handle = queue.queue().number();
  cqe = queue.size() - 1;
  add_readers(*this);
}

void Cq::wake() {
  if (channel != nullptr) static_cast<Channel*>(channel)->events.push(this);
}

/// No queue pair is left, so no more events can come.
void Cq::settle() {
  if (channel != nullptr)
    static_cast<Channel*>(channel)->events.withdraw([&](const Cq* cq) { return cq == this; });
  taken.wait();
  async.silence();
}

void add_cq_operations(verbs_context& table) {
  table.create_cq_ex = create_cq_ex;
  table.context.ops.poll_cq = poll_cq;
  table.context.ops.req_notify_cq = req_notify_cq;
}

}  // namespace softdpa::verbs

using namespace softdpa;
using namespace softdpa::verbs;

ibv_comp_channel* ibv_create_comp_channel(ibv_context* context) {
  return verbs_pointer([&] { return new Channel(context_of(context)); });
}

int ibv_destroy_comp_channel(ibv_comp_channel* channel) {
  return verbs_errno([&] { verbs_object<Channel>(channel).destroy(); });
}

ibv_cq* ibv_create_cq(ibv_context* context, int entries, void* cq_context,
                      ibv_comp_channel* channel, int vector) {
  return verbs_pointer([&] {
    return ibv_cq_ex_to_cq(new Cq(context_of(context), {static_cast<u32>(entries), cq_context,
                                                        channel, static_cast<u32>(vector)}));
  });
}

int ibv_resize_cq(ibv_cq* cq, int entries) {
  return verbs_errno([&] {
    nic::HostCq& queue = cq_of(cq).queue;
    queue.resize(ring_size_for(entries));
    cq_of(cq).cqe = queue.size() - 1;
  });
}

int ibv_destroy_cq(ibv_cq* cq) {
  return verbs_errno([&] { cq_of(cq).destroy(); });
}

int ibv_get_cq_event(ibv_comp_channel* handle, ibv_cq** cq, void** cq_context) {
  Channel* const channel = verbs_pointer([&] {
    required(cq);
    required(cq_context);
    auto& found = verbs_object<Channel>(handle);
    found.owner().nic().stop_polling();
    return &found;
  });
  if (channel == nullptr) return -1;
  const Watch watch = blocked_call("waits for an armed CQ to get a completion", SOFTDPA_CALLER);
  const std::optional<Cq*> next = channel->events.pop([](Cq* woken) { woken->taken.add(1); });
  if (!next) return -1;
  *cq = ibv_cq_ex_to_cq(*next);
  *cq_context = (*next)->cq_context;
  return 0;
}

void ibv_ack_cq_events(ibv_cq* cq, unsigned count) {
  verbs_errno([&] { cq_of(cq).taken.add(-i64{count}); });
}
