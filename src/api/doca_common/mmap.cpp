#include <doca_mmap.h>

#include "doca/dpa/context.h"
#include "doca/dpa/mapped.h"
#include "doca/memory/mmap.h"
#include "runtime/doca_guard.h"
#include "runtime/dpa.h"
#include "runtime/hub.h"

using namespace softdpa;

namespace {

void hand_out(const doca::SealedDescriptor& descriptor, const void** bytes, size_t* size) {
  required(bytes) = descriptor.data();
  required(size) = descriptor.size();
}

}  // namespace

doca_error_t doca_mmap_create(doca_mmap** mmap) {
  return guarded([&] {
    auto& created = required(mmap);
    created = new doca::Mmap;
  });
}

doca_error_t doca_mmap_destroy(doca_mmap* mmap) {
  return guarded([&] { live(mmap).destroy(); });
}

doca_error_t doca_mmap_add_dev(doca_mmap* mmap, doca_dev* dev) {
  return guarded([&] { live(mmap).add_device(live(dev)); });
}

doca_error_t doca_mmap_rm_dev(doca_mmap* mmap, doca_dev* dev) {
  return guarded([&] { live(mmap).remove_device(live(dev)); });
}

doca_error_t doca_mmap_set_max_num_devices(doca_mmap* mmap, uint32_t max_num_devices) {
  return guarded([&] { live(mmap).set_max_devices(max_num_devices); });
}

doca_error_t doca_mmap_get_max_num_devices(const doca_mmap* mmap, uint32_t* max_num_devices) {
  return guarded([&] { required(max_num_devices) = live(mmap).max_devices(); });
}

doca_error_t doca_mmap_set_permissions(doca_mmap* mmap, uint32_t access_mask) {
  return guarded([&] { live(mmap).set_permissions(access_mask); });
}

doca_error_t doca_mmap_set_memrange(doca_mmap* mmap, void* addr, size_t len) {
  return guarded([&] { live(mmap).set_range(doca::Range::at(addr, len)); });
}

doca_error_t doca_mmap_get_memrange(const doca_mmap* mmap, void** addr, size_t* len) {
  return guarded([&] {
    const doca::Range& range = live(mmap).range();
    if (range.size == 0)
      fail(Status::bad_state, "the mmap has no range; call doca_mmap_set_memrange first");
    required(addr) = range.pointer();
    required(len) = range.size;
  });
}

doca_error_t doca_mmap_set_free_cb(doca_mmap* mmap, doca_mmap_memrange_free_cb_fn_t* free_cb,
                                   void* opaque) {
  return guarded([&] { live(mmap).set_free_callback({&required(free_cb), opaque}); });
}

doca_error_t doca_mmap_enable_thread_safety(doca_mmap* mmap) {
  return guarded([&] { live(mmap); });
}

doca_error_t doca_mmap_set_user_data(doca_mmap* mmap, doca_data user_data) {
  return guarded([&] { live(mmap).user_data = user_data; });
}

doca_error_t doca_mmap_get_user_data(const doca_mmap* mmap, doca_data* user_data) {
  return guarded([&] { required(user_data) = live(mmap).user_data; });
}

doca_error_t doca_mmap_start(doca_mmap* mmap) {
  return guarded([&] { live(mmap).start(runtime::hub()); });
}

doca_error_t doca_mmap_stop(doca_mmap* mmap) {
  return guarded([&] { live(mmap).stop(); });
}

doca_error_t doca_mmap_get_num_bufs(const doca_mmap* mmap, uint32_t* num_bufs) {
  return guarded([&] { required(num_bufs) = live(mmap).buffers(); });
}

doca_error_t doca_mmap_cap_is_export_pci_supported(const doca_devinfo* devinfo,
                                                   uint8_t* mmap_export) {
  return guarded([&] {
    live(devinfo);
    required(mmap_export) = 1;
  });
}

doca_error_t doca_mmap_cap_is_create_from_export_pci_supported(const doca_devinfo* devinfo,
                                                               uint8_t* from_export) {
  return guarded([&] {
    live(devinfo);
    required(from_export) = 1;
  });
}

doca_error_t doca_mmap_set_dpa_memrange(doca_mmap* mmap, doca_dpa* dpa, uint64_t dpa_addr,
                                        size_t len) {
  return guarded([&] { live(mmap).set_heap_range(live(dpa), {dpa_addr, len}); });
}

doca_error_t doca_mmap_dev_get_dpa_handle(doca_mmap* mmap, const doca_dev* dev,
                                          doca_dpa_dev_mmap_t* dpa_mmap_handle) {
  return guarded([&] {
    live(mmap).key_on(live(dev));
    required(dpa_mmap_handle) = doca::device_key(live(mmap), runtime::dpa_machine());
  });
}

doca_error_t doca_mmap_get_mkey(doca_mmap* mmap, const doca_dev* dev, uint32_t* mkey) {
  return guarded([&] { required(mkey) = live(mmap).key_on(live(dev)); });
}

doca_error_t doca_mmap_export_pci(doca_mmap* mmap, const doca_dev* dev, const void** export_desc,
                                  size_t* export_desc_len) {
  return guarded([&] {
    hand_out(live(mmap).export_for_pci(runtime::hub(), live(dev)), export_desc, export_desc_len);
  });
}

doca_error_t doca_mmap_export_rdma(doca_mmap* mmap, const doca_dev* dev, const void** export_desc,
                                   size_t* export_desc_len) {
  return guarded(
      [&] { hand_out(live(mmap).export_for_rdma(live(dev)), export_desc, export_desc_len); });
}

doca_error_t doca_mmap_create_from_export(const doca_data* user_data, const void* export_desc,
                                          size_t export_desc_len, doca_dev* dev, doca_mmap** mmap) {
  return guarded([&] {
    auto& created = required(mmap);
    const std::span descriptor(&required(static_cast<const u8*>(export_desc)), export_desc_len);
    created = new doca::Mmap(runtime::hub(), live(dev), descriptor);
    if (user_data != nullptr) live(created).user_data = *user_data;
  });
}

doca_error_t doca_mmap_get_exported(const doca_mmap* mmap, uint8_t* exported) {
  return guarded([&] { required(exported) = live(mmap).is_exported(); });
}

doca_error_t doca_mmap_get_from_export(const doca_mmap* mmap, uint8_t* from_export) {
  return guarded([&] { required(from_export) = live(mmap).is_imported(); });
}
