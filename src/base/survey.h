// One look at everything in a process that can be stuck. An object takes part through a Watch
// (watch.h), and answers two questions:
//
//   void Queue::look(Survey& survey) {
//     const Counts counts = ...;
//     if (counts.unrung != 0 && survey.persists(this, Rule::unflushed_post, counts.posted))
//       survey.raise(Finding{Rule::unflushed_post, ...});
//     if (survey.draws()) survey.show(Part::queues, "send queue: ...").add("created", made_);
//   }
//
// Looks come about once a second, from a thread of ours, so data paths keep no timers for them.
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "base/finding.h"

namespace softdpa {

/// The sections of the picture that `softdpa explain` and a timeout show.
enum class Part { host_calls, device_code, queues, queue_pairs, regions };

/// One object in the picture.
struct Sight {
  Part part;
  std::string text;  ///< What it is, and its state or counts, in one line.
  std::vector<Detail> details;
  std::string key;           ///< If a Reference may name it: "qp 4097".
  std::vector<pid_t> peers;  ///< Other processes that it depends on. They are shown too.

  /// Adds nothing if `call` is empty.
  Sight& add(std::string label, HostCall call);
};

/// The other party to a stall. Its Sight is copied into the finding, from whichever process has it.
struct Reference {
  std::string label;
  pid_t process = 0;
  std::string key;
};

struct Suspicion {
  Finding finding;
  Reference other;  ///< May be empty.
};

class Survey : Pinned {
 public:
  enum class Occasion {
    routine,
    picture,  ///< Nothing persists: only the picture is wanted.
    asked,    ///< For `softdpa explain`. It must change nothing.
    timeout,
  };

  /// What one object knows, and the rules of another need.
  struct Facts {
    bool host_waits = false;    ///< A host thread is blocked until the device does something.
    bool device_works = false;  ///< Some device code neither spins nor waits.
  };

  Survey(Occasion given_occasion, Facts earlier) : occasion(given_occasion), before(earlier) {}

  /// Says that `subject` is in a state that breaks `rule` if it lasts. True once it has been at
  /// every look for the `stall_after` setting, with the same `progress`: any number that changes
  /// when the subject gets on. Then raise the finding. Routine looks are told so only once.
  virtual bool persists(const void* subject, Rule rule, u64 progress) = 0;
  void raise(Finding finding, Reference other = {});

  /// The time that this look stands for, less what the machine kept the process from a CPU.
  virtual Nanoseconds elapsed() = 0;

  /// Whether to call show().
  bool draws() const { return occasion != Occasion::routine; }
  /// The result is good until the next call.
  Sight& show(Part part, std::string text);
  /// Whether somebody has tired of waiting, so that what is merely overdue counts too.
  bool is_impatient() const { return occasion == Occasion::asked || occasion == Occasion::timeout; }

  const Occasion occasion;
  const Facts before;  ///< From the look before this one.
  Facts now;           ///< Objects set these.
  std::vector<Suspicion> suspicions;
  std::vector<Sight> sights;

 protected:
  ~Survey() = default;
};

}  // namespace softdpa
