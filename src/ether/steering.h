#pragma once

#include "ether/drops.h"
#include "ether/table.h"
#include "nic/core.h"

namespace softdpa::ether {

/// One frame's way through the tables. Nothing is counted or delivered until commit(), so a frame
/// that has to wait for a buffer can be steered again later.
class Steering : Pinned {
 public:
  explicit Steering(nic::Core& core) : core_(core) {}

  /// Both must stay as they are until commit().
  void start(Frame frame, const Headers& headers);
  void run(const Table& table);

  /// As the rules have changed them.
  Frame frame() const { return frame_; }
  const Headers& headers() const { return *headers_; }

  bool is_dropped() const { return dropped_.has_value(); }
  bool is_taken() const { return is_dropped() || !copies_.empty(); }
  /// One of its queues that has no buffer now, but could have one later. Or null.
  const nic::QpContext* starved_queue();
  void commit();

 private:
  struct Copy {
    nic::QpContext* queue;  ///< Null if it has been destroyed.
    u32 hash;
  };

  const Table* apply(const Table::Entry& entry);
  const Table* apply(const Actions& actions);
  void add_copy(u32 queue, u32 hash);
  void change_tags(const Actions& actions);
  void deliver(const Copy& copy);

  nic::Core& core_;
  Frame frame_;
  const Headers* headers_ = nullptr;
  std::optional<Drop> dropped_;
  std::vector<Copy> copies_;
  std::vector<Counter*> counters_;
  Headers changed_headers_;
  FrameBuffer changed_;
  FrameBuffer stripped_;
};

}  // namespace softdpa::ether
