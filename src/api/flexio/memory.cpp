#include <bit>

#include "dpa/host_memory.h"
#include "objects.h"

namespace softdpa::flex {
struct Key;
struct Window;
}  // namespace softdpa::flex

struct flexio_mkey : softdpa::Handle<softdpa::flex::Key> {};
struct flexio_window : softdpa::Handle<softdpa::flex::Window> {};

namespace softdpa::flex {

struct Key final : flexio_mkey, Member {
  // Only the first byte must be allocated now: the NIC checks each access.
  Key(Process& process, const flexio_mkey_attr& attributes)
      : Member(process),
        key(process.domain(attributes.pd), {process.place(attributes.daddr, 1), attributes.len,
                                            attributes.access & nic::access::all}) {}

  const nic::MemoryKey key;
};

struct Window final : flexio_window, Member {
  Window(Process& process, const ibv_pd* pd)
      : Member(process), entry(process.state().windows, process.domain(pd).number) {}

  const dpa::NumberTable<u32>::Entry entry;
};

}  // namespace softdpa::flex

using namespace softdpa;
using namespace softdpa::flex;

namespace {

void allocate_in(flexio_process* process, u64 size, u64 alignment, flexio_uintptr_t* daddr) {
  required(daddr) = 0;
  dpa::Process& core = *live(process).running();
  if (!std::has_single_bit(alignment) || alignment < dpa::Heap::alignment)
    fail(Status::invalid_value, "an alignment is a power of two from 64 on, not {}", alignment);
  if (size != 0) *daddr = dpa::allocate(core, size, alignment);
}

bool is_on_device(const flexio_mem& memory) {
  if (memory.mem_type != FLEXIO_MEMTYPE_DPA && memory.mem_type != FLEXIO_MEMTYPE_HOST)
    fail(Status::invalid_value, "{} is no FLEXIO_MEMTYPE", static_cast<int>(memory.mem_type));
  return memory.mem_type == FLEXIO_MEMTYPE_DPA;
}

}  // namespace

flexio_status flexio_buf_dev_alloc(flexio_process* process, size_t size, flexio_uintptr_t* daddr) {
  return flexio_guarded([&] { allocate_in(process, size, dpa::Heap::alignment, daddr); });
}

flexio_status flexio_buf_dev_memalign(flexio_process* process, size_t alignment, size_t size,
                                      flexio_uintptr_t* daddr) {
  return flexio_guarded([&] { allocate_in(process, size, alignment, daddr); });
}

flexio_status flexio_copy_from_host(flexio_process* process, const void* source, size_t size,
                                    flexio_uintptr_t* daddr) {
  return flexio_guarded([&] {
    allocate_in(process, size, dpa::Heap::alignment, daddr);
    try {
      dpa::copy_to_device(*live(process).core(), *daddr, source, size);
    } catch (const Error&) {
      dpa::free(*live(process).core(), std::exchange(*daddr, 0));
      throw;
    }
  });
}

flexio_status flexio_buf_dev_free(flexio_process* process, flexio_uintptr_t daddr) {
  return flexio_guarded([&] {
    if (daddr != 0) dpa::free(*live(process).core(), daddr);
  });
}

flexio_status flexio_buf_dev_memset(flexio_process* process, int value, size_t size,
                                    flexio_uintptr_t daddr) {
  return flexio_guarded([&] { dpa::fill(*live(process).running(), daddr, value, size); });
}

flexio_status flexio_host2dev_memcpy(flexio_process* process, const void* source, size_t size,
                                     flexio_uintptr_t daddr) {
  return flexio_guarded(
      [&] { dpa::copy_to_device(*live(process).running(), daddr, source, size); });
}

flexio_status flexio_memcpy(flexio_process* process, flexio_mem* source, flexio_mem* destination,
                            size_t size) {
  return flexio_guarded([&] {
    const Process& owner = live(process);
    const bool from_device = is_on_device(required(source));
    const bool to_device = is_on_device(required(destination));
    if (size == 0) return;
    const u8* const bytes =
        from_device ? dpa::check_range(*owner.core(), source->daddr, size, engine::Access::read)
                    : reinterpret_cast<const u8*>(source->haddr);
    if (to_device) return dpa::copy_to_device(*owner.running(), destination->daddr, bytes, size);
    u8* const target = reinterpret_cast<u8*>(destination->haddr);
    if (from_device) return dpa::copy_from_device(*owner.core(), target, source->daddr, size);
    std::memmove(&required(target), &required(bytes), size);
  });
}

flexio_status flexio_process_mem_info_get(const flexio_process* process,
                                          flexio_heap_mem_info* info) {
  return flexio_guarded([&] {
    const dpa::Process& core = *live(process).core();
    const u64 used = core.heap().used();
    required(info) = {core.memory().heap_start(), core.heap().capacity(), used,
                      align_up(used, 4 * KiB)};
  });
}

flexio_status flexio_device_mkey_create(flexio_process* process, flexio_mkey_attr* attr,
                                        flexio_mkey** mkey) {
  return flexio_guarded([&] { make_on<Key>(process, mkey, required(attr)); });
}

flexio_status flexio_device_mkey_destroy(flexio_mkey* mkey) {
  return destroy_member(mkey);
}

uint32_t flexio_mkey_get_id(flexio_mkey* mkey) {
  return guarded_id([&] { return live(mkey).key.key(); });
}

flexio_status flexio_window_create(flexio_process* process, ibv_pd* pd, flexio_window** window) {
  return flexio_guarded([&] { make_on<Window>(process, window, pd); });
}

flexio_status flexio_window_destroy(flexio_window* window) {
  return destroy_member(window);
}

uint32_t flexio_window_get_id(flexio_window* window) {
  return guarded_id([&] { return live(window).entry.number(); });
}
