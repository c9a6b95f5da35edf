#include <algorithm>

#include "runtime/attributes.h"
#include "runtime/flow.h"

using namespace softdpa;
using doca::FlowConfig;
using doca::FlowPortConfig;

doca_error_t doca_flow_cfg_create(doca_flow_cfg** cfg) {
  return create_attributes(cfg);
}

doca_error_t doca_flow_cfg_destroy(doca_flow_cfg* cfg) {
  return guarded([&] { delete &live(cfg); });
}

doca_error_t doca_flow_cfg_set_pipe_queues(doca_flow_cfg* cfg, uint16_t pipe_queues) {
  return set_attribute(cfg, &FlowConfig::queues, pipe_queues);
}

doca_error_t doca_flow_cfg_set_mode_args(doca_flow_cfg* cfg, const char* mode_args) {
  return guarded([&] { live(cfg).mode = &required(mode_args); });
}

doca_error_t doca_flow_cfg_set_nr_counters(doca_flow_cfg* cfg, uint32_t /*nr_counters*/) {
  return guarded([&] { live(cfg); });
}

doca_error_t doca_flow_cfg_set_cb_entry_process(doca_flow_cfg* cfg, doca_flow_entry_process_cb cb) {
  return set_attribute(cfg, &FlowConfig::on_entry, cb);
}

doca_error_t doca_flow_cfg_set_rss_key(doca_flow_cfg* cfg, const uint8_t* rss_key,
                                       uint32_t rss_key_len) {
  return guarded([&] {
    ether::HashKey& key = live(cfg).key;
    if (rss_key_len != key.size())
      fail(Status::invalid_value, "the key has {} bytes, not {}", key.size(), rss_key_len);
    std::copy_n(&required(rss_key), key.size(), key.begin());
  });
}

doca_error_t doca_flow_init(doca_flow_cfg* cfg) {
  return guarded([&] { runtime::start_flow(live(cfg)); });
}

void doca_flow_destroy() {
  guarded([] { runtime::end_flow(); });
}

doca_error_t doca_flow_port_cfg_create(doca_flow_port_cfg** cfg) {
  return create_attributes(cfg);
}

doca_error_t doca_flow_port_cfg_destroy(doca_flow_port_cfg* cfg) {
  return guarded([&] { delete &live(cfg); });
}

doca_error_t doca_flow_port_cfg_set_port_id(doca_flow_port_cfg* cfg, uint16_t port_id) {
  return set_attribute(cfg, &FlowPortConfig::id, port_id);
}

doca_error_t doca_flow_port_cfg_set_dev(doca_flow_port_cfg* cfg, doca_dev* dev) {
  return guarded([&] { live(cfg).device = &live(dev); });
}

doca_error_t doca_flow_port_start(const doca_flow_port_cfg* cfg, doca_flow_port** port) {
  return guarded([&] {
    doca_flow_port*& result = required(port);
    result = &runtime::flow().start_port(live(cfg));
  });
}

doca_error_t doca_flow_port_stop(doca_flow_port* port) {
  return guarded([&] { runtime::flow().stop_port(live(port)); });
}

void doca_flow_port_pipes_flush(doca_flow_port* port) {
  guarded([&] { live(port).destroy_pipes(); });
}

doca_error_t doca_flow_entries_process(doca_flow_port* port, uint16_t pipe_queue,
                                       uint64_t /*timeout*/, uint32_t max_processed_entries) {
  return guarded([&] { live(port).process(pipe_queue, max_processed_entries); });
}
