// The DOCA objects that both processes use, through the public interface alone.
#pragma once

#include <doca_buf_inventory.h>
#include <doca_dev.h>
#include <doca_dma.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <doca_rdma.h>

#include <memory>
#include <string>
#include <vector>

#include "channel.h"
#include "workload.h"

namespace softdpa::doca_bench {

/// Fails with "cannot `what`" unless the result is success.
void must(doca_error_t result, std::string_view what);

template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const { destroy(object); }
};
template <class T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;

using Device = Owned<doca_dev, doca_dev_close>;

/// By its PCI address, or its RDMA or interface name.
Device open_device(const std::string& name);
std::string name_of(const Device& device);

/// A buffer for each of a thread's slots, at one place in the pipeline.
class Region {
 public:
  /// In this process, and zero.
  Region(const Device& device, const Workload& workload);
  /// In the other process, which calls `offer`.
  Region(const Device& device, const Workload& workload, const Channel& channel);

  /// To be reached by this step.
  void offer(const Device& device, Step step, const Channel& channel) const;
  /// With the data provider's bytes.
  void fill(const Workload& workload, u64 thread);
  /// Of the data of the first `slots`.
  u64 digest(u64 slots) const;

  doca_mmap* map() const { return map_.get(); }
  char* slot(u64 index) const { return start_ + index * stride_; }

 private:
  u64 job_size_;
  u64 stride_;
  std::vector<char> memory_;
  char* start_ = nullptr;
  Owned<doca_mmap, doca_mmap_destroy> map_;
};

/// A progress engine with its contexts, buffers and tasks. Its end runs the callbacks of the tasks
/// that are in flight, so it is its owner's last member.
class Station : Pinned {
 public:
  Station(const Device& device, u64 buffers);
  ~Station();

  /// Contexts to configure, and then to start. Their callbacks are given `owner`.
  doca_dma* add_dma();
  doca_rdma* add_rdma(const Workload& workload);
  void start(void* owner);
  /// To the other process, which does the same.
  doca_rdma_connection* connect(const Channel& channel) const;

  /// One that holds `data` bytes, and has room for `size`.
  doca_buf* buffer(const Region& region, u64 slot, u64 size, u64 data);
  doca_task* keep(doca_task* task) { return tasks_.emplace_back(task); }

  bool progress() const { return doca_pe_progress(engine_.get()) != 0; }

 private:
  doca_dev* device_;
  Owned<doca_pe, doca_pe_destroy> engine_;
  Owned<doca_buf_inventory, doca_buf_inventory_destroy> inventory_;
  Owned<doca_dma, doca_dma_destroy> dma_;
  Owned<doca_rdma, doca_rdma_destroy> rdma_;
  std::vector<doca_ctx*> contexts_;
  std::vector<doca_buf*> buffers_;
  std::vector<doca_task*> tasks_;
};

}  // namespace softdpa::doca_bench
