#pragma once

#include "doca/dpa/thread.h"
#include "dpa/local_queue.h"

namespace softdpa::doca {
class DpaCompletion;
class DpaAsyncOps;
}  // namespace softdpa::doca

struct doca_dpa_completion : softdpa::Handle<softdpa::doca::DpaCompletion> {};
struct doca_dpa_async_ops : softdpa::Handle<softdpa::doca::DpaAsyncOps> {};

namespace softdpa::doca {

/// The next power of two. Fails with invalid_value for 0, or beyond what a card has.
u32 device_queue_size(u32 wanted);

class DpaCompletion : public doca_dpa_completion, public DpaObject {
 public:
  DpaCompletion(const Dpa& context, u32 size)
      : DpaObject(context), size_(device_queue_size(size)) {}
  ~DpaCompletion() { close(); }

  u32 size() const { return size_; }
  doca_dpa_thread* thread() const { return thread_; }
  void set_thread(DpaThread& thread);

  void start();
  /// Both fail with in_use while a queue completes into it.
  void stop();
  void destroy();
  /// Those queues.
  Users& users() const { return users_; }

  /// These fail with bad_state unless it is started.
  const std::shared_ptr<dpa::CompletionContext>& started() const;
  u64 device_handle() const;
  /// For a queue of the DPA context that `user` is the core of. Fails with invalid_value if this is
  /// another's.
  const std::shared_ptr<dpa::CompletionContext>& started_for(const DpaCore& user) const;

 private:
  void close();

  Use use_{core()->dependents, "completion context"};
  const HostCall created_ = current_host_call();
  const u32 size_;
  doca_dpa_thread* thread_ = nullptr;
  std::shared_ptr<dpa::CompletionContext> context_;
  std::unique_ptr<DeviceHandle> handle_;
  mutable Users users_;
};

class DpaAsyncOps : public doca_dpa_async_ops, public DpaObject {
 public:
  DpaAsyncOps(const Dpa& context, u32 size, u64 user_data)
      : DpaObject(context), size_(device_queue_size(size)), user_data_(user_data) {}
  ~DpaAsyncOps() { close(); }

  u32 size() const { return size_; }
  u64 user_data() const { return user_data_; }
  void attach(DpaCompletion& completion);

  void start();
  void stop();
  u64 device_handle() const;

 private:
  void close();

  Use use_{core()->dependents, "async ops"};
  const u32 size_;
  const u64 user_data_;
  doca_dpa_completion* completion_ = nullptr;
  std::optional<Use> completion_use_;
  std::shared_ptr<dpa::LocalQueue> queue_;
  std::optional<DeviceHandle> handle_;
};

}  // namespace softdpa::doca
