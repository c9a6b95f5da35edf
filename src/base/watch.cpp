#include "base/watch.h"

#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <mutex>
#include <utility>

#include "base/survey.h"

namespace softdpa {

/// Never destroyed. Its lock is held over no other, and not during a look.
struct Watch::List {
  static List& current();

  static inline std::atomic<List*> instance;
  static inline std::atomic<List*> of_parent;
  static inline std::atomic<void (*)()> start;

  List* const inherited = of_parent;  ///< Only so that it is not taken for a leak.
  bool is_parents = false;            ///< In a forked child, where its lock may be held for ever.
  std::mutex mutex;
  Watch* first = nullptr;
  Watch* last = nullptr;
  std::atomic<const Watch*> looked_at = nullptr;
};

Watch::List& Watch::List::current() {
  List* list = instance.load(std::memory_order_acquire);
  if (list != nullptr) return *list;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    if (List* const old = instance.exchange(nullptr)) {
      old->is_parents = true;
      of_parent = old;
    }
  });
  auto fresh = std::make_unique<List>();
  if (!instance.compare_exchange_strong(list, fresh.get())) return *list;
  list = fresh.release();
  if (void (*const hook)() = start) hook();
  return *list;
}

Watch::Watch(std::function<void(Survey&)> look) : look_(std::move(look)), list_(List::current()) {
  const std::lock_guard lock(list_.mutex);
  previous_ = std::exchange(list_.last, this);
  (previous_ != nullptr ? previous_->next_ : list_.first) = this;
}

Watch::~Watch() {
  if (list_.is_parents) return;
  std::unique_lock lock(list_.mutex);
  while (list_.looked_at == this) {
    lock.unlock();
    const int error = errno;  // A call that failed may be on its way out.
    list_.looked_at.wait(this);
    errno = error;
    lock.lock();
  }
  (previous_ != nullptr ? previous_->next_ : list_.first) = next_;
  (next_ != nullptr ? next_->previous_ : list_.last) = previous_;
}

void Watch::survey_all(Survey& survey) {
  List* const list = List::instance;
  if (list == nullptr) return;
  std::unique_lock lock(list->mutex);
  for (const Watch* watch = list->first; watch != nullptr; watch = watch->next_) {
    list->looked_at = watch;
    lock.unlock();
    try {
      watch->look_(survey);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the others still count
    }
    lock.lock();
    list->looked_at = nullptr;
    list->looked_at.notify_all();
  }
}

void Watch::on_first(void (*start)()) {
  List::start = start;
}

Watch blocked_call(const char* what, const HostCall& call) {
  return Watch([what, call](Survey& survey) {
    if (survey.draws() && call.function != nullptr)
      survey.show(Part::host_calls, std::string(call.function) + " " + what).add("at", call);
  });
}

}  // namespace softdpa
