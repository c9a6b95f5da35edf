#include "capabilities.h"

#include <doca_clock.h>
#include <doca_comch.h>
#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>
#include <doca_dma.h>
#include <doca_dpa.h>
#include <doca_mmap.h>
#include <doca_mmap_advise.h>
#include <doca_pcc.h>
#include <doca_rdma.h>
#include <doca_sync_event.h>

#include "base/sdk.h"
#include "card/partitions.h"
#include "doca/gpi/gpi.h"
#include "runtime/card.h"
#include "runtime/environment.h"

namespace softdpa::caps {
namespace {

/// Asks the libraries about one device. An answer's form follows from its query's.
class Inquiry {
 public:
  explicit Inquiry(const doca_devinfo* device) : device_(device) {}

  bool operator()(doca_error_t (*query)(const doca_devinfo*)) const {
    return query(device_) == DOCA_SUCCESS;
  }

  Capability::Value operator()(doca_error_t (*query)(const doca_devinfo*, uint8_t*)) const {
    uint8_t flag = 0;
    return query(device_, &flag) == DOCA_SUCCESS && flag != 0;
  }

  template <class Number>
  Capability::Value operator()(doca_error_t (*query)(const doca_devinfo*, Number*)) const {
    Number limit = 0;
    if (query(device_, &limit) != DOCA_SUCCESS) return false;
    return u64{limit};
  }

 private:
  const doca_devinfo* device_;
};

Capabilities of_common(const doca_devinfo* device) {
  const Inquiry ask(device);
  return {
      {"hotplug_manager", ask(doca_devinfo_cap_is_hotplug_manager_supported)},
      {"rep_filter_all", ask(doca_devinfo_rep_cap_is_filter_all_supported)},
      {"rep_filter_net", ask(doca_devinfo_rep_cap_is_filter_net_supported)},
      {"rep_filter_emulated", ask(doca_devinfo_rep_cap_is_filter_emulated_supported)},
      {"mmap_export_pci", ask(doca_mmap_cap_is_export_pci_supported)},
      {"mmap_create_from_export_pci", ask(doca_mmap_cap_is_create_from_export_pci_supported)},
      {"mmap_advise_task_cache_invalidate",
       ask(doca_mmap_advise_cap_task_cache_invalidate_is_supported)},
      {"clock_nic_free_running", ask(doca_clock_cap_nic_free_running_is_supported)},
      {"clock_nic_real_time", ask(doca_clock_cap_nic_real_time_is_supported)},
      {"clock_nic_dpa_timer", ask(doca_clock_cap_nic_dpa_timer_is_supported)},
      {"sync_event_create_from_export", ask(doca_sync_event_cap_is_create_from_export_supported)},
      {"sync_event_export_to_dpa", ask(doca_sync_event_cap_is_export_to_dpa_supported)},
      {"sync_event_export_to_remote_pci",
       ask(doca_sync_event_cap_is_export_to_remote_pci_supported)},
      {"sync_event_export_to_remote_net",
       ask(doca_sync_event_cap_is_export_to_remote_net_supported)},
      {"sync_event_remote_net_create_from_export",
       ask(doca_sync_event_cap_remote_net_is_create_from_export_supported)},
      {"sync_event_remote_net_export_to_dpa",
       ask(doca_sync_event_cap_remote_net_is_export_to_dpa_supported)},
      {"sync_event_task_get", ask(doca_sync_event_cap_task_get_is_supported)},
      {"sync_event_task_notify_set", ask(doca_sync_event_cap_task_notify_set_is_supported)},
      {"sync_event_task_notify_add", ask(doca_sync_event_cap_task_notify_add_is_supported)},
      {"sync_event_task_wait_eq", ask(doca_sync_event_cap_task_wait_eq_is_supported)},
      {"sync_event_task_wait_neq", ask(doca_sync_event_cap_task_wait_neq_is_supported)}};
}

void add_partition(Capabilities& list, const doca::DeviceInfo& device) {
  card::Partitions partitions(device.card(), card::StoredSettings(runtime::home()));
  if (partitions.find(device.function()) == nullptr) {
    list.insert(list.end(), {{"eu_partition", false}, {"num_eus_available", u64{0}}});
    return;
  }
  const card::ExecutionUnits eus = partitions.for_program(device.function());
  list.insert(list.end(),
              {{"eu_partition", u64{eus.partition()}}, {"num_eus_available", u64{eus.count()}}});
  for (const card::EuGroup& group : eus.groups())
    list.push_back({fmt::format("eu_group_{}", group.id), card::to_string(group.eus)});
}

Capabilities of_dpa(const doca_devinfo* device) {
  const Inquiry ask(device);
  if (!ask(doca_dpa_cap_is_supported)) return {{"dpa", false}};
  Capabilities list{
      {"dpa", true},
      {"max_kernel_time_alive", ask(doca_dpa_cap_get_max_kernel_time_alive_supported)},
      {"event_channel", ask(doca_dpa_cap_event_channel_is_supported)},
      {"max_num_event_channels", ask(doca_dpa_cap_get_max_num_event_channels)},
      {"max_num_completions_per_event_channel",
       ask(doca_dpa_cap_get_max_num_completions_per_event_channel)},
      {"max_threads_per_kernel", runtime::environment().settings.kernel_threads},
      {"num_cores", u64{card::ExecutionUnits::cores}},
      {"num_eus_per_core", u64{card::ExecutionUnits::per_core}}};
  add_partition(list, live(device));
  return list;
}

Capabilities of_rdma(const doca_devinfo* device) {
  const Inquiry ask(device);
  const auto has_transport = [&](doca_rdma_transport_type type) {
    return doca_rdma_cap_transport_type_is_supported(device, type) == DOCA_SUCCESS;
  };
  const auto receive_list_length = [](const doca_devinfo* info, uint32_t* length) {
    return doca_rdma_cap_task_receive_get_max_dst_buf_list_len(info, DOCA_RDMA_TRANSPORT_TYPE_RC,
                                                               length);
  };
  return {{"task_receive", ask(doca_rdma_cap_task_receive_is_supported)},
          {"task_send", ask(doca_rdma_cap_task_send_is_supported)},
          {"task_send_imm", ask(doca_rdma_cap_task_send_imm_is_supported)},
          {"task_read", ask(doca_rdma_cap_task_read_is_supported)},
          {"task_write", ask(doca_rdma_cap_task_write_is_supported)},
          {"task_write_imm", ask(doca_rdma_cap_task_write_imm_is_supported)},
          {"task_atomic_cmp_swp", ask(doca_rdma_cap_task_atomic_cmp_swp_is_supported)},
          {"task_atomic_fetch_add", ask(doca_rdma_cap_task_atomic_fetch_add_is_supported)},
          {"task_remote_net_sync_event_get",
           ask(doca_rdma_cap_task_remote_net_sync_event_get_is_supported)},
          {"task_remote_net_sync_event_notify_set",
           ask(doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported)},
          {"task_remote_net_sync_event_notify_add",
           ask(doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported)},
          {"transport_type_rc", has_transport(DOCA_RDMA_TRANSPORT_TYPE_RC)},
          {"transport_type_dc", has_transport(DOCA_RDMA_TRANSPORT_TYPE_DC)},
          {"task_receive_max_dst_buf_list_len", ask(+receive_list_length)},
          {"max_send_queue_size", ask(doca_rdma_cap_get_max_send_queue_size)},
          {"max_recv_queue_size", ask(doca_rdma_cap_get_max_recv_queue_size)},
          {"max_send_buf_list_len", ask(doca_rdma_cap_get_max_send_buf_list_len)},
          {"max_message_size", ask(doca_rdma_cap_get_max_message_size)},
          {"gid_table_size", ask(doca_rdma_cap_get_gid_table_size)}};
}

Capabilities of_dma(const doca_devinfo* device) {
  const Inquiry ask(device);
  return {{"task_memcpy", ask(doca_dma_cap_task_memcpy_is_supported)},
          {"task_memcpy_max_buf_size", ask(doca_dma_cap_task_memcpy_get_max_buf_size)},
          {"task_memcpy_max_buf_list_len", ask(doca_dma_cap_task_memcpy_get_max_buf_list_len)}};
}

Capabilities of_comch(const doca_devinfo* device) {
  const Inquiry ask(device);
  return {{"server", ask(doca_comch_cap_server_is_supported)},
          {"client", ask(doca_comch_cap_client_is_supported)},
          {"max_name_len", ask(doca_comch_cap_get_max_name_len)},
          {"max_msg_size", ask(doca_comch_cap_get_max_msg_size)},
          {"max_recv_queue_size", ask(doca_comch_cap_get_max_recv_queue_size)},
          {"max_send_tasks", ask(doca_comch_cap_get_max_send_tasks)},
          {"max_clients", ask(doca_comch_cap_get_max_clients)},
          {"producer", ask(doca_comch_producer_cap_is_supported)},
          {"producer_max_producers", ask(doca_comch_producer_cap_get_max_producers)},
          {"producer_max_num_tasks", ask(doca_comch_producer_cap_get_max_num_tasks)},
          {"producer_max_buf_size", ask(doca_comch_producer_cap_get_max_buf_size)},
          {"producer_max_buf_list_len", ask(doca_comch_producer_cap_get_max_buf_list_len)},
          {"consumer", ask(doca_comch_consumer_cap_is_supported)},
          {"consumer_max_consumers", ask(doca_comch_consumer_cap_get_max_consumers)},
          {"consumer_max_num_tasks", ask(doca_comch_consumer_cap_get_max_num_tasks)},
          {"consumer_max_buf_size", ask(doca_comch_consumer_cap_get_max_buf_size)},
          {"consumer_max_buf_list_len", ask(doca_comch_consumer_cap_get_max_buf_list_len)},
          {"consumer_max_imm_data_len", ask(doca_comch_consumer_cap_get_max_imm_data_len)}};
}

Capabilities of_pcc(const doca_devinfo* device) {
  const Inquiry ask(device);
  return {
      {"pcc", ask(doca_devinfo_get_is_pcc_supported)},
      {"num_probe_format_slots", ask(doca_pcc_cap_get_num_probe_format_slots)},
      {"ccmad_custom_header", ask(doca_pcc_cap_is_ccmad_custom_header_supported)},
      {"pcc_np", ask(doca_pcc_np_cap_is_supported)},
      {"np_resp_ts", ask(doca_pcc_np_cap_is_resp_ts_supported)},
      {"np_ifa2_gns_bitmap_mask_sel", ask(doca_pcc_np_cap_is_ifa2_gns_bitmap_mask_sel_supported)}};
}

// Neither of these two libraries has a query, so the names are ours.

Capabilities of_rdmi(const doca_devinfo* device) {
  return {{"dpa_datapath", is_installed("rdmi") && doca::offers_dpa(live(device).function())}};
}

Capabilities of_gpi(const doca_devinfo* device) {
  return {
      {"gpu_datapath", is_installed("gpi") && doca::offers_gpu_datapath(live(device).function())}};
}

constexpr Library all_libraries[] = {{"common", of_common}, {"argp"},        {"dpa", of_dpa},
                                     {"rdma", of_rdma},     {"verbs"},       {"dma", of_dma},
                                     {"comch", of_comch},   {"flow"},        {"pcc", of_pcc},
                                     {"rdmi", of_rdmi},     {"gpi", of_gpi}, {"gpunetio"}};

}  // namespace

std::span<const Library> libraries() {
  return all_libraries;
}

bool is_installed(std::string_view library) {
  return later_release_of(runtime::environment().settings, fmt::format("doca_{}_", library)) ==
         nullptr;
}

}  // namespace softdpa::caps
