#pragma once

#include "doca/dpa/context.h"
#include "doca/memory/mmap.h"

namespace softdpa::doca {
class BufferArray;
}

struct doca_buf_arr : softdpa::Handle<softdpa::doca::BufferArray> {};

namespace softdpa::doca {

class BufferArray : public doca_buf_arr {
 public:
  explicit BufferArray(u64 count);

  void set_layout(Mmap& mmap, u64 element_size, u64 offset);
  void set_target(Dpa& context);

  void start();
  void stop() { handle_.reset(); }
  u64 device_handle() const;

 private:
  void require_stopped() const;

  const u64 count_;
  doca_mmap* mmap_ = nullptr;
  u64 element_size_ = 0;
  u64 offset_ = 0;
  doca_dpa* target_ = nullptr;
  std::optional<DeviceHandle> handle_;
};

}  // namespace softdpa::doca
