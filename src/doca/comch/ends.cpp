#include "doca/comch/ends.h"

#include <algorithm>

namespace softdpa::doca {
namespace {

void require_local_list(const doca_buf* list) {
  if (list == nullptr) return;
  if (const u32 length = live_buffer(list).list_length(); length > max_data_path_list) {
    fail(Status::invalid_value, "a list has at most {} buffers, not {}", max_data_path_list,
         length);
  }
  for (const Buffer* link = &live(list); link != nullptr; link = link->next()) {
    if (link->mmap().is_imported())
      fail(Status::invalid_value, "the buffer is in an imported mmap");
  }
}

void require_immediate_size(u32 size) {
  if (size <= max_immediate_size) return;
  fail(Status::invalid_value, "immediate data has at most {} bytes, not {}", max_immediate_size,
       size);
}

}  // namespace

void Consumer::set_immediate_limit(u32 size) {
  require_idle();
  require_immediate_size(size);
  immediate_limit_ = size;
}

}  // namespace softdpa::doca

using namespace softdpa;

Status doca_comch_consumer_task_post_recv::start() {
  doca::require_local_list(buffer);
  envelope = {};
  const Status status = context<doca::Consumer>().receive(*this);
  if (status == Status::ok) pin(buffer, nullptr);
  return status;
}

Status doca_comch_producer_task_send::start() {
  doca::require_local_list(buffer);
  doca::require_immediate_size(immediate_size);
  if (buffer != nullptr && live(buffer).list_data_size() > doca::max_data_path_size) {
    fail(Status::invalid_value, "a message has at most {} bytes", doca::max_data_path_size);
  }
  auto& producer = context<doca::Producer>();
  doca::Envelope envelope{producer.id(), immediate_size};
  if (immediate_size != 0)
    std::copy_n(&required(immediate), immediate_size, envelope.immediate.begin());
  const Status status = producer.send(*this, envelope);
  if (status == Status::ok) pin(nullptr, buffer);
  return status;
}
