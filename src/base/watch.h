// The list of what a Survey (survey.h) looks at. There is one in a process, and the child of a fork
// starts with an empty one.
#pragma once

#include <functional>

#include "base/host_call.h"
#include "base/types.h"

namespace softdpa {

class Survey;

/// Has `look` called at each survey, on another thread, for as long as it exists. Make it the last
/// member of its owner. The destructor waits for a look that is under way, so the owner must not be
/// destroyed by `look`, or under a lock that `look` takes.
class Watch : Pinned {
 public:
  explicit Watch(std::function<void(Survey&)> look);
  ~Watch();

  /// Calls every look. Only one thread at a time may.
  static void survey_all(Survey& survey);
  /// `start` is called when the process, or the child of a fork, makes its first Watch.
  static void on_first(void (*start)());

 private:
  struct List;

  const std::function<void(Survey&)> look_;
  List& list_;
  Watch* previous_ = nullptr;
  Watch* next_ = nullptr;
};

/// Shows a host call as blocked. `what` is a literal: "waits for ...".
Watch blocked_call(const char* what, const HostCall& call = current_host_call());

}  // namespace softdpa
