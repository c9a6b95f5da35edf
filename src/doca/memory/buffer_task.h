#pragma once

#include "doca/memory/buffer.h"
#include "doca/progress/task.h"

namespace softdpa::doca {

/// A task that keeps its buffers from its start until its callback, whatever the program does to
/// them or to the task's fields meanwhile.
class BufferTask : public Task {
 public:
  /// Counts `size` more bytes of the destination as data.
  void append(u64 size) const {
    for (Buffer* const link : std::span(pinned_).first(destination_links_))
      size = link->append(size);
  }

 protected:
  /// For a start() that is about to give ok. Each is a list that has been checked, or null.
  void pin(const doca_buf* destination, const doca_buf* source) {
    pin_list(destination);
    destination_links_ = pinned_.size();
    pin_list(source);
  }

 private:
  void pin_list(const doca_buf* list) {
    for (Buffer* link = live_or_null(list); link != nullptr; link = link->next()) {
      pinned_.push_back(link);
      link->pin();
    }
  }

  void on_end() final {
    for (Buffer* const link : pinned_) link->unpin();
    pinned_.clear();
    destination_links_ = 0;
  }

  std::vector<Buffer*> pinned_;
  size_t destination_links_ = 0;  ///< The first of those.
};

}  // namespace softdpa::doca
