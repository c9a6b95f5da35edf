// One end of doca-rdma connections, with memory that its peers may use.
#pragma once

#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_ctx.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <doca_rdma.h>

#include <deque>
#include <functional>

#include "common.h"

/// The first two arguments of Peer::task().
#define KIND(name) doca_rdma_task_##name##_allocate_init, doca_rdma_task_##name##_as_task

namespace softdpa::test {

inline constexpr u32 remote_access = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE |
                                     DOCA_ACCESS_FLAG_RDMA_READ | DOCA_ACCESS_FLAG_RDMA_WRITE |
                                     DOCA_ACCESS_FLAG_RDMA_ATOMIC;

class Peer : Pinned {
 public:
  /// The context is configured, but not started.
  explicit Peer(u32 device);
  ~Peer();

  Peer& start();
  doca_ctx_states state() const;

  /// A buffer over `memory`, or over the memory of `owner` as its peers see it.
  doca_buf* buffer(size_t offset, size_t size, size_t data_size);
  doca_buf* buffer_of(Peer& owner, size_t offset, size_t size, size_t data_size);
  /// A buffer in the local map of `owner`, which has another device.
  doca_buf* foreign_buffer(Peer& owner, size_t size, size_t data_size) {
    return buffer_in(owner.mmap_, owner.memory.data(), size, data_size);
  }
  Bytes bytes(size_t offset, size_t size) const {
    return {&memory[offset], &memory[offset] + size};
  }

  /// Not yet submitted. The peer frees it in the end.
  template <class T, class... Parameters, class... Arguments>
  T* task(doca_error_t (*allocate)(doca_rdma*, Parameters...), doca_task* (*as_task)(T*),
          Arguments... arguments) {
    T* made = nullptr;
    ok(allocate(rdma, arguments..., doca_data{}, &made));
    tasks.push_back(as_task(made));
    return made;
  }
  /// Of the latest task.
  doca_error_t submit() { return doca_task_submit(tasks.back()); }
  doca_error_t run();
  doca_error_t wait_for(doca_task* task);
  doca_rdma_task_receive* receive(doca_buf* into);
  void free_tasks();

  /// Makes progress until the connection manager has said something, and returns that.
  std::string next_event();

  Bytes memory;
  doca_dev* dev;
  doca_pe* pe = nullptr;
  doca_rdma* rdma = nullptr;
  doca_ctx* ctx = nullptr;
  doca_rdma_connection* connection = nullptr;  ///< The latest.
  std::vector<doca_task*> tasks;
  std::deque<std::string> events;
  std::vector<size_t> events_before_task;  ///< For each task that ended.

 private:
  doca_buf* buffer_in(doca_mmap* mmap, u8* start, size_t size, size_t data_size);

  doca_mmap* mmap_ = nullptr;
  doca_buf_inventory* inventory_ = nullptr;
  std::vector<doca_mmap*> imports_;
  std::vector<doca_buf*> buffers_;
};

/// Returns what the other end needs.
Bytes export_connection(Peer& peer);
void connect_peers(Peer& first, Peer& second);
size_t data_length(const doca_buf* buffer);

}  // namespace softdpa::test
