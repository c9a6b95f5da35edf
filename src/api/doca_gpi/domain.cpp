// Domains, and their channels.
#include <softdpa_gpi.h>

#include "base/bytes.h"
#include "doca/gpi/gpi.h"
#include "runtime/doca_guard.h"
#include "runtime/gpi.h"

using namespace softdpa;

doca_error_t doca_gpi_domain_create(doca_gpi* gpi, doca_gpi_domain_attr* attr,
                                    doca_gpi_domain** domain) {
  return guarded([&] {
    auto*& result = required(domain);
    result = &live(gpi).make_domain(live(attr));
  });
}

doca_error_t doca_gpi_domain_destroy(doca_gpi_domain* domain) {
  return guarded([&] { live(domain).destroy(); });
}

doca_error_t doca_gpi_domain_attach_local_mmap(doca_gpi_domain* domain, doca_mmap* mmap,
                                               doca_gpi_mmap_handle_t* bind_id) {
  return guarded([&] {
    auto& result = required(bind_id);
    result = live(domain).attach_local(live(mmap));
  });
}

doca_error_t doca_gpi_domain_attach_remote_mmap(doca_gpi_domain* domain, uint32_t ep,
                                                doca_mmap* mmap, doca_gpi_mmap_handle_t bind_id) {
  return guarded([&] { live(domain).attach_remote(ep, bind_id, live(mmap)); });
}

doca_error_t softdpa_gpi_domain_attach_remote_mr(doca_gpi_domain* domain, uint32_t ep,
                                                 uint64_t addr, uint64_t len, uint32_t rkey,
                                                 doca_gpi_mmap_handle_t bind_id) {
  return guarded(
      [&] { live(domain).attach_remote(ep, bind_id, doca::BoundMemory{{addr, len}, rkey}); });
}

doca_error_t doca_gpi_domain_detach_mmap(doca_gpi_domain* domain, doca_gpi_mmap_handle_t bind_id) {
  return guarded([&] { live(domain).detach(bind_id); });
}

doca_error_t doca_gpi_channel_create(doca_gpu* gpu_dev, doca_gpi_domain* domain,
                                     doca_gpi_channel_attr* attr, doca_gpi_channel** channel) {
  return guarded([&] {
    auto*& result = required(channel);
    result = &live(domain).make_channel(live(gpu_dev), live(attr), runtime::gpi_pointers());
  });
}

doca_error_t doca_gpi_channel_destroy(doca_gpi_channel* channel) {
  return guarded([&] { live(channel).domain().destroy_channel(live(channel)); });
}

doca_error_t doca_gpi_gpu_channel_get(doca_gpi_channel* channel,
                                      doca_gpu_gpi_channel** gpu_channel) {
  return guarded([&] { required(gpu_channel) = live(channel).control_block(); });
}

doca_error_t doca_gpi_channel_ep_conn_info_create(doca_gpi_channel* channel, uint32_t ep_idx,
                                                  size_t* conn_info_size, void** conn_info) {
  return guarded([&] {
    auto outputs = std::tie(required(conn_info), required(conn_info_size));
    const std::span<u8> details = runtime::gpi_pointers().keep(live(channel).describe(ep_idx));
    outputs = std::tuple(details.data(), details.size());
  });
}

doca_error_t doca_gpi_channel_ep_conn_info_destroy(void* conn_info) {
  return guarded([&] { runtime::gpi_pointers().discard(conn_info); });
}

doca_error_t doca_gpi_channel_ep_connect(doca_gpi_channel* channel, uint32_t ep_idx,
                                         const void* conn_info, size_t conn_info_size) {
  return guarded([&] { live(channel).connect(ep_idx, required_bytes(conn_info, conn_info_size)); });
}

doca_error_t doca_gpi_channel_get_error_state(doca_gpi_channel* channel) {
  return guarded([&] { return live(channel).error_state(); });
}
