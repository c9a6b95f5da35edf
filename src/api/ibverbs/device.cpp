// What a device and its port say about themselves.
#include <algorithm>
#include <cstring>

#include "objects.h"
#include "runtime/card.h"
#include "runtime/environment.h"

#undef ibv_query_port

namespace softdpa::verbs {
namespace {

constexpr int gid_table_size = 255;
constexpr int no_limit = 1 << 23;
constexpr u16 default_partition = 0xffff;

ibv_device_attr_ex device_attributes(const card::Function& function) {
  const card::Model& model = runtime::card().model();
  constexpr u32 flags = IBV_DEVICE_RC_RNR_NAK_GEN | IBV_DEVICE_SYS_IMAGE_GUID |
                        IBV_DEVICE_RAW_IP_CSUM | IBV_DEVICE_MANAGED_FLOW_STEERING;
  ibv_device_attr_ex attributes{
      .orig_attr = {.node_guid = swap_big_endian(function.guid()),
                    .sys_image_guid = swap_big_endian(runtime::card().functions()[0].guid()),
                    .max_mr_size = ~u64{0},
                    .page_size_cap = ~u64{0xfff},
                    .vendor_id = 0x02c9,  // Mellanox's OUI, where PCI has its own number.
                    .vendor_part_id = model.part_id,
                    .hw_ver = 1,
                    .max_qp = 1 << 17,
                    .max_qp_wr = nic::max_queue_size,
                    .device_cap_flags = flags,
                    .max_sge = nic::max_sges,
                    .max_sge_rd = nic::max_sges,
                    .max_cq = no_limit,
                    .max_cqe = nic::max_completions - 1,
                    .max_mr = no_limit,
                    .max_pd = no_limit,
                    .max_qp_rd_atom = roce::max_fetches,
                    .max_res_rd_atom = roce::max_fetches << 17,
                    .max_qp_init_rd_atom = roce::max_fetches,
                    .atomic_cap = IBV_ATOMIC_HCA,
                    .max_ah = no_limit,
                    .max_srq = no_limit,
                    .max_srq_wr = nic::max_queue_size - 1,
                    .max_srq_sge = nic::max_sges,
                    .max_pkeys = 1,
                    .local_ca_ack_delay = 16,
                    .phys_port_cnt = 1},
      .completion_timestamp_mask = ~u64{0} >> 1,
      .hca_core_clock = 1'000'000,  // In kHz: a tick is a nanosecond.
      .device_cap_flags_ex = flags,
      .raw_packet_caps = IBV_RAW_PACKET_CAP_IP_CSUM,
      .max_dm_size = max_device_memory,
      .phys_port_cnt_ex = 1};
  model.firmware.copy(attributes.orig_attr.fw_ver, sizeof attributes.orig_attr.fw_ver - 1);
  return attributes;
}

/// Fills a caller's struct that may be older or newer than ours.
template <class T>
void fill_versioned(T* to, size_t size, const T& from) {
  std::memset(&required(to), 0, size);
  std::memcpy(to, &from, std::min(size, sizeof from));
}

int query_device_ex(ibv_context* context, const ibv_query_device_ex_input*,
                    ibv_device_attr_ex* attributes, size_t size) {
  return verbs_errno(
      [&] { fill_versioned(attributes, size, device_attributes(context_of(context).function())); });
}

int query_port(ibv_context* context, u8 port, ibv_port_attr* attributes, size_t size) {
  return verbs_errno([&] {
    context_of(context);
    check_port(port);
    constexpr u8 four_lanes = 2, link_up = 5;
    const u8 lane_speed = runtime::card().model().bits_per_second / 4 / 25'000'000'000 * 32;
    fill_versioned(
        attributes, size,
        {.state = IBV_PORT_ACTIVE,
         .max_mtu = IBV_MTU_4096,
         .active_mtu = static_cast<ibv_mtu>(runtime::card().functions()[0].log_mtu() - 7),
         .gid_tbl_len = gid_table_size,
         .port_cap_flags = IBV_PORT_CM_SUP | IBV_PORT_IP_BASED_GIDS,
         .max_msg_sz = roce::max_message,
         .pkey_tbl_len = 1,
         .max_vl_num = 1,
         .active_width = four_lanes,
         .active_speed = lane_speed,
         .phys_state = link_up,
         .link_layer = IBV_LINK_LAYER_ETHERNET,
         .flags = IBV_QPF_GRH_REQUIRED});
  });
}

int query_rt_values(ibv_context*, ibv_values_ex* values) {
  return verbs_errno([&] {
    required(values).comp_mask &= IBV_VALUES_MASK_RAW_CLOCK;
    values->raw_clock = {0, runtime::environment().clock.now().count()};
  });
}

/// Nothing for a place in the table that is empty.
std::optional<ibv_gid_entry> gid_entry(ibv_context* context, u32 port, u32 index) {
  const card::Function& function = context_of(context).function();
  check_port(port);
  if (index >= gid_table_size) fail(Status::invalid_value, "the GID table has no entry {}", index);
  if (index >= function.gids().size()) return std::nullopt;
  const card::GidEntry entry = function.gids()[index];
  return ibv_gid_entry{std::bit_cast<ibv_gid>(entry.gid), index, port,
                       entry.roce_version == 2 ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1,
                       function.interface_index};
}

}  // namespace

void add_device_operations(verbs_context& table) {
  table.query_device_ex = query_device_ex;
  table.query_port = query_port;
  table.query_rt_values = query_rt_values;
}

}  // namespace softdpa::verbs

using namespace softdpa;
using namespace softdpa::verbs;

const char* ibv_get_device_name(ibv_device* device) {
  return verbs_pointer([&] { return +required(device).name; });
}

__be64 ibv_get_device_guid(ibv_device* device) {
  u64 guid = 0;
  verbs_errno([&] { guid = runtime::function_of(device).guid(); });
  return swap_big_endian(guid);
}

int ibv_get_device_index(ibv_device* device) {
  int index = -1;
  verbs_errno([&] { index = &runtime::function_of(device) - runtime::card().functions().data(); });
  return index;
}

int ibv_query_device(ibv_context* context, ibv_device_attr* attributes) {
  return verbs_errno(
      [&] { required(attributes) = device_attributes(context_of(context).function()).orig_attr; });
}

int ibv_query_port(ibv_context* context, u8 port, _compat_ibv_port_attr* attributes) {
  return query_port(context, port, reinterpret_cast<ibv_port_attr*>(attributes),
                    offsetof(ibv_port_attr, port_cap_flags2));
}

int ibv_query_gid(ibv_context* context, u8 port, int index, ibv_gid* gid) {
  return verbs_sign(
      [&] { required(gid) = gid_entry(context, port, index).value_or(ibv_gid_entry{}).gid; });
}

/// The type is 0 for RoCE v1 and 1 for v2.
extern "C" int ibv_query_gid_type(ibv_context* context, u8 port, unsigned index, int* type) {
  return verbs_sign([&] {
    required(type) =
        gid_entry(context, port, index).value_or(ibv_gid_entry{}).gid_type == IBV_GID_TYPE_ROCE_V2;
  });
}

int _ibv_query_gid_ex(ibv_context* context, u32 port, u32 index, ibv_gid_entry* entry, u32 flags,
                      size_t size) {
  return verbs_errno([&] {
    if (flags != 0 || size < sizeof *entry) return Status::invalid_value;
    const std::optional<ibv_gid_entry> found = gid_entry(context, port, index);
    if (found) fill_versioned(entry, size, *found);
    return found ? Status::ok : Status::empty;
  });
}

ssize_t _ibv_query_gid_table(ibv_context* context, ibv_gid_entry* entries, size_t room, u32 flags,
                             size_t size) {
  for (size_t index = 0;; ++index) {
    ibv_gid_entry entry{};
    const int error =
        _ibv_query_gid_ex(context, 1, index, &entry, flags, std::min(size, sizeof entry));
    if (error != 0) return error == ENODATA ? index : -error;
    if (index == room || entries == nullptr) return -EINVAL;
    fill_versioned(reinterpret_cast<ibv_gid_entry*>(reinterpret_cast<u8*>(entries) + index * size),
                   size, entry);
  }
}

int ibv_query_pkey(ibv_context* context, u8 port, int index, __be16* key) {
  return verbs_sign([&] {
    context_of(context);
    check_port(port);
    if (index != 0)
      fail(Status::invalid_value, "a RoCE port has only partition key 0, not {}", index);
    required(key) = default_partition;
  });
}

int ibv_get_pkey_index(ibv_context* context, u8 port, __be16 key) {
  __be16 only = 0;
  if (ibv_query_pkey(context, port, 0, &only) != 0) return -1;
  if (key != only) errno = ENOENT;
  return key == only ? 0 : -1;
}

extern "C" const char* ibv_get_sysfs_path() {
  return "/sys";
}

/// Our devices have no folders there, so the few files that tools ask for are answered here.
extern "C" int ibv_read_sysfs_file(const char* folder, const char* file, char* buffer,
                                   size_t size) {
  std::optional<std::string> text;
  const int error = verbs_errno([&] {
    const std::filesystem::path path = std::filesystem::path(&required(folder)) / &required(file);
    for (const ibv_device& device : runtime::verbs_devices()) {
      if (path.parent_path() == device.ibdev_path && path.filename() == "board_id")
        text = runtime::card().model().board_id;
    }
    if (!text && exists(path)) text = read_file(path, MiB);
  });
  if (text && text->ends_with('\n')) text->pop_back();
  if (!text || text->size() >= size) {
    errno = error != 0 ? error : text ? EOVERFLOW : ENOENT;
    return -1;
  }
  std::memcpy(buffer, text->c_str(), text->size() + 1);
  return text->size();
}
