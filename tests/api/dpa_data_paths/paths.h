#pragma once

#include <doca_buf_array.h>
#include <doca_dpa_dev.h>
#include <doca_mmap.h>

#include <functional>

#include "../doca_dpa/fixture.h"
#include "device/types.h"

extern "C" doca_dpa_func_t ack, await_element, post_wait, try_element;

namespace softdpa::test {

using testing::AllOf;
using testing::HasSubstr;

inline constexpr uint32_t any_access = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE |
                                       DOCA_ACCESS_FLAG_RDMA_READ | DOCA_ACCESS_FLAG_RDMA_WRITE |
                                       DOCA_ACCESS_FLAG_RDMA_ATOMIC;

/// Makes the objects of the data paths, and destroys them in reverse, with no stop first.
template <class Base>
class WithPaths : public Base {
 protected:
  struct Completions {
    doca_dpa_completion* object = nullptr;
    uint64_t handle = 0;
  };

  struct Thread {
    doca_dpa_thread* object = nullptr;
    uint64_t station = 0;
  };

  void TearDown() override {
    destroy_made();
    Base::TearDown();
  }

  template <class T>
  void own(T* object, doca_error_t (*destroy)(T*)) {
    made_.emplace_back([=] { EXPECT_OK(destroy(object)); });
  }

  void destroy_made() {
    for (; !made_.empty(); made_.pop_back()) made_.back()();
  }

  Thread make_thread(doca_dpa_func_t* kernel, uint32_t channel_size = 0,
                     const doca_dpa_eu_affinity* affinity = nullptr) {
    Thread made{.station = this->allocate(sizeof(station))};
    EXPECT_OK(doca_dpa_thread_create(this->dpa, &made.object));
    own(made.object, doca_dpa_thread_destroy);
    EXPECT_OK(doca_dpa_thread_set_func_arg(made.object, kernel, made.station));
    if (channel_size != 0) {
      EXPECT_OK(doca_dpa_thread_set_event_channel_enabled(made.object, 1));
      EXPECT_OK(
          doca_dpa_thread_set_max_num_completions_per_event_channel(made.object, channel_size));
    }
    if (affinity != nullptr) {
      EXPECT_OK(doca_dpa_thread_set_affinity(made.object, affinity));
    }
    EXPECT_OK(doca_dpa_thread_start(made.object));
    return made;
  }

  void run(const Thread& thread, const station& argument) {
    this->write(thread.station, argument);
    EXPECT_OK(doca_dpa_thread_run(thread.object));
  }

  Completions make_completions(unsigned size, doca_dpa_thread* thread = nullptr,
                               doca_dpa* context = nullptr) {
    Completions made;
    EXPECT_OK(
        doca_dpa_completion_create(context != nullptr ? context : this->dpa, size, &made.object));
    own(made.object, doca_dpa_completion_destroy);
    if (thread != nullptr) {
      EXPECT_OK(doca_dpa_completion_set_thread(made.object, thread));
    }
    EXPECT_OK(doca_dpa_completion_start(made.object));
    EXPECT_OK(doca_dpa_completion_get_dpa_handle(made.object, &made.handle));
    return made;
  }

  uint64_t make_ops(const Completions& completions, uint64_t user_data = 0, unsigned size = 4) {
    doca_dpa_async_ops* ops = nullptr;
    uint64_t handle = 0;
    EXPECT_OK(doca_dpa_async_ops_create(this->dpa, size, user_data, &ops));
    own(ops, doca_dpa_async_ops_destroy);
    EXPECT_OK(doca_dpa_async_ops_attach(ops, completions.object));
    EXPECT_OK(doca_dpa_async_ops_start(ops));
    EXPECT_OK(doca_dpa_async_ops_get_dpa_handle(ops, &handle));
    return handle;
  }

  /// Makes an element, with a wait that is over at once.
  void produce(uint64_t ops) {
    this->call(post_wait, ops, this->handle_of(this->make_event()), 1, 1);
  }

  /// Waits for the next element, and acks it.
  element take(const Completions& completions) {
    const uint64_t result = this->allocate(sizeof(element));
    this->call(await_element, completions.handle, result);
    this->call(ack, completions.handle, 1);
    return this->template read<element>(result);
  }

  /// Produced, read and acked.
  static std::array<uint64_t, 3> counts_of(const Completions& completions) {
    std::array<uint64_t, 3> counts{};
    EXPECT_OK(softdpa_dpa_completion_get_counts(completions.object, counts.data(), &counts[1],
                                                &counts[2]));
    return counts;
  }

  doca_mmap* map_host(void* start, size_t size, uint32_t access = any_access) {
    doca_mmap* mmap = new_mmap(access);
    EXPECT_OK(doca_mmap_set_memrange(mmap, start, size));
    EXPECT_OK(doca_mmap_add_dev(mmap, this->device));
    EXPECT_OK(doca_mmap_start(mmap));
    return mmap;
  }

  doca_mmap* map_heap(uint64_t start, size_t size) {
    doca_mmap* mmap = new_mmap(any_access);
    EXPECT_OK(doca_mmap_set_dpa_memrange(mmap, this->dpa, start, size));
    EXPECT_OK(doca_mmap_start(mmap));
    return mmap;
  }

  uint32_t key_of(doca_mmap* mmap) {
    uint32_t key = 0;
    EXPECT_OK(doca_mmap_dev_get_dpa_handle(mmap, this->device, &key));
    return key;
  }

  uint64_t make_array(doca_mmap* mmap, size_t count, size_t size, uint64_t offset) {
    doca_buf_arr* array = nullptr;
    uint64_t handle = 0;
    EXPECT_OK(doca_buf_arr_create(count, &array));
    own(array, doca_buf_arr_destroy);
    EXPECT_OK(doca_buf_arr_set_params(array, mmap, size, offset));
    EXPECT_OK(doca_buf_arr_set_target_dpa(array, this->dpa));
    EXPECT_OK(doca_buf_arr_start(array));
    EXPECT_OK(doca_buf_arr_get_dpa_handle(array, &handle));
    return handle;
  }

 private:
  doca_mmap* new_mmap(uint32_t access) {
    doca_mmap* mmap = nullptr;
    EXPECT_OK(doca_mmap_create(&mmap));
    own(mmap, doca_mmap_destroy);
    EXPECT_OK(doca_mmap_set_permissions(mmap, access));
    return mmap;
  }

  std::vector<std::function<void()>> made_;
};

class OneBuild : public DpaTest {
 protected:
  void SetUp() override { start(); }
};

/// "file:LINE" of the line that is marked @`mark` in a file of this folder.
inline std::string line_of(const std::string& file, const std::string& mark) {
  return place_of("../../dpa_data_paths/" + file, mark);
}

inline uint64_t address_of(const void* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

}  // namespace softdpa::test
