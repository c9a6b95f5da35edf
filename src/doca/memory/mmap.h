#pragma once

#include <doca_mmap.h>

#include <list>
#include <optional>

#include "doca/device.h"
#include "doca/memory/range.h"

namespace softdpa::doca {
class Mmap;
}

struct doca_mmap : softdpa::Handle<softdpa::doca::Mmap> {};

namespace softdpa::doca {

class Mmap final : public doca_mmap {
 public:
  struct FreeCallback {
    doca_mmap_memrange_free_cb_fn_t* function = nullptr;
    void* opaque = nullptr;
  };

  void add_device(Device& device);
  void remove_device(Device& device);
  void set_max_devices(u32 count);
  void set_permissions(u32 flags);
  void set_range(Range range);
  void set_free_callback(FreeCallback callback);
  /// Fails unless its settings can be changed.
  void require_configurable() const;

  void start();
  void stop();
  void destroy();

  void require_started() const;
  const Range& range() const { return range_; }
  u32 permissions() const { return permissions_; }
  u32 max_devices() const { return max_devices_; }

  u32 buffers() const { return buffers_.load(std::memory_order_relaxed); }
  void count_buffers(int change) { buffers_.fetch_add(change, std::memory_order_relaxed); }

  doca_data user_data{};

 private:
  struct Member {
    explicit Member(Device& added) : device(added) {}
    Device& device;
    Use use{device.users(), "mmap"};
  };

  bool has_device(const Device& device) const;

  std::list<Member> devices_;
  u32 max_devices_ = 16;
  u32 permissions_ = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE;
  Range range_;
  FreeCallback free_callback_;
  bool started_ = false;
  std::atomic<u32> buffers_ = 0;
};

}  // namespace softdpa::doca
