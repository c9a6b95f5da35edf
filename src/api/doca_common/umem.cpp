#include "doca/memory/umem.h"

#include <doca_uar.h>
#include <doca_umem.h>

#include "doca/dpa/context.h"
#include "runtime/doca_guard.h"

using namespace softdpa;

doca_error_t doca_umem_create(const doca_dev* dev, void* address, size_t size,
                              uint32_t /*access_flags*/, doca_umem** umem_obj) {
  return guarded([&] {
    live(dev);
    auto& created = required(umem_obj);
    created = new doca::Umem(doca::Range::at(address, size), nullptr);
  });
}

doca_error_t doca_umem_dpa_create(doca_dpa* dpa, uint64_t address, size_t size,
                                  uint32_t /*access_flags*/, doca_umem** umem_obj) {
  return guarded([&] {
    auto& created = required(umem_obj);
    created =
        new doca::Umem({address, size}, std::make_shared<dpa::HeapMemory>(live(dpa).running()));
  });
}

doca_error_t doca_umem_destroy(doca_umem* umem_obj) {
  return guarded([&] { live(umem_obj).destroy(); });
}

doca_error_t doca_umem_get_address(const doca_umem* umem_obj, void** umem_address) {
  return guarded(
      [&] { required(umem_address) = reinterpret_cast<void*>(live(umem_obj).place().address); });
}

doca_error_t doca_umem_get_size(const doca_umem* umem_obj, uint32_t* umem_size) {
  return guarded([&] {
    const u64 size = live(umem_obj).size();
    if (size >= 4 * GiB) fail(Status::too_big, "the umem's size, {}, does not fit 32 bits", size);
    required(umem_size) = size;
  });
}

doca_error_t doca_uar_create(const doca_dev* dev, doca_uar_allocation_type /*allocation_type*/,
                             doca_uar** uar) {
  return guarded([&] {
    live(dev);
    auto& created = required(uar);
    created = new doca::Uar();
  });
}

doca_error_t doca_uar_dpa_create(doca_dpa* dpa, doca_uar** uar) {
  return guarded([&] {
    live(dpa).running();
    auto& created = required(uar);
    created = new doca::Uar();
  });
}

doca_error_t doca_uar_destroy(doca_uar* uar) {
  return guarded([&] { delete &live(uar); });
}
