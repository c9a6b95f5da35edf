#pragma once

#include "base/survey.h"

namespace softdpa::check {

/// What a process says of itself when it is asked. Each host call in it has become a frame.
struct Picture {
  pid_t process = 0;
  std::string program;
  std::string run;  ///< The address of its Tally, if it has one.
  bool strict = false;
  std::vector<Suspicion> suspicions;
  std::vector<Sight> sights;

  /// The other processes that its objects depend on.
  std::vector<pid_t> peers() const;
};

/// The finding with its other party. `other` is that one's process, or null if it did not answer.
Finding with_other_party(const Suspicion& suspicion, const Picture* other);

/// Shows at most `limit` objects of each part, and counts the rest.
std::string to_text(const Picture& picture, bool colour, size_t limit = 64);

/// One line, which is also how a picture travels between processes.
std::string to_json_line(const Picture& picture);
/// Fails with unsupported_version on anything else.
Picture picture_from_json(std::string_view line);

}  // namespace softdpa::check
