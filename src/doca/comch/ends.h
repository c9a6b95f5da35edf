// What every producer and consumer has, whatever carries its messages: a Comch connection
// (producer.h, consumer.h) or a message queue.
#pragma once

#include "doca/memory/buffer_task.h"

namespace softdpa::doca {
class Consumer;
class Producer;

inline constexpr u32 max_immediate_size = 32;
inline constexpr u32 max_data_path_tasks = 16384;
inline constexpr u32 max_data_path_size = 1 * GiB;
inline constexpr u32 max_data_path_list = 4;

/// What comes with a message's data.
struct Envelope {
  u32 producer_id = 0;
  u32 immediate_size = 0;
  std::array<u8, max_immediate_size> immediate{};
};
}  // namespace softdpa::doca

struct doca_comch_consumer : softdpa::Handle<softdpa::doca::Consumer> {};
struct doca_comch_producer : softdpa::Handle<softdpa::doca::Producer> {};

struct doca_comch_consumer_task_post_recv : softdpa::doca::BufferTask {
  doca_buf* buffer = nullptr;  ///< Null takes only immediate data.
  softdpa::doca::Envelope envelope;

  softdpa::Status start() override;
};

struct doca_comch_producer_task_send : softdpa::doca::BufferTask {
  const doca_buf* buffer = nullptr;  ///< Null sends only immediate data.
  softdpa::u8* immediate = nullptr;
  softdpa::u32 immediate_size = 0;
  softdpa::u32 consumer_id = 0;

  softdpa::Status start() override;
};

namespace softdpa::doca {

using ReceiveTask = doca_comch_consumer_task_post_recv;
using ProduceTask = doca_comch_producer_task_send;

class Consumer : public doca_comch_consumer, public Context {
 public:
  u32 id() const { return id_; }
  u32 immediate_limit() const { return immediate_limit_; }
  void set_immediate_limit(u32 size);

  /// As Task::start. The buffer has been checked.
  virtual Status receive(ReceiveTask& task) = 0;

  TaskPool<ReceiveTask> tasks{*this, "doca_comch_consumer_task_post_recv_set_conf"};

 protected:
  explicit Consumer(u32 id) : Context("Comch consumer"), id_(id) {}

 private:
  const u32 id_;
  u32 immediate_limit_ = max_immediate_size;
};

class Producer : public doca_comch_producer, public Context {
 public:
  u32 id() const { return id_; }

  /// As Task::start. The buffer has been checked.
  virtual Status send(ProduceTask& task, const Envelope& envelope) = 0;

  TaskPool<ProduceTask> tasks{*this, "doca_comch_producer_task_send_set_conf"};

 protected:
  explicit Producer(u32 id) : Context("Comch producer"), id_(id) {}

 private:
  const u32 id_;
};

}  // namespace softdpa::doca
