#pragma once

#include <doca_ctx.h>
#include <doca_rdma.h>

#include "paths.h"

extern "C" doca_dpa_func_t rdma_post, rdma_receive;

namespace softdpa::test {

template <class Base>
class WithRdma : public WithPaths<Base> {
 protected:
  using Completions = typename WithPaths<Base>::Completions;

  struct End {
    doca_rdma* rdma = nullptr;
    uint64_t handle = 0;
    Completions completions;
  };

  void SetUp() override {
    Base::SetUp();
    heap = this->allocate(64);
    mmap = this->map_heap(heap, 64);
    key = this->key_of(mmap);
  }

  End make_end(unsigned completions = 8, doca_dpa_thread* thread = nullptr) {
    End end{.completions = this->make_completions(completions, thread)};
    EXPECT_OK(doca_rdma_create(this->device, &end.rdma));
    this->own(end.rdma, doca_rdma_destroy);
    EXPECT_OK(doca_rdma_set_permissions(end.rdma, any_access));
    EXPECT_OK(doca_rdma_set_max_num_connections(end.rdma, 2));
    EXPECT_OK(doca_rdma_set_recv_queue_size(end.rdma, 4));
    EXPECT_OK(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(end.rdma), this->dpa));
    EXPECT_OK(doca_rdma_dpa_completion_attach(end.rdma, end.completions.object));
    EXPECT_OK(doca_ctx_start(doca_rdma_as_ctx(end.rdma)));
    this->own(doca_rdma_as_ctx(end.rdma), doca_ctx_stop);
    EXPECT_OK(doca_rdma_get_dpa_handle(end.rdma, &end.handle));
    return end;
  }

  static void connect(const End& one, const End& other, bool both_ends = true) {
    struct {
      const void* blob;
      size_t size;
      doca_rdma_connection* id;
    } first{}, second{};
    EXPECT_OK(doca_rdma_export(one.rdma, &first.blob, &first.size, &first.id));       // @first
    EXPECT_OK(doca_rdma_export(other.rdma, &second.blob, &second.size, &second.id));  // @second
    EXPECT_OK(doca_rdma_connect(one.rdma, second.blob, second.size, first.id));
    if (!both_ends) return;
    EXPECT_OK(doca_rdma_connect(other.rdma, first.blob, first.size, second.id));
  }

  uint64_t word(int index) const { return heap + 8 * static_cast<uint64_t>(index); }

  /// Of 8 bytes, from word 0, on connection 0.
  void post(const End& end, operation what, int to, uint32_t flags = FLUSH, uint32_t times = 1) {
    this->call(rdma_post, end.handle, 0, what, key, word(to), word(0), 8, flags, times);
  }
  void receive(const End& end, int to) { this->call(rdma_receive, end.handle, key, word(to), 8); }

  uint64_t heap = 0;
  doca_mmap* mmap = nullptr;
  uint32_t key = 0;
};

}  // namespace softdpa::test
