// How a process is asked for its picture, or to run an errand for a tool. Each holds one slot of a
// lock file in SOFTDPA_HOME, and listens on a socket that is named after the slot, so what a killed
// one leaves is used again. The question is one packet, and the answer is a line of JSON.
#pragma once

#include <functional>

#include "card/home.h"
#include "check/picture.h"

namespace softdpa::check {

/// The stem of the names of the lock file and the sockets.
inline constexpr const char* inquiry_resource = "explain";

enum class Question : char { picture = 'p', picture_and_findings = 'f', errand = 'e' };

/// Takes the text that follows Question::errand, and gives a line.
using Errands = std::function<std::string(std::string_view text)>;

class InquiryDesk : Pinned {
 public:
  using Answer = std::function<Picture(Question question)>;

  /// Fails if the home cannot be used.
  InquiryDesk(card::Home& home, Answer answer, Errands errands);

  /// Waits for at most `time`, and answers whoever has asked by then. Safe from any thread.
  void serve(Nanoseconds time);
  /// In a forked child.
  void disown() { listener_ = {}; }

 private:
  const Answer answer_;
  const Errands errands_;
  std::unique_ptr<card::Claim> claim_;
  Fd listener_;
};

/// Fails with not_found if the process has no desk in that home, or with timed_out. `own_desk`, if
/// there is one, is served meanwhile, since the other may be asking us at the same time.
Picture ask(card::Home& home, pid_t process, Question question, Nanoseconds patience,
            InquiryDesk* own_desk = nullptr);
/// Gives the answer, and fails as ask() does.
std::string send_errand(card::Home& home, pid_t process, std::string_view text,
                        Nanoseconds patience);

/// Those of our PID namespace.
std::vector<pid_t> processes_with_desks(card::Home& home);

}  // namespace softdpa::check
