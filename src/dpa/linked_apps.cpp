#include "dpa/linked_apps.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <mutex>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::dpa {
namespace {

struct AppList {
  std::mutex mutex;
  std::vector<softdpa_app*> all;
};

/// Never destroyed, since apps take their leave while the program exits.
AppList& app_list() {
  static auto* const list = new AppList;
  return *list;
}

/// 0 if it cannot be read.
u64 first_word_at(const void* pointer) {
  u64 word = 0;
  if (pointer == nullptr) return word;
  const iovec to{&word, sizeof word};
  const iovec from{const_cast<void*>(pointer), sizeof word};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno != EFAULT)
    std::memcpy(&word, pointer, sizeof word);  // A sandbox may forbid that call.
  return word;
}

}  // namespace

void announce_app(softdpa_app* app, bool loaded) {
  const std::lock_guard lock(app_list().mutex);
  std::erase(app_list().all, app);
  if (loaded) app_list().all.push_back(app);
}

std::vector<softdpa_app*> linked_apps() {
  const std::lock_guard lock(app_list().mutex);
  return app_list().all;
}

const softdpa_app* checked_descriptor(const void* pointer) {
  const auto* const descriptor = static_cast<const softdpa_app*>(pointer);
  const std::vector<softdpa_app*> apps = linked_apps();
  if (std::ranges::count(apps, descriptor) != 0) return descriptor;
  const u64 word = first_word_at(pointer);
  if (word == SOFTDPA_APP_MAGIC) return descriptor;

  std::string names;
  for (const softdpa_app* const app : apps) {
    if (word == reinterpret_cast<uintptr_t>(app))
      fail(Status::invalid_value, "this is &{0}, and the app is {0}", printable(app->name));
    names += (names.empty() ? "" : ", ") + printable(app->name);
  }
  fail(Status::invalid_value,
       "{}; the program is linked with {}. Declare `extern struct doca_dpa_app *NAME;`, or a "
       "flexio_app, with the name given to --app-name, and pass NAME",
       pointer == nullptr ? "the app is NULL" : "this is no app of softdpa's dpacc",
       names.empty() ? "no app" : names);
}

}  // namespace softdpa::dpa
