#include "doca/comch/msgq_ends.h"

#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>

#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_comch_consumer_completion_create(doca_comch_consumer_completion** consumer_comp) {
  return guarded([&] {
    auto& created = required(consumer_comp);
    created = new doca::ConsumerCompletion;
  });
}

doca_error_t doca_comch_consumer_completion_set_dpa_thread(
    doca_comch_consumer_completion* consumer_comp, doca_dpa_thread* dpa_thread) {
  return guarded([&] { live(consumer_comp).configure().thread = &live(dpa_thread); });
}

doca_error_t doca_comch_consumer_completion_set_max_num_recv(
    doca_comch_consumer_completion* consumer_comp, uint32_t max_num_recv) {
  return guarded(
      [&] { live(consumer_comp).configure().receives = doca::device_queue_size(max_num_recv); });
}

doca_error_t doca_comch_consumer_completion_get_max_num_recv(
    const doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_recv) {
  return guarded([&] { required(max_num_recv) = live(consumer_comp).setup().receives; });
}

doca_error_t doca_comch_consumer_completion_set_max_num_consumers(
    doca_comch_consumer_completion* consumer_comp, uint32_t max_num_consumers) {
  return guarded([&] {
    live(consumer_comp).configure().consumers = doca::device_queue_size(max_num_consumers);
  });
}

doca_error_t doca_comch_consumer_completion_get_max_num_consumers(
    const doca_comch_consumer_completion* consumer_comp, uint32_t* max_num_consumers) {
  return guarded([&] { required(max_num_consumers) = live(consumer_comp).setup().consumers; });
}

doca_error_t doca_comch_consumer_completion_set_imm_data_len(
    doca_comch_consumer_completion* consumer_comp, uint32_t imm_data_len) {
  return guarded([&] {
    if (imm_data_len > doca::max_immediate_size)
      fail(Status::invalid_value, "immediate data has at most {} bytes", doca::max_immediate_size);
    live(consumer_comp).configure().immediate_size = imm_data_len;
  });
}

doca_error_t doca_comch_consumer_completion_get_imm_data_len(
    const doca_comch_consumer_completion* consumer_comp, uint32_t* imm_data_len) {
  return guarded([&] { required(imm_data_len) = live(consumer_comp).setup().immediate_size; });
}

doca_error_t doca_comch_consumer_completion_start(doca_comch_consumer_completion* consumer_comp) {
  return guarded([&] { live(consumer_comp).start(); });
}

doca_error_t doca_comch_consumer_completion_get_dpa_handle(
    doca_comch_consumer_completion* consumer_comp,
    doca_dpa_dev_comch_consumer_completion_t* dpa_consumer_comp) {
  return guarded([&] { required(dpa_consumer_comp) = live(consumer_comp).device_handle(); });
}

doca_error_t doca_comch_consumer_completion_stop(doca_comch_consumer_completion* consumer_comp) {
  return guarded([&] { live(consumer_comp).stop(); });
}

doca_error_t doca_comch_consumer_completion_destroy(doca_comch_consumer_completion* consumer_comp) {
  return guarded([&] {
    live(consumer_comp).stop();
    delete &live(consumer_comp);
  });
}

doca_error_t doca_comch_consumer_set_completion(doca_comch_consumer* consumer,
                                                doca_comch_consumer_completion* consumer_comp,
                                                uint32_t user_data) {
  return guarded(
      [&] { doca::MsgqConsumer::of(consumer).set_completion(live(consumer_comp), user_data); });
}

doca_error_t doca_comch_consumer_set_dev_max_num_recv(doca_comch_consumer* consumer,
                                                      uint32_t dev_num_recv) {
  return guarded([&] { doca::MsgqConsumer::of(consumer).set_device_receives(dev_num_recv); });
}

doca_error_t doca_comch_consumer_get_dev_max_num_recv(const doca_comch_consumer* consumer,
                                                      uint32_t* dev_num_recv) {
  return guarded(
      [&] { required(dev_num_recv) = doca::MsgqConsumer::of(consumer).device_receives(); });
}

doca_error_t doca_comch_consumer_get_dpa_handle(doca_comch_consumer* consumer,
                                                doca_dpa_dev_comch_consumer_t* dpa_consumer) {
  return guarded(
      [&] { required(dpa_consumer) = doca::MsgqConsumer::of(consumer).device_handle(); });
}

doca_error_t doca_comch_producer_dpa_completion_attach(doca_comch_producer* producer,
                                                       doca_dpa_completion* dpa_comp) {
  return guarded([&] { doca::MsgqProducer::of(producer).attach(live(dpa_comp)); });
}

doca_error_t doca_comch_producer_set_dev_max_num_send(doca_comch_producer* producer,
                                                      uint32_t dev_num_send) {
  return guarded([&] { doca::MsgqProducer::of(producer).set_device_sends(dev_num_send); });
}

doca_error_t doca_comch_producer_get_dev_max_num_send(const doca_comch_producer* producer,
                                                      uint32_t* dev_num_send) {
  return guarded([&] { required(dev_num_send) = doca::MsgqProducer::of(producer).device_sends(); });
}

doca_error_t doca_comch_producer_get_dpa_handle(doca_comch_producer* producer,
                                                doca_dpa_dev_comch_producer_t* dpa_producer) {
  return guarded(
      [&] { required(dpa_producer) = doca::MsgqProducer::of(producer).device_handle(); });
}
