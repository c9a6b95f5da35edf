#include "runtime/verbs.h"

#include <link.h>

#include <algorithm>
#include <cstdio>

#include "runtime/card.h"

namespace softdpa::runtime {
namespace {

constexpr const char* foreign_verbs_advice =
    "start the program with `softdpa run -- PROGRAM`, or link it with softdpa's "
    "`pkg-config --libs libibverbs librdmacm` ahead of the system's";

/// The system's library would find no device, and the program would say no more than that.
[[gnu::constructor]] void warn_of_foreign_verbs() {
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void*) {
        const std::filesystem::path path = module->dlpi_name;
        std::error_code ignored;
        if (path.filename() == "libibverbs.so.1" &&
            !exists(path.parent_path() / "libsoftdpa.so.0", ignored)) {
          std::fprintf(
              stderr,
              "softdpa: this program loaded the system's %s, which cannot see softdpa's card; %s\n",
              path.c_str(), foreign_verbs_advice);
        }
        return 0;
      },
      nullptr);
}

std::vector<VerbsDevice> make_verbs_devices() {
  std::vector<VerbsDevice> devices;
  for (const card::Function& function : card().functions()) {
    VerbsDevice device{{.node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB}, &function};
    const auto put = [](auto& field, const std::string& text) {
      text.copy(field, sizeof field - 1);
    };
    put(device.name, function.name);
    put(device.dev_name, fmt::format("uverbs{}", devices.size()));
    put(device.dev_path, fmt::format("/sys/class/infiniband_verbs/uverbs{}", devices.size()));
    put(device.ibdev_path, "/sys/class/infiniband/" + function.name);
    devices.push_back(device);
  }
  return devices;
}

}  // namespace

bool delegates_to_verbs(std::string_view function) {
  return function.starts_with("rdma_") || function.starts_with("doca_verbs_") ||
         function.starts_with("doca_rdma_bridge_");
}

int errno_of(Status status) {
  switch (status) {
    case Status::ok:
      return 0;
    case Status::again:
      return EAGAIN;
    case Status::already_exists:
      return EADDRINUSE;
    case Status::bad_address:
      return EFAULT;
    case Status::connection_aborted:
      return ECONNABORTED;
    case Status::empty:
      return ENODATA;
    case Status::full:
    case Status::no_memory:
      return ENOMEM;
    case Status::in_use:
      return EBUSY;
    case Status::not_found:
      return ENODEV;
    case Status::not_permitted:
      return EPERM;
    case Status::not_supported:
      return EOPNOTSUPP;
    case Status::operating_system:
    case Status::unexpected:
      return EIO;
    default:
      return EINVAL;
  }
}

std::span<VerbsDevice> verbs_devices() {
  static auto* const devices = new std::vector(make_verbs_devices());
  return *devices;
}

ibv_device* verbs_device_of(const card::Function& function) {
  return &*std::ranges::find(verbs_devices(), &function, &VerbsDevice::function);
}

const card::Function& function_of(const ibv_device* device) {
  if (device == nullptr) refuse_handle(device);
  for (const VerbsDevice& ours : verbs_devices()) {
    if (&ours == device) return *ours.function;
  }
  fail(Status::invalid_value, "that is not a device of softdpa's libibverbs; {}",
       foreign_verbs_advice);
}

const card::Function& function_of(const ibv_context* context) {
  return function_of(required(context).device);
}

const nic::ProtectionDomain& domain_of(const ibv_pd* pd) {
  function_of(required(pd).context);
  return verbs_object<VerbsDomain>(pd).domain;
}

nic::CmId& cm_id_of(const rdma_cm_id* id) {
  return *verbs_object<VerbsCmId>(id).connection;
}

roce::Route route_of(const card::Function& function, const ibv_ah_attr& address) {
  const ibv_global_route& grh = address.grh;
  const auto gids = function.gids();
  if (address.is_global == 0) {
    fail(Status::invalid_value,
         "an Ethernet port needs is_global and a GID in its addresses; most tools take a GID "
         "index, such as -g 0");
  }
  if (grh.sgid_index >= gids.size()) {
    fail(Status::invalid_value, "{} has GIDs 0 to {}, not {}", function.name, gids.size() - 1,
         grh.sgid_index);
  }
  roce::Route route{gids[grh.sgid_index].gid, std::bit_cast<roce::Gid>(grh.dgid), grh.flow_label,
                    grh.traffic_class, grh.hop_limit};
  // Both ends of a packet are of one family.
  if (roce::is_ipv4(route.source) != roce::is_ipv4(route.destination))
    route.source = gids[grh.sgid_index ^ 2].gid;
  return route;
}

ibv_ah_attr address_of(const roce::Route& route) {
  const u8 version_2_index = roce::is_ipv4(route.source) ? 3 : 1;
  return {.grh = {std::bit_cast<ibv_gid>(route.destination), route.flow_label, version_2_index,
                  route.hop_limit, route.traffic_class},
          .is_global = 1,
          .port_num = 1};
}

}  // namespace softdpa::runtime
