#include <doca_buf_pool.h>

#include "dma_rig.h"

namespace softdpa::test {
namespace {

using testing::HasSubstr;

TEST(Contexts, SayWhichCallIsMissingAndWhatIsAlive) {
  DmaRig rig;
  doca_task* const task = rig.task(nullptr, nullptr);
  const std::string printed = stderr_of([&] {
    EXPECT_EQ(doca_dma_destroy(rig.dma), DOCA_ERROR_IN_USE);
    EXPECT_EQ(doca_pe_destroy(rig.engine), DOCA_ERROR_IN_USE);
    EXPECT_EQ(doca_ctx_stop(rig.context), DOCA_ERROR_IN_PROGRESS);
    EXPECT_EQ(doca_task_submit(task), DOCA_ERROR_BAD_STATE);
    EXPECT_EQ(doca_dma_destroy(rig.dma), DOCA_ERROR_IN_USE);
  });
  EXPECT_THAT(
      printed,
      HasSubstr(
          "lifecycle: doca_dma_destroy: the DMA context is still running; call doca_ctx_stop"));
  EXPECT_THAT(printed, HasSubstr("the progress engine is still used by a DMA context"));
  EXPECT_THAT(printed, HasSubstr("0 tasks in flight and 1 more not freed"));
  doca_task_free(task);
}

TEST(Contexts, CanBeCleanedUpTwice) {
  const DmaRig rig;
  ok(doca_ctx_stop(rig.context));
  ok(doca_ctx_stop(rig.context));
  ok(doca_dev_close(nullptr));
}

TEST(Mmaps, RefuseEveryDamagedOrStaleDescriptor) {
  const Rig rig;
  const std::string good = rig.export_map();
  const auto import = [&](const std::string& bytes) {
    doca_mmap* map = nullptr;
    return doca_mmap_create_from_export(nullptr, bytes.data(), bytes.size(), rig.device, &map);
  };
  stderr_of([&] {
    for (size_t bit = 0; bit < 8 * good.size(); ++bit) {
      std::string bad = good;
      bad[bit / 8] ^= 1 << (bit % 8);
      EXPECT_EQ(import(bad), DOCA_ERROR_INVALID_VALUE) << bit;
      EXPECT_EQ(import(good.substr(0, bit / 8)), DOCA_ERROR_INVALID_VALUE) << bit;
    }
    ok(doca_mmap_stop(rig.map));
    EXPECT_EQ(import(good), DOCA_ERROR_NOT_CONNECTED);
  });
}

TEST(Buffers, APoolAlignsItsElementsAndKeepsItsMap) {
  const Rig rig;
  doca_buf_pool* pool = nullptr;
  ok(doca_buf_pool_create(2, 100, rig.map, &pool));
  ok(doca_buf_pool_set_element_alignment(pool, 256));
  ok(doca_buf_pool_start(pool));
  std::array<doca_buf*, 3> buffers{};
  std::array<void*, 2> heads{};
  for (size_t i = 0; i < heads.size(); ++i) {
    ok(doca_buf_pool_buf_alloc(pool, &buffers[i]));
    ok(doca_buf_get_head(buffers[i], &heads[i]));
  }
  EXPECT_EQ(reinterpret_cast<uintptr_t>(heads[0]) % 256, 0);
  EXPECT_EQ(heads[1], static_cast<char*>(heads[0]) + 256);
  EXPECT_EQ(doca_buf_pool_buf_alloc(pool, &buffers[2]), DOCA_ERROR_EMPTY);
  EXPECT_EQ(doca_buf_set_data_len(buffers[0], 101), DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(doca_mmap_destroy(rig.map), DOCA_ERROR_NOT_PERMITTED);
  EXPECT_EQ(doca_buf_pool_destroy(pool), DOCA_ERROR_IN_USE);
  ok(doca_buf_chain_list(buffers[0], buffers[1]));
  ok(doca_buf_dec_refcount(buffers[0], nullptr));
  EXPECT_EQ(doca_buf_dec_refcount(buffers[1], nullptr), DOCA_ERROR_INVALID_VALUE);
  ok(doca_buf_pool_destroy(pool));
}

}  // namespace
}  // namespace softdpa::test
