#include "capabilities.h"

#include <doca_comch.h>
#include <doca_comch_consumer.h>
#include <doca_comch_producer.h>
#include <doca_dma.h>
#include <doca_pcc.h>
#include <doca_rdma.h>

#include "doca/gpi/gpi.h"
#include "runtime/environment.h"

namespace softdpa::caps {
namespace {

bool is_ok(doca_error_t code) {
  return code == DOCA_SUCCESS;
}

bool has_dpa(const doca_devinfo* device) {
  return doca::offers_dpa(live(device).function());
}

Capabilities of_common(const doca_devinfo* device) {
  const auto flag = [&](auto query) {
    uint8_t value = 0;
    return is_ok(query(device, &value)) && value != 0;
  };
  return {{"hotplug_manager", flag(doca_devinfo_cap_is_hotplug_manager_supported)},
          {"rep_filter_all", flag(doca_devinfo_rep_cap_is_filter_all_supported)},
          {"rep_filter_net", flag(doca_devinfo_rep_cap_is_filter_net_supported)},
          {"rep_filter_emulated", flag(doca_devinfo_rep_cap_is_filter_emulated_supported)}};
}

Capabilities of_dpa(const doca_devinfo* device) {
  const card::ExecutionUnits& eus = live(device).card().eus();
  const Settings& settings = runtime::environment().settings;
  Capabilities list{{"dpa", true},
                    {"max_kernel_time_alive", std::to_string(settings.watchdog)},
                    {"max_threads_per_kernel", std::to_string(settings.kernel_threads)},
                    {"num_cores", std::to_string(card::ExecutionUnits::cores)},
                    {"num_eus_per_core", std::to_string(card::ExecutionUnits::per_core)},
                    {"num_eus_available", std::to_string(eus.count())}};
  for (const card::EuGroup& group : eus.groups())
    list.push_back({fmt::format("eu_group_{}", group.id), card::to_string(group.eus)});
  return list;
}

Capabilities of_rdma(const doca_devinfo* device) {
  const auto limit = [&](auto query) {
    uint32_t value = 0;
    query(device, &value);
    return std::to_string(value);
  };
  return {
      {"task_receive", is_ok(doca_rdma_cap_task_receive_is_supported(device))},
      {"task_send", is_ok(doca_rdma_cap_task_send_is_supported(device))},
      {"task_send_imm", is_ok(doca_rdma_cap_task_send_imm_is_supported(device))},
      {"task_read", is_ok(doca_rdma_cap_task_read_is_supported(device))},
      {"task_write", is_ok(doca_rdma_cap_task_write_is_supported(device))},
      {"task_write_imm", is_ok(doca_rdma_cap_task_write_imm_is_supported(device))},
      {"task_atomic_cmp_swp", is_ok(doca_rdma_cap_task_atomic_cmp_swp_is_supported(device))},
      {"task_atomic_fetch_add", is_ok(doca_rdma_cap_task_atomic_fetch_add_is_supported(device))},
      {"task_remote_net_sync_event_get",
       is_ok(doca_rdma_cap_task_remote_net_sync_event_get_is_supported(device))},
      {"task_remote_net_sync_event_notify_set",
       is_ok(doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported(device))},
      {"task_remote_net_sync_event_notify_add",
       is_ok(doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported(device))},
      {"max_send_queue_size", limit(doca_rdma_cap_get_max_send_queue_size)},
      {"max_recv_queue_size", limit(doca_rdma_cap_get_max_recv_queue_size)},
      {"max_send_buf_list_len", limit(doca_rdma_cap_get_max_send_buf_list_len)},
      {"max_message_size", limit(doca_rdma_cap_get_max_message_size)},
      {"gid_table_size", limit(doca_rdma_cap_get_gid_table_size)}};
}

Capabilities of_dma(const doca_devinfo* device) {
  return {{"task_memcpy", is_ok(doca_dma_cap_task_memcpy_is_supported(device))}};
}

Capabilities of_comch(const doca_devinfo* device) {
  return {{"server", is_ok(doca_comch_cap_server_is_supported(device))},
          {"client", is_ok(doca_comch_cap_client_is_supported(device))},
          {"producer", is_ok(doca_comch_producer_cap_is_supported(device))},
          {"consumer", is_ok(doca_comch_consumer_cap_is_supported(device))}};
}

Capabilities of_pcc(const doca_devinfo* device) {
  return {{"pcc", is_ok(doca_devinfo_get_is_pcc_supported(device))},
          {"pcc_np", is_ok(doca_pcc_np_cap_is_supported(device))}};
}

// Neither of these two libraries has a query, so the names are ours.

Capabilities of_rdmi(const doca_devinfo* device) {
  return {{"dpa_datapath", has_dpa(device)}};
}

Capabilities of_gpi(const doca_devinfo* device) {
  return {{"gpu_datapath", doca::offers_gpu_datapath(live(device).function())}};
}

constexpr Library all_libraries[] = {{"common", of_common}, {"argp"},        {"dpa", of_dpa},
                                     {"rdma", of_rdma},     {"verbs"},       {"dma", of_dma},
                                     {"comch", of_comch},   {"flow"},        {"pcc", of_pcc},
                                     {"rdmi", of_rdmi},     {"gpi", of_gpi}, {"gpunetio"}};

}  // namespace

std::span<const Library> libraries() {
  return all_libraries;
}

}  // namespace softdpa::caps
