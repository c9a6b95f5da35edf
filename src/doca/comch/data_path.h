// What the producers and consumers of a connection share. A message is one RDMA send, of an
// Envelope and then the data, so one that finds no receive waits in the transport until there is
// one.
#pragma once

#include "doca/comch/endpoint.h"
#include "doca/comch/ends.h"
#include "doca/link/pci_memory.h"

namespace softdpa::doca {

/// Ties a producer or a consumer to its connection.
class Attachment : Pinned {
 public:
  /// `siblings` are the connection's producers, or its consumers. Fails with no_memory.
  Attachment(ComchConnection& connection, Users& siblings, Context& context)
      : use_(connection.endpoint().users(), context.kind()),
        connection_(connection.shared_from_this()),
        place_(siblings, context.kind()),
        context_(context) {
    if (siblings.count() > max_comch_ends)
      fail(Status::no_memory, "a connection has at most {} {}s", max_comch_ends, context.kind());
  }
  ~Attachment() { connection_->remove_dependent(context_); }

  ComchConnection& connection() const { return *connection_; }
  Context& context() const { return context_; }
  Waker& waker() { return waker_; }

  /// For on_start(). Fails with not_connected if it is too late.
  void begin() {
    if (connection_->is_closed()) fail(Status::not_connected, "the connection has ended");
    connection_->add_dependent(context_);
    noticed_ = false;
  }
  /// True once, after the connection has closed.
  bool has_just_closed() { return connection_->is_closed() && !std::exchange(noticed_, true); }

 private:
  Use use_;
  const std::shared_ptr<ComchConnection> connection_;
  Use place_;
  Context& context_;
  Waker waker_{[this] { context_.wake(); }};
  bool noticed_ = false;
};

/// A completion queue, and a slot with a registered Envelope for each task in flight.
template <class T>
class DataQueues : Pinned {
 public:
  DataQueues(Attachment& attachment, const TaskPool<T>& pool)
      : cq(attachment.connection().hub().nic(),
           {.size = slots_for(pool), .sink = &attachment.waker()}),
        envelopes_(slots_for(pool)),
        tasks_(envelopes_.size()),
        key_(attachment.connection().domain(),
             local_region(envelopes_.data(), envelopes_.size() * sizeof(Envelope))),
        watch_(attachment.context().engine()->look_at(cq, attachment.context().kind())) {
    for (u32 slot = 0; slot < size(); ++slot) spare_.push_back(slot);
  }

  u32 size() const { return tasks_.size(); }
  Envelope& envelope(u32 slot) { return envelopes_[slot]; }
  T& task(u32 slot) { return *tasks_[slot]; }

  /// Gives the task a slot, and calls `post` with that and the pieces of the message. `part` is
  /// what to take of each buffer.
  template <class Part, class Post>
  Status start(T& task, const Part& part, const Post& post) {
    const u32 slot = spare_.back();
    std::array<nic::Sge, 1 + max_data_path_list> pieces;
    size_t count = 0;
    pieces[count++] = {reinterpret_cast<u64>(&envelopes_[slot]), sizeof(Envelope), key_.key()};
    for (const Buffer* link = live_or_null(task.buffer); link != nullptr; link = link->next()) {
      const Range range = part(*link);
      const auto length = static_cast<u32>(std::min<u64>(range.size, max_data_path_size));
      if (length != 0) pieces[count++] = {range.address, length, link->mmap().key()};
    }
    const Status status = post(slot, std::span(pieces).first(count));
    if (status != Status::ok) return status;
    tasks_[slot] = &task;
    spare_.pop_back();
    return Status::ok;
  }

  void finish(u32 slot, Status status) {
    std::exchange(tasks_[slot], nullptr)->finish(status);
    spare_.push_back(slot);
  }

  void fail_all() {
    for (u32 slot = 0; slot < size(); ++slot) {
      if (tasks_[slot] != nullptr) finish(slot, Status::io_failed);
    }
  }

  nic::HostCq cq;

 private:
  static u32 slots_for(const TaskPool<T>& pool) { return std::max<u32>(pool.capacity(), 1); }

  std::vector<Envelope> envelopes_;
  std::vector<T*> tasks_;
  std::vector<u32> spare_;
  nic::MemoryKey key_;
  Watch watch_;
};

}  // namespace softdpa::doca
