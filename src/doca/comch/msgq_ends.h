// A message queue's consumers and producers. Each has tasks on the host, or a handle on the DPA.
#pragma once

#include "doca/comch/ends.h"
#include "doca/comch/msgq.h"

namespace softdpa::doca {

/// Tasks in flight, which end in order. Safe from any thread.
template <class T>
class TaskLine : Pinned {
 public:
  void push(T& task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(&task);
  }
  /// Null if there is none.
  T* pop() {
    const std::lock_guard lock(mutex_);
    if (tasks_.empty()) return nullptr;
    T* const task = tasks_.front();
    tasks_.pop_front();
    return task;
  }
  void fail_all() {
    while (T* const task = pop()) task->finish(Status::io_failed);
  }

 private:
  std::mutex mutex_;
  std::deque<T*> tasks_;
};

class MsgqConsumer final : public Consumer {
 public:
  explicit MsgqConsumer(Msgq& queue)
      : Consumer(queue.started().consumers.take_id()), queue_(queue) {}
  ~MsgqConsumer() override { queue_.consumers.return_id(id()); }

  /// Fails with invalid_value if it is a connection's.
  static MsgqConsumer& of(const doca_comch_consumer* handle);

  void set_completion(ConsumerCompletion& completion, u32 value);
  u32 device_receives() const { return device_receives_; }
  void set_device_receives(u32 count);
  u64 device_handle() const;

  Status receive(ReceiveTask& task) override;

 private:
  Status on_start() override;
  void on_stop() override;
  bool can_run_on_dpa() const override { return true; }

  void start_on_dpa(const Dpa& context);
  void deliver(const dpa::Message& message);

  Msgq& queue_;
  Use queue_use_{queue_.ends, "consumer"};
  doca_comch_consumer_completion* completion_ = nullptr;
  u32 completion_data_ = 0;
  u32 device_receives_ = default_msgq_depth;

  std::shared_ptr<dpa::Mailbox> mailbox_;
  TaskLine<ReceiveTask> receives_;
  std::optional<Use> completion_use_;
  std::optional<DeviceHandle> handle_;
};

class MsgqProducer final : public Producer {
 public:
  explicit MsgqProducer(Msgq& queue)
      : Producer(queue.started().producers.take_id()), queue_(queue) {}
  ~MsgqProducer() override { queue_.producers.return_id(id()); }

  /// Fails with invalid_value if it is a connection's.
  static MsgqProducer& of(const doca_comch_producer* handle);

  void attach(DpaCompletion& completion);
  u32 device_sends() const { return device_sends_; }
  void set_device_sends(u32 count);
  u64 device_handle() const;

  Status send(ProduceTask& task, const Envelope& envelope) override;

 private:
  Status on_start() override;
  void on_stop() override;
  bool can_run_on_dpa() const override { return true; }

  Msgq& queue_;
  Use queue_use_{queue_.ends, "producer"};
  doca_dpa_completion* completion_ = nullptr;
  u32 device_sends_ = default_msgq_depth;

  std::optional<Use> completion_use_;
  std::shared_ptr<dpa::CompletionContext> completions_;
  std::shared_ptr<dpa::MessageProducer> sender_;
  TaskLine<ProduceTask> sends_;
  std::optional<DeviceHandle> handle_;
};

}  // namespace softdpa::doca
