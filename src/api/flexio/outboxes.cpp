#include "objects.h"

namespace softdpa::flex {
struct Outbox;
}

struct flexio_outbox : softdpa::Handle<softdpa::flex::Outbox> {};

namespace softdpa::flex {

struct Outbox final : flexio_outbox, Member {
  Outbox(Process& process, Uar& given_uar)
      : Member(process), uar(given_uar), entry(process.state().outboxes, &uar.function) {}

  Uar& uar;
  const dpa::NumberTable<const card::Function*>::Entry entry;
};

void Uar::check_unused() const {
  if (this == &owner.uar()) fail(Status::in_use, "this UAR is the process's own, and ends with it");
  if (owner.find<Outbox>([&](const Outbox& outbox) { return &outbox.uar == this; }) != nullptr)
    fail(Status::in_use, "an outbox uses the UAR; destroy that first");
}

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

flexio_status flexio_uar_create(flexio_process* process, flexio_uar** uar) {
  return flexio_guarded([&] { make_on<Uar>(process, uar, live(process).function()); });
}

flexio_status flexio_uar_extend(flexio_uar* uar, ibv_context* to_extend, flexio_uar** extended) {
  return flexio_guarded(
      [&] { make_on<Uar>(&live(uar).owner, extended, runtime::function_of(to_extend)); });
}

flexio_status flexio_uar_destroy(flexio_uar* uar) {
  return destroy_member(uar);
}

uint32_t flexio_uar_get_id(flexio_uar* uar) {
  return guarded_id([&] { return live(uar).entry.number(); });
}

flexio_uar_device_id flexio_uar_get_extended_id(flexio_uar* uar) {
  return guarded_id([&] { return live(uar).entry.number(); });
}

flexio_status flexio_outbox_create(flexio_process* process, flexio_outbox_attr* attr,
                                   flexio_outbox** outbox) {
  return flexio_guarded([&] {
    if (required(attr).en_pcc != 0)
      fail(Status::not_supported, "en_pcc is not supported; use the doca-pcc library");
    Uar& uar = attr->uar == nullptr ? live(process).uar() : live(attr->uar);
    if (&uar.owner != &live(process)) fail(Status::invalid_value, "the UAR is another process's");
    make_on<Outbox>(process, outbox, uar);
  });
}

flexio_status flexio_outbox_destroy(flexio_outbox* outbox) {
  return destroy_member(outbox);
}

uint32_t flexio_outbox_get_id(flexio_outbox* outbox) {
  return guarded_id([&] { return live(outbox).entry.number(); });
}

flexio_uar* flexio_outbox_get_uar(flexio_outbox* outbox) {
  return guarded_value<flexio_uar*>(nullptr, [&] { return &live(outbox).uar; });
}
