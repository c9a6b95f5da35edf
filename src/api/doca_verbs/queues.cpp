#include "doca/verbs/qp.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

namespace {

/// In the DPA's memory, it is a number that only a kernel can use.
template <class T = void>
T* address_of(const nic::Place& place) {
  return reinterpret_cast<T*>(place.address);
}

}  // namespace

doca_error_t doca_verbs_comp_channel_create(doca_verbs_context* context,
                                            doca_verbs_comp_channel** channel) {
  return guarded([&] {
    auto*& result = required(channel);
    result = new doca::VerbsChannel(live(context));
  });
}

doca_error_t doca_verbs_comp_channel_destroy(doca_verbs_comp_channel* channel) {
  return guarded([&] { live(channel).destroy(); });
}

doca_event_handle_t doca_verbs_comp_channel_get_handle(const doca_verbs_comp_channel* channel) {
  return guarded_value(doca_event_invalid_handle, [&] { return live(channel).descriptor(); });
}

doca_error_t doca_verbs_cq_create(doca_verbs_context* context, doca_verbs_cq_attr* attr,
                                  doca_verbs_cq** cq) {
  return guarded([&] {
    auto*& result = required(cq);
    result = new doca::VerbsCq(live(context), live(attr));
  });
}

doca_error_t doca_verbs_cq_destroy(doca_verbs_cq* cq) {
  return guarded([&] { live(cq).destroy(); });
}

uint32_t doca_verbs_cq_get_cqn(const doca_verbs_cq* cq) {
  return guarded_value(0U, [&] { return live(cq).queue().number(); });
}

void doca_verbs_cq_get_wq(doca_verbs_cq* cq, void** entries, uint32_t* num_entries,
                          uint8_t* entry_size) {
  guarded([&] {
    required(entries) = address_of(live(cq).memory().entries());
    required(num_entries) = live(cq).size();
    required(entry_size) = sizeof(nic::Cqe);
  });
}

void doca_verbs_cq_get_dbr_addr(doca_verbs_cq* cq, uint64_t** uar_register,
                                uint32_t** consumer_index, uint32_t** arm) {
  guarded([&] {
    doca::QueueMemory& memory = live(cq).memory();
    required(uar_register) = memory.doorbell_register();
    required(consumer_index) = address_of<u32>(memory.doorbell());
    required(arm) = *consumer_index + 1;
  });
}

doca_error_t doca_verbs_req_notify_cq(doca_verbs_cq* cq, int solicited_only) {
  return guarded([&] { live(cq).arm(solicited_only != 0); });
}

doca_error_t doca_verbs_get_cq_event(doca_verbs_comp_channel* channel, doca_verbs_cq** cq,
                                     void** cq_context) {
  return guarded([&] {
    required(cq);
    required(cq_context);
    doca::VerbsCq* const woken = live(channel).wait();
    if (woken == nullptr) return Status::again;
    *cq = woken;
    *cq_context = woken->user_context();
    return Status::ok;
  });
}

doca_error_t doca_verbs_ack_cq_events(doca_verbs_cq* cq, unsigned int count) {
  return guarded([&] { live(cq).acknowledge(count); });
}

doca_error_t doca_verbs_srq_create(doca_verbs_context* context, doca_verbs_srq_init_attr* attr,
                                   doca_verbs_srq** srq) {
  return guarded([&] {
    auto*& result = required(srq);
    result = new doca::VerbsSrq(live(context), live(attr));
  });
}

doca_error_t doca_verbs_srq_destroy(doca_verbs_srq* srq) {
  return guarded([&] { live(srq).destroy(); });
}

uint32_t doca_verbs_srq_get_srqn(const doca_verbs_srq* srq) {
  return guarded_value(0U, [&] { return live(srq).number(); });
}

void doca_verbs_srq_get_wq(const doca_verbs_srq* srq, void** entries, uint32_t* num_entries,
                           uint32_t* entry_size) {
  guarded([&] {
    const doca::SrqRings& rings = *live(srq).rings();
    required(entries) = address_of(rings.memory.entries());
    required(num_entries) = rings.shape.entries;
    required(entry_size) = rings.shape.stride;
  });
}

void* doca_verbs_srq_get_dbr_addr(const doca_verbs_srq* srq) {
  return guarded_value<void*>(nullptr,
                              [&] { return address_of(live(srq).rings()->memory.doorbell()); });
}

doca_error_t doca_verbs_qp_create(doca_verbs_context* context, doca_verbs_qp_init_attr* attr,
                                  doca_verbs_qp** qp) {
  return guarded([&] {
    auto*& result = required(qp);
    result = new doca::VerbsQp(live(context), live(attr));
  });
}

doca_error_t doca_verbs_qp_destroy(doca_verbs_qp* qp) {
  return guarded([&] { live(qp).destroy(); });
}

uint32_t doca_verbs_qp_get_qpn(const doca_verbs_qp* qp) {
  return guarded_value(0U, [&] { return live(qp).queue().number(); });
}

void doca_verbs_qp_get_wq(const doca_verbs_qp* qp, void** sq, uint32_t* sq_num_entries, void** rq,
                          uint32_t* rq_num_entries, uint32_t* rq_entry_size) {
  guarded([&] {
    const doca::QpRings& rings = *live(qp).rings();
    required(sq) = address_of(rings.send_ring());
    required(sq_num_entries) = rings.send_blocks;
    required(rq) = address_of(rings.receive_ring());
    required(rq_num_entries) = rings.receive_shape.entries;
    required(rq_entry_size) = rings.receive_shape.stride;
  });
}

void* doca_verbs_qp_get_dbr_addr(const doca_verbs_qp* qp) {
  return guarded_value<void*>(nullptr,
                              [&] { return address_of(live(qp).rings()->memory.doorbell()); });
}

void* doca_verbs_qp_get_uar_addr(const doca_verbs_qp* qp) {
  return guarded_value<void*>(nullptr,
                              [&] { return live(qp).rings()->memory.doorbell_register(); });
}

doca_error_t doca_verbs_qp_modify(doca_verbs_qp* qp, doca_verbs_qp_attr* attr, int attr_mask) {
  return guarded([&] { live(qp).modify(live(attr), attr_mask); });
}

doca_error_t doca_verbs_qp_query(doca_verbs_qp* qp, doca_verbs_qp_attr* attr,
                                 doca_verbs_qp_init_attr* init_attr) {
  return guarded([&] {
    static_cast<doca::VerbsQpInit&>(live(init_attr)) = live(qp).init();
    live(qp).query(live(attr));
  });
}
