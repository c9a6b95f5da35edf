#include "objects.h"

namespace softdpa::verbs {
namespace {

ibv_srq* create_srq_ex(ibv_context*, ibv_srq_init_attr_ex* attributes) {
  return verbs_pointer([&] {
    const u32 mask = required(attributes).comp_mask;
    if ((mask & IBV_SRQ_INIT_ATTR_TYPE) != 0 && attributes->srq_type != IBV_SRQT_BASIC) {
      fail(Status::not_supported, "there are only basic shared receive queues");
    }
    return new Srq(verbs_object<Pd>((mask & IBV_SRQ_INIT_ATTR_PD) != 0 ? attributes->pd : nullptr),
                   attributes->srq_context, attributes->attr);
  });
}

}  // namespace

Srq::Srq(Pd& in, void* user_context, ibv_srq_attr& attributes)
    : ibv_srq{in.context, user_context, &in},
      Resource(in.owner(), "shared receive queue"),
      async(in.owner(), {.element = {.srq = this}}),
      queue(in.domain, attributes.max_wr, attributes.max_sge, &async) {
  use(in);
  handle = queue.queue().number();
  attributes.max_wr = queue.depth();
  attributes.max_sge = queue.max_sges();
}

void add_srq_operations(verbs_context& table) {
  table.create_srq_ex = create_srq_ex;
}

}  // namespace softdpa::verbs

using namespace softdpa;
using namespace softdpa::verbs;

ibv_srq* ibv_create_srq(ibv_pd* pd, ibv_srq_init_attr* attributes) {
  return verbs_pointer([&] {
    return new Srq(verbs_object<Pd>(pd), required(attributes).srq_context,
                   required(attributes).attr);
  });
}

int ibv_modify_srq(ibv_srq* srq, ibv_srq_attr* attributes, int mask) {
  return verbs_errno([&] {
    nic::HostRq& queue = verbs_object<Srq>(srq).queue;
    if ((mask & ~IBV_SRQ_LIMIT) != 0)
      fail(Status::invalid_value, "only the limit of a shared receive queue can change");
    if (mask == 0) return;
    if (required(attributes).srq_limit > queue.depth()) {
      fail(Status::invalid_value, "the limit {} is more than the queue's {} entries",
           attributes->srq_limit, queue.depth());
    }
    queue.queue().set_limit(attributes->srq_limit);
  });
}

int ibv_query_srq(ibv_srq* srq, ibv_srq_attr* attributes) {
  return verbs_errno([&] {
    nic::HostRq& queue = verbs_object<Srq>(srq).queue;
    required(attributes) = {queue.depth(), queue.max_sges(), queue.queue().counts().limit};
  });
}

int ibv_destroy_srq(ibv_srq* srq) {
  return verbs_errno([&] { verbs_object<Srq>(srq).destroy(); });
}
