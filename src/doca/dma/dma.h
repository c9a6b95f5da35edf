// DMA, as work for the NIC. A task is cut into pieces, one for each overlap of a source buffer and
// a destination buffer. A piece is a local copy, or an RDMA read or write on a channel to the
// process that exported the memory.
#pragma once

#include <list>

#include "base/fifo.h"
#include "doca/memory/buffer_task.h"

namespace softdpa::doca {
class Dma;
}

struct doca_dma : softdpa::Handle<softdpa::doca::Dma> {};

struct doca_dma_task_memcpy : softdpa::doca::BufferTask {
  const doca_buf* source = nullptr;
  doca_buf* destination = nullptr;

  softdpa::u64 size = 0;
  softdpa::u32 pieces_left = 0;
  bool failed = false;

  void validate() const override;
  softdpa::Status start() override;
};

namespace softdpa::doca {

using CopyTask = doca_dma_task_memcpy;

/// Tasks end in the order of their submission. The first that fails stops the context.
class Dma final : public doca_dma, public Context {
 public:
  static constexpr u64 max_size = 2 * MiB;
  static constexpr u32 max_list = 64;
  static constexpr u32 max_tasks = 65536;

  Dma(Hub& hub, Device& device);

  const Device& device() const { return device_; }
  void copy(CopyTask& task);
  void flush() override;

  TaskPool<CopyTask> tasks{*this, "doca_dma_task_memcpy_set_conf"};

 private:
  struct Side {
    nic::HostQp* remote = nullptr;  ///< Null for memory of this process.
    u64 address = 0;
    u32 key = 0;
  };

  struct Piece {
    CopyTask* task = nullptr;
    Side from;
    Side to;
    u32 size = 0;
    bool after_all_others = false;
  };

  struct Remote {
    Remote(Dma& dma, const std::shared_ptr<PciImport>& imported);

    std::weak_ptr<PciImport> import;
    Channel channel;
  };

  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  void arm() override { cq_->arm(); }

  nic::HostQpConfig queue_config();
  Side side_of(const Buffer& buffer, u64 address);
  void cut(CopyTask& task);
  void add_piece(const Piece& piece);
  Status post_piece(const Piece& piece);
  void end_piece(CopyTask& task, bool failed);
  void finish_tasks();
  void watch();

  Hub& hub_;
  Device& device_;
  Use device_use_{device_.users(), kind()};
  const nic::ProtectionDomain domain_;
  Waker waker_{[this] { wake(); }};
  std::optional<nic::HostCq> cq_;
  std::optional<nic::HostQp> local_;
  std::list<Remote> remotes_;
  std::vector<u8> relay_;  ///< For a copy between two other processes.
  std::optional<nic::MemoryKey> relay_key_;

  Fifo<CopyTask*> started_;
  Fifo<Piece> waiting_;
  u32 posted_ = 0;
  u32 flushed_ = 0;      ///< Pieces that the last flush() found no room for.
  bool broken_ = false;  ///< No more tasks are run.
  bool aborted_ = false;

  std::atomic<u32> unflushed_ = 0;  ///< Tasks.
  std::optional<Watch> watch_;      ///< While there is a completion queue.
};

}  // namespace softdpa::doca
