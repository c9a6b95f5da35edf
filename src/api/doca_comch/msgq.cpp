#include <doca_comch_msgq.h>

#include "doca/comch/msgq_ends.h"
#include "runtime/doca_guard.h"
#include "runtime/dpa.h"

using namespace softdpa;

doca_error_t doca_comch_msgq_create(doca_dev* dev, doca_comch_msgq** msgq) {
  return guarded([&] {
    auto& created = required(msgq);
    created = new doca::Msgq(live(dev), runtime::dpa_machine());
  });
}

doca_error_t doca_comch_msgq_set_max_num_consumers(doca_comch_msgq* msgq,
                                                   uint32_t max_num_consumers) {
  return guarded([&] { live(msgq).configure().consumers.set_limit(max_num_consumers); });
}

doca_error_t doca_comch_msgq_set_max_num_producers(doca_comch_msgq* msgq,
                                                   uint32_t max_num_producers) {
  return guarded([&] { live(msgq).configure().producers.set_limit(max_num_producers); });
}

doca_error_t doca_comch_msgq_set_dpa_consumer(doca_comch_msgq* msgq, doca_dpa* dpa) {
  return guarded([&] { live(msgq).move_to_dpa(live(msgq).consumers, live(dpa)); });
}

doca_error_t doca_comch_msgq_set_dpa_producer(doca_comch_msgq* msgq, doca_dpa* dpa) {
  return guarded([&] { live(msgq).move_to_dpa(live(msgq).producers, live(dpa)); });
}

doca_error_t doca_comch_msgq_start(doca_comch_msgq* msgq) {
  return guarded([&] { live(msgq).start(); });
}

doca_error_t doca_comch_msgq_consumer_create(doca_comch_msgq* msgq,
                                             doca_comch_consumer** consumer) {
  return guarded([&] {
    auto& created = required(consumer);
    created = new doca::MsgqConsumer(live(msgq));
  });
}

doca_error_t doca_comch_msgq_producer_create(doca_comch_msgq* msgq,
                                             doca_comch_producer** producer) {
  return guarded([&] {
    auto& created = required(producer);
    created = new doca::MsgqProducer(live(msgq));
  });
}

doca_error_t doca_comch_msgq_stop(doca_comch_msgq* msgq) {
  return guarded([&] { live(msgq).stop(); });
}

doca_error_t doca_comch_msgq_destroy(doca_comch_msgq* msgq) {
  return guarded([&] {
    live(msgq).stop();
    delete &live(msgq);
  });
}
