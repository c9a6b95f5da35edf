// What a program needs to bring its own queue memory and doorbells.
#pragma once

#include <functional>

#include "base/handle.h"
#include "doca/memory/range.h"
#include "dpa/heap_memory.h"

namespace softdpa::doca {
class Uar;
class Umem;
}  // namespace softdpa::doca

struct doca_uar : softdpa::Handle<softdpa::doca::Uar> {};
struct doca_umem : softdpa::Handle<softdpa::doca::Umem> {};

namespace softdpa::doca {

/// Whoever wants to hear that a umem is destroyed. Safe from any thread.
class UmemTenants : Pinned {
 public:
  using Listener = std::function<void()>;

  void add(std::weak_ptr<Listener> listener) {
    const std::lock_guard lock(mutex_);
    std::erase_if(listeners_, [](const auto& each) { return each.expired(); });
    listeners_.push_back(std::move(listener));
    if (evicted_) tell();
  }

  void evict() {
    const std::lock_guard lock(mutex_);
    evicted_ = true;
    tell();
  }

 private:
  void tell() {
    for (const auto& each : std::exchange(listeners_, {})) {
      if (const auto listener = each.lock()) (*listener)();
    }
  }

  std::mutex mutex_;
  std::vector<std::weak_ptr<Listener>> listeners_;
  bool evicted_ = false;
};

/// Memory for rings and doorbell records.
class Umem : public doca_umem {
 public:
  /// `heap` is null for the host's memory.
  Umem(Range range, std::shared_ptr<dpa::HeapMemory> heap) : range_(range), heap_(std::move(heap)) {
    range.require_memory();
  }

  nic::Place place() const { return {heap_.get(), range_.address}; }
  u64 size() const { return range_.size; }
  /// A queue that is placed in it keeps a copy: programs destroy the umem first.
  const std::shared_ptr<dpa::HeapMemory>& heap() const { return heap_; }
  const std::shared_ptr<UmemTenants>& tenants() const { return tenants_; }

  void destroy() {
    tenants_->evict();
    delete this;
  }

 private:
  Range range_;
  std::shared_ptr<dpa::HeapMemory> heap_;
  const std::shared_ptr<UmemTenants> tenants_ = std::make_shared<UmemTenants>();
};

/// A page of doorbells. The NIC is rung by calls, so it holds nothing.
class Uar : public doca_uar {};

}  // namespace softdpa::doca
