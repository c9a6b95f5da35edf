#include "listing.h"

#include <doca_rdma.h>

#include <array>

#include "base/text.h"
#include "doca/device.h"
#include "runtime/environment.h"

namespace softdpa::caps {
namespace {

template <class Value>
void print_field(int depth, std::string_view name, const Value& value) {
  fmt::print("{:{}}{:{}} {}\n", "", 4 * depth, name, 52 - 4 * depth, value);
}

void print_support(std::string_view name, bool supported) {
  print_field(2, name, supported ? "supported" : "unsupported");
}

void print_common(const doca_devinfo* device) {
  const auto print_flag = [&](std::string_view name, auto query) {
    uint8_t flag = 0;
    print_support(name, query(device, &flag) == DOCA_SUCCESS && flag != 0);
  };
  print_flag("hotplug_manager", doca_devinfo_cap_is_hotplug_manager_supported);
  print_flag("rep_filter_all", doca_devinfo_rep_cap_is_filter_all_supported);
  print_flag("rep_filter_net", doca_devinfo_rep_cap_is_filter_net_supported);
  print_flag("rep_filter_emulated", doca_devinfo_rep_cap_is_filter_emulated_supported);
}

void print_dpa(const doca_devinfo* device) {
  const card::ExecutionUnits& eus = live(device).card().eus();
  const Settings& settings = runtime::environment().settings;
  print_support("dpa", eus.count() > 0);
  print_field(2, "max_kernel_time_alive", settings.watchdog);
  print_field(2, "max_threads_per_kernel", settings.kernel_threads);
  print_field(2, "num_cores", card::ExecutionUnits::cores);
  print_field(2, "num_eus_per_core", card::ExecutionUnits::per_core);
  print_field(2, "num_eus_available", eus.count());
  for (const card::EuGroup& group : eus.groups()) {
    print_field(2, fmt::format("eu_group_{}", group.id), card::to_string(group.eus));
  }
}

void print_rdma(const doca_devinfo* device) {
  const auto print_task = [&](std::string_view name, auto query) {
    print_support(name, query(device) == DOCA_SUCCESS);
  };
  const auto print_limit = [&](std::string_view name, auto query) {
    uint32_t limit = 0;
    if (query(device, &limit) == DOCA_SUCCESS) print_field(2, name, limit);
  };
  print_task("task_receive", doca_rdma_cap_task_receive_is_supported);
  print_task("task_send", doca_rdma_cap_task_send_is_supported);
  print_task("task_send_imm", doca_rdma_cap_task_send_imm_is_supported);
  print_task("task_read", doca_rdma_cap_task_read_is_supported);
  print_task("task_write", doca_rdma_cap_task_write_is_supported);
  print_task("task_write_imm", doca_rdma_cap_task_write_imm_is_supported);
  print_task("task_atomic_cmp_swp", doca_rdma_cap_task_atomic_cmp_swp_is_supported);
  print_task("task_atomic_fetch_add", doca_rdma_cap_task_atomic_fetch_add_is_supported);
  print_task("task_remote_net_sync_event_get",
             doca_rdma_cap_task_remote_net_sync_event_get_is_supported);
  print_task("task_remote_net_sync_event_notify_set",
             doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported);
  print_task("task_remote_net_sync_event_notify_add",
             doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported);
  print_limit("max_send_queue_size", doca_rdma_cap_get_max_send_queue_size);
  print_limit("max_recv_queue_size", doca_rdma_cap_get_max_recv_queue_size);
  print_limit("max_send_buf_list_len", doca_rdma_cap_get_max_send_buf_list_len);
  print_limit("max_message_size", doca_rdma_cap_get_max_message_size);
  print_limit("gid_table_size", doca_rdma_cap_get_gid_table_size);
}

struct Library {
  std::string_view name;
  void (*print)(const doca_devinfo*);  ///< Null if it has no capabilities.
};

constexpr std::array libraries{Library{"common", print_common}, Library{"argp", nullptr},
                               Library{"dpa", print_dpa},       Library{"rdma", print_rdma},
                               Library{"verbs", nullptr},       Library{"dma", nullptr},
                               Library{"comch", nullptr}};

}  // namespace

void print_device(const doca_devinfo* device) {
  const card::Function& function = live(device).function();
  fmt::print("PCI: {}\n", to_string(function.pci));
  print_field(1, "ibdev_name", function.name);
  print_field(1, "iface_name", function.interface);
  print_field(1, "iface_index", function.interface_index);
  print_field(1, "pci_func_type", name_of(function.type));
  print_field(1, "uplink_ib_port", 1);
  print_field(1, "mac_addr", card::to_string(function.mac()));
  print_field(1, "ipv4_addr", card::to_string(function.ipv4));
  print_field(1, "ipv6_addr", card::to_string(card::link_local_gid(function.mac())));
}

void print_representors(const doca_devinfo* device) {
  const card::Function& manager = live(device).function();
  const std::vector<card::Representor> representors = live(device).card().representors(manager);
  if (!representors.empty()) fmt::print("PCI: {}\n", to_string(manager.pci));
  for (const card::Representor& representor : representors) {
    fmt::print("    representor-PCI: {}\n", to_string(representor.function->pci));
    print_field(2, "iface_name", representor.interface);
    print_field(2, "iface_index", representor.interface_index);
    print_field(2, "pci_func_type", name_of(representor.function->type));
    print_field(2, "vuid", representor.vuid);
  }
}

void print_capabilities(const doca_devinfo* device, std::string_view library) {
  for (const Library& each : libraries) {
    if (each.print == nullptr || (!library.empty() && library != each.name)) continue;
    fmt::print("    {}\n", each.name);
    each.print(device);
  }
}

void print_libraries() {
  for (const Library& library : libraries) print_field(0, library.name, "installed");
}

void require_library(std::string_view name) {
  std::string known;
  for (const Library& library : libraries) {
    if (library.name == name) return;
    known += fmt::format(", {}", library.name);
  }
  fail(Status::not_found, "there is no library '{}'; there are {}", printable(name),
       known.substr(2));
}

}  // namespace softdpa::caps
