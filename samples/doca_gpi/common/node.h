// One process's end of GPI: a domain with one channel, and one bind of GPU memory.
#pragma once

#include <doca_gpunetio.h>
#include <softdpa_gpi.h>
#include <softdpa_gpi_dev.h>
#include <softdpa_gpu_cpu.h>

#include <vector>

#include "../../doca_rdmi/common/memory.h"

/// Every process attaches one local map, and so all agree on its ID.
constexpr doca_gpi_mmap_handle_t bind_id = 0;

inline doca_gpu* open_gpu() {
  char bus_id[32] = "cpu";
#ifdef __CUDACC__
  require(cudaFree(nullptr) == cudaSuccess &&
              cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, 0) == cudaSuccess,
          "find a GPU; the program without _cuda needs none");
#endif
  doca_gpu* gpu;
  CHECK(doca_gpu_create(bus_id, &gpu));
  return gpu;
}

/// `Memory` is what the host, the kernels and the peers all reach.
template <class Memory>
class Node {
 public:
  Node(const char* device_name, uint32_t endpoints) : device_(open_device(device_name)) {
    CHECK(doca_gpi_create(device_, &gpi_));
    CHECK(doca_gpi_set_enable_err_monitor(gpi_, 1));
    CHECK(doca_gpi_start(gpi_));

    doca_gpi_domain_attr* domain_attr;
    CHECK(doca_gpi_domain_attr_create(&domain_attr));
    CHECK(doca_gpi_domain_attr_set_num_ep(domain_attr, endpoints));
    CHECK(doca_gpi_domain_attr_set_num_binds(domain_attr, 1));
    CHECK(doca_gpi_domain_create(gpi_, domain_attr, &domain));
    CHECK(doca_gpi_domain_attr_destroy(domain_attr));

    void *for_gpu, *for_cpu;
    doca_gpi_mmap_handle_t id;
    CHECK(doca_gpu_mem_alloc(gpu_, sizeof(Memory), 4096, DOCA_GPU_MEM_TYPE_GPU_CPU, &for_gpu,
                             &for_cpu));
    gpu_memory = static_cast<Memory*>(for_gpu);
    memory = static_cast<Memory*>(memset(for_cpu, 0, sizeof(Memory)));
    mmaps_.push_back(map_for_peers(device_, gpu_memory, sizeof(Memory)));
    CHECK(doca_gpi_domain_attach_local_mmap(domain, mmaps_[0], &id));

    doca_gpi_channel_attr* channel_attr;
    CHECK(doca_gpi_channel_attr_create(&channel_attr));
    CHECK(doca_gpi_channel_create(gpu_, domain, channel_attr, &channel_));
    CHECK(doca_gpi_channel_attr_destroy(channel_attr));
    CHECK(doca_gpi_gpu_channel_get(channel_, &gpu_channel));
  }

  Node(const Node&) = delete;

  ~Node() {
    CHECK(doca_gpi_channel_get_error_state(channel_));
    CHECK(doca_gpi_channel_destroy(channel_));
    CHECK(doca_gpi_domain_detach_mmap(domain, bind_id));
    CHECK(doca_gpi_domain_destroy(domain));
    CHECK(doca_gpi_stop(gpi_));
    CHECK(doca_gpi_destroy(gpi_));
    for (doca_mmap* mmap : mmaps_) CHECK(doca_mmap_destroy(mmap));
    CHECK(doca_gpu_mem_free(gpu_, gpu_memory));
    CHECK(doca_gpu_destroy(gpu_));
    CHECK(doca_dev_close(device_));
  }

  blob details(uint32_t endpoint) const {
    blob copy = {};
    void* bytes;
    size_t size;
    CHECK(doca_gpi_channel_ep_conn_info_create(channel_, endpoint, &size, &bytes));
    require(size <= sizeof copy.bytes, "hold so long a description");
    memcpy(copy.bytes, bytes, copy.size = size);
    CHECK(doca_gpi_channel_ep_conn_info_destroy(bytes));
    return copy;
  }

  void connect(uint32_t endpoint, const blob& theirs) const {
    CHECK(doca_gpi_channel_ep_connect(channel_, endpoint, theirs.bytes, theirs.size));
  }

  void tell_memory(int peer) const { tell_map(peer, mmaps_[0], device_); }

  void hear_memory(uint32_t endpoint, int peer) {
    mmaps_.push_back(hear_map(peer, device_));
    CHECK(doca_gpi_domain_attach_remote_mmap(domain, endpoint, mmaps_.back(), bind_id));
  }

  doca_gpi_domain* domain;
  doca_gpu_gpi_channel* gpu_channel;
  Memory* gpu_memory;
  Memory* memory;  ///< The same, for the host.

 private:
  doca_gpu* gpu_ = open_gpu();
  doca_dev* device_;
  doca_gpi* gpi_;
  doca_gpi_channel* channel_;
  std::vector<doca_mmap*> mmaps_;  ///< Ours first.
};
