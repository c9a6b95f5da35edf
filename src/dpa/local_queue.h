// The work that never leaves the card: copies, posted waits and messages. Whoever flushes a queue
// carries out its operations, in order, until one has to wait; the scheduler goes on from there.
#pragma once

#include <deque>

#include "dpa/completion_context.h"
#include "dpa/mailbox.h"
#include "dpa/unflushed.h"

namespace softdpa::dpa {

/// Its parts are done in this order. Each may be missing.
struct LocalOperation {
  std::optional<Block> wait;
  Copy copy;
  std::shared_ptr<Mailbox> recipient;
  Message message;
  bool reports = true;
  bool fails_alone = false;  ///< The queue goes on after it.
};

/// Safe from any thread. The first failure flushes all that follows, for good.
class LocalQueue : public std::enable_shared_from_this<LocalQueue>, Pinned {
 public:
  /// Takes the result of an operation that reports or fails. It must not call the queue.
  using Sink = std::function<void(const nic::Cqe& entry)>;

  /// `name` is a literal, for reports.
  LocalQueue(Machine& machine, const char* name, u32 size, Sink sink)
      : machine_(machine), name_(name), size_(size), sink_(std::move(sink)) {}

  /// Throws a DeviceError if it is full.
  void post(LocalOperation operation, bool flush);
  /// Drops what is left, and reports what was never flushed. The sink is not called again.
  void close();
  Unflushed& unflushed() { return unflushed_; }

 private:
  enum class Answer : u8 { none, reached, never };

  /// While the oldest operation waits.
  struct Sleep {
    std::shared_ptr<Counter> counter;
    std::atomic<Answer> answer = Answer::none;
  };
  class Resumption;

  /// Does all that can be done now. It may be called at any time.
  void advance();
  /// Gives what it must wait for, or nothing once it is over.
  std::optional<Block> attempt(LocalOperation& operation);
  void fail(nic::Syndrome syndrome, const std::string& why);
  void retire(const LocalOperation& operation);
  void sleep_on(const Block& block);
  void end_sleep();
  void look(Survey& survey);

  Machine& machine_;
  const char* const name_;
  const u32 size_;
  const Sink sink_;
  const HostCall made_ = current_host_call();

  std::mutex mutex_;
  std::deque<LocalOperation> operations_;
  size_t flushed_ = 0;  ///< Of those.
  u16 retired_ = 0;
  nic::Syndrome failure_ = nic::Syndrome::none;
  bool closed_ = false;
  bool is_deferred_ = false;
  std::shared_ptr<Sleep> sleep_;
  Unflushed unflushed_{name_};
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

/// A sink that stamps the entries and gives them to a completion context, if there is one.
LocalQueue::Sink report_to(std::shared_ptr<CompletionContext> completions, u32 user_data);

struct AsyncOps {
  static constexpr const char* kind = "async ops";

  Extension extension() const { return owner; }

  Extension owner;
  std::shared_ptr<LocalQueue> queue;
};

}  // namespace softdpa::dpa
