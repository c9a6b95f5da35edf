// The two sources of buffers.
#pragma once

#include "doca/memory/buffer.h"

namespace softdpa::doca {
class BufferPool;
class Inventory;
}  // namespace softdpa::doca

struct doca_buf_inventory : softdpa::Handle<softdpa::doca::Inventory> {};
struct doca_buf_pool : softdpa::Handle<softdpa::doca::BufferPool> {};

namespace softdpa::doca {

class Inventory final : public doca_buf_inventory, public BufferStock {
 public:
  explicit Inventory(u64 capacity) : BufferStock("buffer inventory", capacity) {}

  using BufferStock::expand;
  void set_started(bool started) { started_ = started; }
  void destroy();

  /// Null if none is left.
  Buffer* get(Mmap& mmap, Range extent, Range data);

 private:
  bool started_ = false;
};

class BufferPool final : public doca_buf_pool, public BufferStock {
 public:
  BufferPool(u64 capacity, u64 element_size, Mmap& mmap);

  u64 alignment() const { return alignment_; }
  void set_alignment(u64 alignment);

  void start();
  void stop();
  void destroy();

  /// Null if none is left.
  Buffer* get();

 private:
  const doca_mmap* const mmap_;  ///< A program may destroy it first.
  const u64 element_size_;
  u64 alignment_ = 0;
  u64 first_address_ = 0;
  u64 stride_ = 0;  ///< 0 unless it is started.
};

}  // namespace softdpa::doca
